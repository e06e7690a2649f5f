"""Where a stick rests and how far it goes: the values, measuring them, and saving them."""
