"""The cost of single calls. It runs after floats.py, and prints one JSON list a result."""

import gc
import json
import time

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .floats import CubicSpring, FloatAverage, FloatSpring, FloatStick

    WITH_MUX = True

CALLS = 100  # few enough that no collection falls among the float versions' calls
ROUNDS = 7  # for code that does not allocate: enough to take in the slow work's turns
NO_ARGUMENT, SAMPLE, STEP, X, POSITION = range(5)
# A noisy sweep with a jump in it, so that every branch has its turn.
SAMPLES = [20000 + 150 * n + n * 7919 % 160 + (9000 if n > 90 else 0) for n in range(CALLS)]


def report(*fields: object) -> None:
    print(json.dumps(fields))


def batch_us(subject: "Any", way: "int | None", samples: "list[int]") -> int:
    """Time a use of `subject` for each sample, with interrupts off. With no way, the loop alone."""
    state = machine.disable_irq()
    if way is None:
        began = time.ticks_us()
        for _ in samples:
            pass
    elif way == NO_ARGUMENT:
        began = time.ticks_us()
        for _ in samples:
            subject()
    elif way == SAMPLE:
        began = time.ticks_us()
        for sample in samples:
            subject(sample)
    elif way == STEP:  # the samples serve as times too, and no two in a row are the same
        began = time.ticks_us()
        for sample in samples:
            subject(sample, 100_000, sample)
    elif way == X:
        began = time.ticks_us()
        for _ in samples:
            _ = subject.x
    else:
        began = time.ticks_us()
        for _ in samples:
            _ = subject.position
    spent = time.ticks_diff(time.ticks_us(), began)
    machine.enable_irq(state)
    return spent


def allocated_by(subject: "Any", way: "int | None", samples: "list[int]") -> "tuple[int, int]":
    gc.collect()
    before = gc.mem_alloc()
    spent = batch_us(subject, way, samples)
    return gc.mem_alloc() - before, spent


def measure(name: str, subject: "Any", way: int = SAMPLE, samples: "list[int]" = SAMPLES) -> None:
    batch_us(subject, way, samples)
    loop_bytes, loop_us = allocated_by(None, None, samples)
    allocated, spent = allocated_by(subject, way, samples)
    allocated -= loop_bytes
    batches = [spent] + [batch_us(subject, way, samples) for _ in range(0 if allocated else ROUNDS)]
    mean_us = (sum(batches) / len(batches) - loop_us) / CALLS

    # Floats are run until the heap has filled once, to take in a collection.
    rounds = gc.mem_free() // allocated + 2 if name.startswith("float") else ROUNDS
    one = [0]
    worst_us = 0
    for _ in range(rounds):
        for one[0] in samples:
            worst_us = max(worst_us, batch_us(subject, way, one))
    # The clock counts whole µs. Taking off the least that a loop can seem to cost rounds up.
    worst_us -= min(batch_us(None, None, one) for _ in range(30))
    report("call", name, mean_us, worst_us, allocated / CALLS)


def off_center(pin: int) -> "tuple[int, int, int]":
    """Return a calibration that puts this pin well outside the deadzone, wherever it is."""
    reading = machine.ADC(machine.Pin(pin)).read_u16()
    return 0, reading - 12000 if reading > 32768 else reading + 12000, 65535


def load(name: str, work: "Callable[[], object]") -> None:
    """Report the time and memory of `work`, the memory counted from before the first import."""
    began = time.ticks_ms()
    kept = work()
    spent_ms = time.ticks_diff(time.ticks_ms(), began)
    gc.collect()
    report("import", name, spent_ms, free_before - gc.mem_free())
    del kept


def first_stick() -> object:
    stick = __import__("steadystick").Stick(26, 27, calibration=held)
    stick.start()
    stick.stop()
    return stick


gc.collect()
free_before = gc.mem_free()
load("from steadystick import Stick", lambda: __import__("steadystick"))
import steadystick as ss  # noqa: E402

held = ss.Calibration(off_center(26), off_center(27), noise=40)
load("and then making and starting one", first_stick)


def measure_stick(name: str, calibration: ss.Calibration = held, **options: "Any") -> None:
    stick = ss.Stick(26, 27, calibration=calibration, **options)
    measure("Stick.update" + name, stick.update, NO_ARGUMENT)


def armed(calibration: ss.Calibration, **options: "Any") -> ss.Stick:
    """Return a failsafe stick that has been at rest, and so takes its longest path."""
    stick = ss.Stick(
        26, 27, calibration=calibration, failsafe=True, deadzone=99, margin=0, **options
    )
    for _ in range(200):
        stick.update()
    stick.deadzone, stick.margin = 5, 3
    return stick


measure("float average", FloatAverage(8).update)
measure("SlidingAverage(8).update", ss.SlidingAverage(8).update)
measure("float spring", FloatSpring(0.02, 0.001).update)
measure("float spring, cubic", CubicSpring(0.02, 0.001).update)
measure("Spring(20).update", ss.Spring(20).update)
measure("Spring(20).step", ss.Spring(20).step, STEP, [900 + n * 7919 % 1500 for n in range(CALLS)])
measure("AdaptiveSpring(50).update", ss.AdaptiveSpring(50).update)
measure("Median(3).update", ss.Median(3).update)
measure("WeightedAverage([4, 3, 2, 1]).update", ss.WeightedAverage([4, 3, 2, 1]).update)
measure("float stick", FloatStick(held.x[1], held.travels()[1][1]).update, NO_ARGUMENT)
measure_stick("")
measure_stick(", oversample=1", oversample=1)
gated = held.but(gate=(1000,) * 32)
shaping = {"snapback": True, "anti_deadzone": 10, "axis_snap": 5}
measure("Stick.update, failsafe", armed(held).update, NO_ARGUMENT)
measure_stick(", track_center", track_center=True)
measure_stick(", snapback", snapback=True)
measure_stick(", gate, snapback, anti_deadzone, axis_snap", gated, **shaping)
everything = armed(gated, track_center=True, **shaping)
measure("Stick.update, those and failsafe, track_center", everything.update, NO_ARGUMENT)
measure("stick.x", everything, X)
measure("stick.position", everything, POSITION)
if WITH_MUX:
    mux = ss.Mux(26, select=(2, 3, 4))
    measure(
        "Stick.update, on a Mux", ss.Stick(mux[0], mux[1], calibration=held).update, NO_ARGUMENT
    )
