"""The time and the RAM that PROGRAM takes on a fresh board, with FREE bytes left to it if given."""

import gc
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    PROGRAM, FREE = "", 0

program = compile(PROGRAM, "program", "exec")
ballast = []
gc.collect()
while FREE and gc.mem_free() > FREE:
    ballast.append(bytearray(min(gc.mem_free() - FREE, 4096)))
    gc.collect()
free_before, began = gc.mem_free(), time.ticks_ms()
try:
    exec(program)
    spent_ms = time.ticks_diff(time.ticks_ms(), began)
    gc.collect()
    print(spent_ms, free_before - gc.mem_free())
except MemoryError:
    pass
