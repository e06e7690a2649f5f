"""Turning settings into steps. A board loads this to make a control, and then forgets it."""
