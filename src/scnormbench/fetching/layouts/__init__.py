"""How the files of each kind of deposit become one matrix."""
