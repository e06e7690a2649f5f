"""The time and the RAM that PROGRAM takes on a fresh board, with FREE bytes left to it if given."""

import gc
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    PROGRAM, FREE = "", 0

program = compile(PROGRAM, "program", "exec")
gc.collect()
ballast = bytearray(max(gc.mem_free() - FREE, 0) if FREE else 0)
free_before, began = gc.mem_free(), time.ticks_ms()
try:
    exec(program)
    spent_ms = time.ticks_diff(time.ticks_ms(), began)
    gc.collect()
    print(spent_ms, free_before - gc.mem_free())
except MemoryError:
    pass
