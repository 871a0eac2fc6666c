"""One module a test. Every scoring job imports them all, so slow imports belong in `run`."""
