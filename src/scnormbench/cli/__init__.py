"""The `scnormbench` command: one module a subcommand."""
