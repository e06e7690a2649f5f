"""The cost of sampling in the background. It prints one JSON list a result."""

import json
import time

import micropython
from machine import Timer

import steadystick as ss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    CHURN_SECONDS, WITH_MUX, MOVING = 10, True, True

EVEN = ss.Calibration((0, 32768, 65535), (0, 32768, 65535), noise=40)
SETTLING_MS = 1000  # by when a control at rest has begun to nap
WITNESS_US = 473
waits = [0, 0]  # when the witness last ran, and the longest that it has had to wait


def report(*fields: object) -> None:
    print(json.dumps(fields))


def spin_us() -> int:
    began = time.ticks_us()
    for _ in range(100_000):
        pass
    return time.ticks_diff(time.ticks_us(), began)


def share(name: str, controls: "list[Any]") -> None:
    """Report how much longer a loop of the program's takes while these are started."""
    alone_us = spin_us()
    for control in controls:
        control.start()
    time.sleep_ms(SETTLING_MS)
    shared_us = spin_us()
    for control in controls:
        control.stop()
    report(
        "share", name + (", moving" if MOVING else ", at rest"), 100 - 100 * alone_us / shared_us
    )


@micropython.native
def witness(_timer: object) -> None:
    now: Any = time.ticks_us()
    if waits[0]:
        waits[1] = max(waits[1], time.ticks_diff(now, waits[0]) - WITNESS_US)
    waits[0] = now


def hold_off(stick: ss.Stick) -> None:
    """Report how long a hard timer of the program's own has to wait."""
    stick.start()
    timer: Any = Timer(-1)
    try:
        timer.init(period=WITNESS_US, tick_hz=1_000_000, callback=witness, hard=True)
        time.sleep_ms(2000)
        report("hold-off", waits[1])
    except TypeError:  # before MicroPython 1.26, every timer is soft
        pass
    timer.deinit()
    stick.stop()


def churn(name: str, controls: "list[Any]", duration_ms: int) -> None:
    kept: list[object] = [None] * 200
    for control in controls:
        control.start()
    before = sum(each.missed for each in controls)
    began = time.ticks_ms()
    count = 0
    while time.ticks_diff(time.ticks_ms(), began) < duration_ms:
        kept[count % 200] = [bytearray(count % 300), count / 3, str(controls[0].position)]
        count += 1
    for control in controls:
        control.stop()
    report("churn", name, duration_ms / 1000, sum(each.missed for each in controls) - before)


stick = ss.Stick(26, 27, calibration=EVEN)
share("one stick", [stick])
if MOVING:
    hold_off(stick)
if MOVING and CHURN_SECONDS:
    churn("one stick", [stick], 1000 * CHURN_SECONDS)
if WITH_MUX and MOVING:
    title = "two sticks on a Mux, two triggers and twelve buttons"
    mux = ss.Mux(26, select=(2, 3, 4))
    pad: "list[Any]" = [ss.Stick(mux[n], mux[n + 1], calibration=EVEN) for n in (0, 2)]
    pad += [ss.Axis(mux[channel], centered=False, calibration=EVEN) for channel in (4, 5)]
    pad += [ss.Button(pin) for pin in range(6, 18)]
    share(title, pad)
    if CHURN_SECONDS:
        churn(title, pad, 200 * CHURN_SECONDS)
if WITH_MUX and not MOVING:
    share("sixteen knobs on a Mux", [ss.Knob(each) for each in ss.Mux(26, select=(2, 3, 4, 5))])
    share("twelve buttons", [ss.Button(pin) for pin in range(6, 18)])
