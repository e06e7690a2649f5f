"""What every sample does, at once."""
