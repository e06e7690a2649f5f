"""The cost of single calls. It runs after floats.py, and prints one JSON list a result."""

import gc
import json
import math
import time

import machine

import steadystick as ss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .floats import CubicSpring, FloatAverage, FloatSpring, FloatStick

    WITH_MUX = MOVING = True

EVEN = ss.Calibration((0, 32768, 65535), (0, 32768, 65535), noise=40)
CALLS = 100  # few enough that no collection falls among the float versions' calls
ROUNDS = 4  # for code that does not allocate: enough to take in the slow work's turns
CONTROLS: "list[Any]" = []
NO_ARGUMENT, SAMPLE, STEP = range(3)
# A noisy sweep with a jump in it, so that every branch has its turn.
SAMPLES = [20000 + 150 * n + n * 7919 % 160 + (9000 if n > 90 else 0) for n in range(CALLS)]


def report(*fields: object) -> None:
    print(json.dumps(fields))


def batch_us(subject: "Any", way: "int | None", samples: "list[int]") -> int:
    """Time a use of `subject` for each sample, with interrupts off. With no way, the loop alone."""
    state = machine.disable_irq()
    if len(samples) > 1:
        for control in CONTROLS:  # so that a pause of ours does not make the first call a late one
            control.update()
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
    else:  # the samples serve as times too, and no two in a row are the same
        began = time.ticks_us()
        for sample in samples:
            subject(sample, 100_000, sample)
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
    mean_us = (sum(batches) / len(batches) - loop_us) / len(samples)

    # Floats are run until the heap has filled once, to take in a collection.
    rounds = gc.mem_free() // allocated + 2 if name.startswith("float") else ROUNDS
    one = [0]
    worst_us = 0
    for _ in range(rounds):
        for one[0] in samples:
            worst_us = max(worst_us, batch_us(subject, way, one))
    # The clock counts whole µs. Taking off the least that a loop can seem to cost rounds up.
    worst_us -= min(batch_us(None, None, one) for _ in range(30))
    worst_us = max(worst_us, math.ceil(mean_us))  # the batches may have met a longer call
    report("call", name, mean_us, worst_us, allocated / len(samples))


def measure_stick(name: str, sources: "Any" = (26, 27), **options: "Any") -> ss.Stick:
    options["calibration"] = options.get("calibration", EVEN)
    follower = options.pop("follower", None)
    stick = ss.Stick(*sources, rate_hz=1000, **options)
    if follower:
        follower(stick)
    CONTROLS[:] = [stick]
    stick.margin, stick.deadzone = 0, 99  # so that a failsafe arms, wherever the stick is
    for _ in range(300):
        stick.update()
    stick.deadzone, stick.margin = 5, 3
    measure("Stick.update" + name + ("" if MOVING else ", at rest"), stick.update, NO_ARGUMENT)
    return stick


def measure_late(stick: ss.Stick) -> None:
    update, results = stick.update, []
    for _ in range(5):
        time.sleep_ms(100)
        results.append(allocated_by(update, NO_ARGUMENT, [0]))
    allocated = max(each[0] for each in results) - allocated_by(None, None, [0])[0]
    spent = [each[1] for each in results]
    report("call", "Stick.update, 100 ms late", sum(spent) / len(spent), max(spent), allocated)


if MOVING:
    measure("float average", FloatAverage(8).update)
    measure("SlidingAverage(8).update", ss.SlidingAverage(8).update)
    measure("float spring", FloatSpring(0.02, 0.001).update)
    measure("float spring, cubic", CubicSpring(0.02, 0.001).update)
    measure("Spring(20).update", ss.Spring(20).update)
    times = [900 + n * 7919 % 1500 for n in range(CALLS)]
    measure("Spring(20).step", ss.Spring(20).step, STEP, times)
    measure(
        "Spring(20).update, with max_rate and wrap", ss.Spring(20, max_rate=9e4, wrap=65536).update
    )
    measure("AdaptiveSpring(50).update", ss.AdaptiveSpring(50).update)
    measure("Median(3).update", ss.Median(3).update)
    measure("WeightedAverage([4, 3, 2, 1]).update", ss.WeightedAverage([4, 3, 2, 1]).update)
    for name, smoother in (
        ("SlidingAverage(8)", ss.SlidingAverage(8)),
        ("Spring(20)", ss.Spring(20)),
    ):
        smoother.reset(0.5)
        measure("in floats: " + name, smoother.update)
    measure("float stick", FloatStick(32768, 32768).update, NO_ARGUMENT)
stick = measure_stick("")
measure_stick(", no snapback or track_center", snapback=False, track_center=False)
measure_stick(", check_wires=False", check_wires=False)
measure_stick(", failsafe", failsafe=True)
if MOVING:
    measure_late(stick)
    measure_stick(", oversample=1", oversample=1)
    gated = EVEN.but(gate=(1000,) * 32)
    measure_stick(
        ", gate, anti_deadzone, axis_snap", calibration=gated, anti_deadzone=10, axis_snap=5
    )
    # One long question to a wire would hide what these cost.
    measure_stick(", check_wires=False, rotate", check_wires=False, rotate=15)
    for name, follower in (("Dpad", lambda stick: ss.Dpad(stick, 8, 20)), ("Cursor", ss.Cursor)):
        measure_stick(", check_wires=False, a " + name, check_wires=False, follower=follower)
    for name, marks in (("", None), (", five marks", (2000, 7000, 21000))):
        knob = ss.Knob(26, rate_hz=1000, check_wires=False, calibration=EVEN.but(marks=marks))
        CONTROLS[:] = [knob]
        measure("Knob.update, check_wires=False" + name, knob.update, NO_ARGUMENT)
    if WITH_MUX:
        mux = ss.Mux(26, select=(2, 3, 4))
        measure_stick(", on a Mux", (mux[0], mux[1]))
