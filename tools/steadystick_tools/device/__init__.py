"""Finding, flashing, streaming from and emulating a board."""
