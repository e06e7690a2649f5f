"""The speed benchmark. It runs after floats.py, and prints one JSON list a result."""

import gc
import json
import time

import machine
import micropython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .floats import CubicSpring, FloatAverage, FloatSpring, FloatStick

    CHURN_SECONDS = 10

CALLS = 100  # few enough that no collection falls among the float versions' calls


def report(*fields: object) -> None:
    print(json.dumps(fields))


gc.collect()
free_before, began = gc.mem_free(), time.ticks_ms()
import steadystick  # noqa: E402

import_ms = time.ticks_diff(time.ticks_ms(), began)
gc.collect()
report("import", import_ms, free_before - gc.mem_free())


def batch_us(call: "Callable[..., Any] | None", arguments: int, samples: "list[int]") -> int:
    """Time a call for each sample with interrupts off. With no call, time the loop alone."""
    state = machine.disable_irq()
    if call is None:
        began = time.ticks_us()
        for _ in samples:
            pass
    elif arguments == 0:
        began = time.ticks_us()
        for _ in samples:
            call()
    elif arguments == 1:
        began = time.ticks_us()
        for sample in samples:
            call(sample)
    else:
        began = time.ticks_us()
        for sample in samples:
            call(sample, 100_000, 997)
    spent = time.ticks_diff(time.ticks_us(), began)
    machine.enable_irq(state)
    return spent


def measure(name: str, call: "Callable[..., Any]", arguments: int = 1) -> None:
    # A noisy sweep with a jump in it, so that every branch has its turn.
    samples = [20000 + 150 * n + n * 7919 % 160 + (9000 if n > 90 else 0) for n in range(CALLS)]
    batch_us(call, arguments, samples)
    gc.collect()
    before = gc.mem_alloc()
    spent = batch_us(call, arguments, samples)
    allocated = gc.mem_alloc() - before
    mean_us = (spent - batch_us(None, 0, samples)) / CALLS

    # Code that allocates is run until the heap has filled once.
    rounds = gc.mem_free() // allocated + 2 if allocated else 3
    one = [0]
    worst_us = 0
    for _ in range(rounds):
        for one[0] in samples:
            worst_us = max(worst_us, batch_us(call, arguments, one))
    report("call", name, mean_us, worst_us - batch_us(None, 0, one), allocated / CALLS)


def off_center(pin: int) -> "tuple[int, int, int]":
    """Return a calibration that puts this pin well outside the deadzone, wherever it is."""
    reading = machine.ADC(machine.Pin(pin)).read_u16()
    return 0, reading - 12000 if reading > 32768 else reading + 12000, 65535


class TimedStick(steadystick.Stick):
    worst = [0, 0, 0]  # noqa: RUF012  # the longest sample and gap, and when the last began

    @micropython.native
    def update(self) -> None:
        worst = self.worst
        began = time.ticks_us()
        self._update()
        worst[0] = max(worst[0], time.ticks_diff(time.ticks_us(), began))
        if worst[2]:
            worst[1] = max(worst[1], time.ticks_diff(began, worst[2]))
        worst[2] = began  # type: ignore[call-overload]


def churn(stick: TimedStick) -> None:
    kept: list[object] = [None] * 200
    stick.start()
    stick.worst[:] = [0, 0, 0]
    began = time.ticks_ms()
    count = 0
    while time.ticks_diff(time.ticks_ms(), began) < 1000 * CHURN_SECONDS:
        kept[count % 200] = [bytearray(count % 300), count / 3, str(stick.position)]
        count += 1
    stick.stop()
    report("churn", stick.worst[0], stick.worst[1], stick.late, stick.missed)


held = steadystick.Calibration(off_center(26), off_center(27), noise=40)
measure("float average", FloatAverage(8).update)
measure("SlidingAverage(8).update", steadystick.SlidingAverage(8).update)
measure("float spring", FloatSpring(0.02, 0.001).update)
measure("float spring, cubic", CubicSpring(0.02, 0.001).update)
measure("Spring(20).update", steadystick.Spring(20).update)
measure("float stick", FloatStick(held.x[1], held.travels()[1][1]).update, 0)
measure("Stick.update", steadystick.Stick(26, 27, calibration=held).update, 0)
measure(
    "Stick.update, oversample=1",
    steadystick.Stick(26, 27, calibration=held, oversample=1).update,
    0,
)
measure("AdaptiveSpring(50).update", steadystick.AdaptiveSpring(50).update)
measure("Median(3).update", steadystick.Median(3).update)
measure("WeightedAverage([4, 3, 2, 1]).update", steadystick.WeightedAverage([4, 3, 2, 1]).update)
measure("Spring(20).step", steadystick.Spring(20).step, 3)
if CHURN_SECONDS:
    churn(TimedStick(26, 27, calibration=held))
