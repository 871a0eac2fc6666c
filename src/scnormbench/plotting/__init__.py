"""The look and the common panels of all figures."""
