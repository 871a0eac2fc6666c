"""Cells × genes matrices, behind one block-wise interface."""
