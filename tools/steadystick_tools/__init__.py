"""The `steadystick` command. It runs the firmware's own code."""
