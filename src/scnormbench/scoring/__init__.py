"""What a suite is made of, and how its measurements become scores."""
