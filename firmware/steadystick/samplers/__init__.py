"""Who takes a sample: a timer, or the program. None of these knows what a control is."""
