"""The ranking, the overview and the report, all made from saved tables."""
