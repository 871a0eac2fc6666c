"""Estimators of one factor a cell."""
