"""`steadystick quality`: tracking error at equal jitter, against fairly tuned peers."""
