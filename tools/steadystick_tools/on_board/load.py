"""The cost of sampling in the background. It prints one JSON list a result."""

import json
import time

import micropython

import steadystick as ss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    CHURN_SECONDS, WITH_MUX = 10, True

EVEN = ss.Calibration((0, 32768, 65535), (0, 32768, 65535), noise=40)


def report(*fields: object) -> None:
    print(json.dumps(fields))


def spin_us() -> int:
    began = time.ticks_us()
    for _ in range(30000):
        pass
    return time.ticks_diff(time.ticks_us(), began)


def share(name: str, controls: "list[Any]") -> None:
    """Report how much longer a loop of the program's takes while these are started."""
    alone_us = spin_us()
    for control in controls:
        control.start()
    shared_us = spin_us()
    for control in controls:
        control.stop()
    report("share", name, 100 - 100 * alone_us / shared_us)


class TimedStick(ss.Stick):
    worst = [0, 0, 0]  # noqa: RUF012  # the longest sample and gap, and when the last began

    @micropython.native
    def update(self) -> None:
        worst: Any = self.worst
        began = time.ticks_us()
        ss.Stick.update(self)
        worst[0] = max(worst[0], time.ticks_diff(time.ticks_us(), began))
        if worst[2]:
            worst[1] = max(worst[1], time.ticks_diff(began, worst[2]))
        worst[2] = began


def churn(name: str, stick: TimedStick, others: "list[Any]", duration_ms: int) -> None:
    kept: list[object] = [None] * 200
    controls = others + [stick]
    for control in controls:
        control.start()
    stick.worst[:] = [0, 0, 0]
    began = time.ticks_ms()
    count = 0
    while time.ticks_diff(time.ticks_ms(), began) < duration_ms:
        kept[count % 200] = [bytearray(count % 300), count / 3, str(stick.position)]
        count += 1
    for control in controls:
        control.stop()
    late, missed = sum(each.late for each in controls), sum(each.missed for each in controls)
    report("churn", name, duration_ms / 1000, stick.worst[0], stick.worst[1], late, missed)


sticks = [ss.Stick(26, 27, calibration=EVEN) for _ in range(2)]
share("one stick", sticks[:1])
share("two sticks", sticks)
if CHURN_SECONDS:
    churn("one stick", TimedStick(26, 27, calibration=EVEN), [], 1000 * CHURN_SECONDS)
if WITH_MUX:
    title = "two muxed sticks, two triggers and twelve buttons"
    mux = ss.Mux(26, select=(2, 3, 4))
    others: "list[Any]" = [ss.Stick(mux[2], mux[3], calibration=EVEN)]
    others += [ss.Axis(mux[channel], centered=False, calibration=EVEN) for channel in (4, 5)]
    others += [ss.Button(pin) for pin in range(6, 18)]
    share(title, others + [ss.Stick(mux[0], mux[1], calibration=EVEN)])
    if CHURN_SECONDS:
        churn(title, TimedStick(mux[0], mux[1], calibration=EVEN), others, 200 * CHURN_SECONDS)
