"""Models that draw counts with a known truth."""
