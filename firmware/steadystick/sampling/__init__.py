"""A control's life, its pipeline of stages, and the scheduler that runs it."""
