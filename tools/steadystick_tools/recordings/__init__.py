"""Reading recordings as people have them. Each step takes the last one's result, and changes none:

text → cells (one line) → layout (the file's form) → table → columns → counts, and clock
"""

from .format import Format
from .recording import Recording, read_recording

__all__ = ["Format", "Recording", "read_recording"]
