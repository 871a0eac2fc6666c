"""The hurdle test of MAST: a logistic model of detection and a linear one of detected values."""
