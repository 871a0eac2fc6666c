"""The size from which a run leaves counts on disk. Importing this loads no numerical library."""

# Of non-zeros. A run holds about 40 bytes for each that it loads.
SPILLED_ENTRIES = 100_000_000
