"""Broken wires: the check that proves one, and failsafe, which acts on likely ones."""
