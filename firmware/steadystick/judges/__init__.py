"""What is decided ten times a second: the noise, and the rest."""
