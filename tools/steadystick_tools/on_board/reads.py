"""The cost of reading controls that a timer samples. It prints one JSON list a result."""

import gc
import json
import time

import machine

import steadystick as ss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CALLS = 100
LOOP = "def loop(it):\n for _ in range({}):\n  {}"
x_adc, y_adc = machine.ADC(26), machine.ADC(27)


def plain_read() -> "tuple[int, int]":
    x, y = x_adc.read_u16() - 32768, y_adc.read_u16() - 32768
    return 0 if abs(x) < 1600 else x, 0 if abs(y) < 1600 else y


def cost(statement: str, subject: object) -> "tuple[float, float]":
    """Return the µs and the bytes of each run of a statement, in which `it` is the subject."""
    names: dict[str, Any] = {}
    exec(LOOP.format(CALLS, statement), names)
    names["loop"](subject)
    gc.collect()
    interrupts, allocated, began = machine.disable_irq(), gc.mem_alloc(), time.ticks_us()
    names["loop"](subject)
    spent_us, allocated = time.ticks_diff(time.ticks_us(), began), gc.mem_alloc() - allocated
    machine.enable_irq(interrupts)
    return spent_us / CALLS, allocated / CALLS


def measure(name: str, statement: str, subject: object) -> None:
    spent_us, allocated = cost(statement, subject)
    print(json.dumps(["read", name, spent_us - cost("pass", None)[0], allocated]))


measure("two plain reads with a deadzone", "it()", plain_read)
stick = ss.Stick(26, 27, button=22)
for member in ("x", "position", "pressed"):
    measure("stick." + member, "it." + member, stick)
measure("Dpad.direction", "it.direction", ss.Dpad(stick))
measure("Cursor.x", "it.x", ss.Cursor(stick))
for ends in ((0, 180), (-1.0, 1.0)):
    stick.range = ends
    measure(f"stick.x, with range={ends}", "it.x", stick)
stick.stop()
