"""From a data set's definition to its counts after QC."""
