"""What to use on a user's own matrix: diagnosis, recommendation and the genes it finds."""
