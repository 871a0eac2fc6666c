"""Reading the count matrices that users have."""
