"""One module an experiment, each defining `SUITE`."""
