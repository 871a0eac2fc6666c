"""Methods that give values rather than factors."""
