"""From what a recording shows to the settings of one control."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from steadystick import FULL, Calibration
from steadystick.calibration import rest
from steadystick.calibration.releases import Releases
from steadystick.calibration.rim import Rim
from steadystick.options import TABLE
from steadystick.rails import at_rail

from .diagnosis import Diagnosis
from .habits import LEAST_TRAVEL, Habits
from .measures import LONGEST_BURST_MS
from .signals import Ints
from .trial import Trial, try_options

_WIDEST_DEADZONE = 30
_SLOWEST_FOR_RELEASES_HZ = 200

Travel = tuple[int, int, int]


@dataclass
class Advice:
    options: dict[str, Any] = field(default_factory=dict)  # as source text, if not the default
    findings: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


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
        low, high = rest.travel_ends(axis.low, axis.high, axis.loudest)
        center = (low + high) // 2
        if habits.kind == "stick":
            if not habits.rests:
                return None
            center = habits.center(at)
        if min(center - low, high - center) < LEAST_TRAVEL // (1 if habits.kind == "stick" else 2):
            return None
        travels.append((low, center, high))
    return travels


def _releases(axes: list[Diagnosis], habits: Habits, rate_hz: int) -> Releases:
    releases = Releases(round(max(axis.loudest for axis in axes)))
    offsets = np.zeros((len(axes[0].mended), 2), dtype=int)
    for at, axis in enumerate(axes):
        offsets[:, at] = axis.mended - habits.center(at)
    for place, (x, y) in enumerate(offsets.tolist()):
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


def _calibrate(advice: Advice, axes: list[Diagnosis], habits: Habits, rate_hz: int) -> bool:
    """Add a calibration if it would tell a control anything. Return whether the ends were seen."""
    travels = _travels(axes, habits)
    learned: dict[str, Any] = {}
    if habits.kind == "stick" and habits.rests:
        advice.findings["snapback"] = "too slow a rate to show"
        if rate_hz >= _SLOWEST_FOR_RELEASES_HZ:
            releases = _releases(axes, habits, rate_hz)
            advice.findings["snapback"] = releases.describe() if releases.swings else "none seen"
            learned["snapback"] = releases.snapback()
            if releases.swings and len(axes) == 1:  # a Stick hides them anyway
                advice.options["snapback"] = True
    if len(axes) == 2:
        noise = max(axis.loudest for axis in axes)
        gate = learned["gate"] = _gate(axes, travels, noise) if travels else None
        advice.findings["gate"] = _gate_shape(gate) if gate else "not seen all round"
    if not travels:
        if learned.get("snapback"):
            advice.remarks.append("Calibrate it, so that it knows how far and how long it swings.")
        advice.remarks.append("To check its ends too, record a rest and then a roll out to each.")
        return False
    is_rail_to_rail = all(at_rail(low) and at_rail(high) for low, _, high in travels)
    if any(learned.values()) or not is_rail_to_rail:
        y = travels[1] if len(axes) == 2 else None
        advice.options["calibration"] = repr(Calibration(travels[0], y, **learned))
        advice.remarks.append("The calibration takes it that you pushed to every end.")
    return True


def _calm_tremor(advice: Advice, axes: list[Diagnosis]) -> None:
    if tremors := [axis.tremor for axis in axes if axis.tremor]:
        hertz = min(tremor.hertz for tremor in tremors)
        # A spring of T seconds leaves 1 / (1 + (pi f T)²) of it, so pi f T = 3 leaves a tenth.
        lag_ms = int(round(1000 * 3 / (math.pi * hertz), -1))
        advice.options["smoothing"] = f"lambda: Spring({lag_ms})"
        advice.remarks.append(
            f"The default filter follows a tremor. The Spring below leaves a tenth of it, and adds "
            f"{lag_ms} ms of lag: take it out if the motion was meant."
        )


def advise(
    readings: Ints, axes: list[Diagnosis], habits: Habits, rate_hz: int
) -> tuple[Advice, Trial]:
    """Start from the defaults, and add only what the recording shows a need for."""
    advice = Advice()
    if habits.kind != "stick":
        advice.options["centered"] = False
        middle = (axes[0].low + axes[0].high) / 2
        if habits.kind == "lever" and habits.rests[0].place[0] > middle:
            advice.options["invert"] = True
    if habits.kind == "unknown":
        advice.remarks.append("It is not at rest near the middle, so it is taken for a knob.")
    has_ends = _calibrate(advice, axes, habits, rate_hz)
    _calm_tremor(advice, axes)

    def attempt(options: dict[str, Any]) -> Trial:
        return try_options(options, readings, axes, habits, rate_hz, has_ends)

    trial = attempt(advice.options)
    # A deadzone is no cure for a drift that goes on, or for a burst that is too long to hold back.
    is_curable = not any(axis.drift or axis.longest_burst_ms > LONGEST_BURST_MS for axis in axes)
    wider, deadzone = trial, TABLE["deadzone"][0]
    while wider.at_rest and deadzone < _WIDEST_DEADZONE and is_curable:
        deadzone = min(deadzone + math.ceil(100 * wider.at_rest / FULL) + 1, _WIDEST_DEADZONE)
        wider = attempt(advice.options | {"deadzone": deadzone})
    if wider.at_rest == 0 and wider is not trial:
        advice.options["deadzone"], trial = deadzone, wider
        advice.remarks.append("The deadzone covers the places at which it came to rest.")
    return advice, trial
