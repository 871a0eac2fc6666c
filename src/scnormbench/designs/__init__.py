"""What experiments do to counts: the cases that several suites share."""
