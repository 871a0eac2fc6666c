"""Tests of differential expression and co-expression on a method's output."""
