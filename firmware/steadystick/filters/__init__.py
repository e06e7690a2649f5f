"""Filters: integers in, smoothed integers out. They know nothing of sticks."""
