"""From what a recording shows to the settings of one control."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from steadystick import Calibration
from steadystick._numbers import LARGEST_NOISE
from steadystick.calibration import rest
from steadystick.calibration.releases import Releases
from steadystick.calibration.rim import Rim

from .diagnosis import Diagnosis
from .habits import LEAST_TRAVEL, Habits
from .signals import Ints

WIDEST_DEADZONE = 30
_LOUD_NOISE = 150
_MOST_MEDIAN_LAG_MS = 10

Travel = tuple[int, int, int]


@dataclass
class Advice:
    options: dict[str, Any]  # as source text
    findings: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    has_ends: bool = False


def _gate_shape(gate: tuple[int, ...]) -> str:
    reach = np.array(gate).reshape(4, 8) / 1000
    axes, diagonals, between = reach[:, 0], reach[:, 4], reach[:, [2, 6]]
    if np.ptp(reach) < 0.05:
        return "round"
    if diagonals.min() > 1.3:
        return "square"
    is_regular = np.ptp(diagonals) < 0.06 and np.ptp(axes) < 0.06
    if (
        is_regular
        and diagonals.min() > 0.9
        and between.mean() < 0.965 * (axes + diagonals).mean() / 2
    ):
        return "octagonal"
    return "rounded square" if is_regular and diagonals.min() > 1.05 else "tilted or uneven"


def _travels(axes: list[Diagnosis], habits: Habits) -> list[Travel] | None:
    travels = []
    for at, axis in enumerate(axes):
        low, high = axis.low + rest.pull_in(axis.loudest), axis.high - rest.pull_in(axis.loudest)
        center = (low + high) // 2
        if habits.kind == "stick":
            if not habits.rests:
                return None
            center = habits.center(at)
        if min(center - low, high - center) < LEAST_TRAVEL // (1 if habits.kind == "stick" else 2):
            return None
        travels.append((low, center, high))
    return travels


def _deadzone(
    axes: list[Diagnosis], habits: Habits, travels: list[Travel] | None, zero: list[float]
) -> int:
    """Return the percentage that covers every rest, about `zero`, and its noise."""
    widest = 0.0
    for stop in habits.rests:
        shares = []
        for at, axis in enumerate(axes):
            low, _, high = travels[at] if travels else (0, 0, 65535)
            off = stop.place[at] - zero[at]
            side = (
                (high - zero[at] if off >= 0 else zero[at] - low)
                if habits.kind == "stick"
                else high - low
            )
            shares.append((abs(off) + 2 * axis.loudest) / max(side, 1))
        widest = max(widest, math.hypot(*shares))
    return min(max(math.ceil(100 * widest) + 2, 3), WIDEST_DEADZONE)


def _releases(readings: Ints, zero: list[float], noise: float, rate_hz: int) -> Releases:
    releases = Releases(round(noise))
    offsets = np.zeros((len(readings), 2), dtype=int)
    offsets[:, : len(zero)] = readings - np.rint(zero)
    for place, (x, y) in enumerate(offsets.tolist() if rate_hz >= 200 else ()):
        releases.add(1000 * place // rate_hz, x, y)
    return releases


def _gate(axes: list[Diagnosis], travels: list[Travel], noise: float) -> tuple[int, ...] | None:
    rim = Rim((travels[0][1], travels[1][1]))
    for x, y in np.unique(np.c_[axes[0].calm, axes[1].calm].astype(int), axis=0).tolist():
        rim.add(x, y)
    return (
        None
        if rim.unseen([(low, high) for low, _, high in travels])
        else rim.gate(travels, round(noise))
    )


def _smoothing(advice: Advice, axes: list[Diagnosis], rate_hz: int) -> None:
    loudest = max(axes, key=lambda axis: axis.loudest)
    oversample = 8 if loudest.loudest > _LOUD_NOISE else 4
    if oversample != 4:
        advice.options["oversample"] = oversample
    longest = max(axis.longest_spike for axis in axes)
    lag_ms = 1000 * longest / rate_hz
    if longest > 1 and lag_ms <= _MOST_MEDIAN_LAG_MS:
        hum = (
            min(loudest.hum[1], loudest.loudest) if loudest.hum else 0
        )  # averaging reads leaves it
        seen = math.sqrt((loudest.loudest**2 - hum**2) / oversample + hum**2)
        told = min(round(seen), LARGEST_NOISE)
        links = f"Median({2 * longest + 1}), AdaptiveSpring({told}, {rate_hz})"
        advice.options["smoothing"] = f"lambda: Chain({links})"
        advice.remarks.append(
            f"The Median is for the longer spikes. It adds {lag_ms:.3g} ms of lag."
        )
    elif longest > 1:
        advice.remarks.append(
            f"A Median for the spikes would add {lag_ms:.0f} ms of lag: sample faster."
        )
    elif longest:
        advice.remarks.append("The default filter ignores single spikes such as these.")


def advise(readings: Ints, axes: list[Diagnosis], habits: Habits, rate_hz: int) -> Advice:
    advice = Advice({})
    noise = max(axis.loudest for axis in axes)
    travels = _travels(axes, habits)
    advice.has_ends = bool(travels)
    learned: dict[str, Any] = {}
    if habits.kind == "stick":
        first = habits.rests[0].place.tolist() if habits.rests else [32768.0] * len(axes)
        zero = [float(travel[1]) for travel in travels] if travels else first
    else:
        low, _, high = travels[0] if travels else (0, 0, 65535)
        is_inverted = habits.kind == "lever" and habits.rests[0].place[0] > (low + high) / 2
        zero = [high if is_inverted else low]
        advice.options["centered"] = False
        if is_inverted:
            advice.options["invert"] = True
    if habits.kind == "unknown":
        advice.remarks.append(
            "It is not at rest near the middle, so it is taken for a knob or a lever."
        )
    settled = habits if habits.kind != "unknown" else Habits("unknown", [], [])
    advice.options["deadzone"] = _deadzone(axes, settled, travels, zero)
    if rate_hz != 1000:
        advice.options["rate_hz"] = rate_hz

    if habits.kind == "stick":
        releases = _releases(readings, zero, noise, rate_hz)
        advice.findings["snapback"] = "none seen" if rate_hz >= 200 else "too slow a rate to show"
        if releases.swings:
            advice.findings["snapback"] = releases.describe()
            advice.options["snapback"] = True
            learned["snapback"] = releases.snapback()
    if len(axes) == 2:
        learned["gate"] = _gate(axes, travels, noise) if travels else None
        advice.findings["gate"] = (
            _gate_shape(learned["gate"]) if learned["gate"] else "not seen all round"
        )
    if travels:
        y = travels[1] if len(axes) == 2 else None
        advice.options["calibration"] = repr(Calibration(travels[0], y, **learned))
        advice.remarks.append("The calibration takes it that you pushed to every end.")
    else:
        advice.remarks.append(
            "For a calibration too, record a rest and then a roll out to every end."
        )
    _smoothing(advice, axes, rate_hz)
    return advice
