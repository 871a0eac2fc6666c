"""Methods that fill in or smooth counts with those of similar cells."""
