"""The stages of a sample. core.py has the frame that they work on, and plan.py their order."""
