"""Normalization: how methods are declared, run and stored, and the built-in numerics."""
