"""Ordinary Python, ten times a second: the noise, the centre and naps."""
