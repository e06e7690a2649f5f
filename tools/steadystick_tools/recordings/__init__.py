"""Reading recordings as people have them: text to cells, cells to columns, time to a rate."""

from .recording import Format, Recording, read_recording

__all__ = ["Format", "Recording", "read_recording"]
