"""Turning settings into steps and a job. A board loads this to make a control, and then forgets it."""
