"""Pooled CRISPR screens: every guide against every gene, and what follows from that."""
