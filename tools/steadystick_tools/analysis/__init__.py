"""Measuring, simulating and drawing readings."""
