"""`steadystick tune`: say what a recording shows, and what to paste, having tried it."""

import argparse
import math
import re
from pathlib import Path

import numpy as np

from steadystick import FULL

from .. import options
from ..analysis.advice import WIDEST_DEADZONE, advise
from ..analysis.diagnosis import Diagnosis, diagnose
from ..analysis.habits import Habits, find_habits
from ..analysis.signals import Ints
from ..analysis.trial import STILL_CHANGES, try_advice
from ..console import UserError, markdown_table
from ..recordings import Format, read_recording

_FEWEST_SAMPLES = 20
_MOST_SAMPLES = 600_000
_KINDS = {
    "stick": "rests at a centre, as a stick does",
    "lever": "rests at one end, as a lever or a trigger does",
    "knob": "stays where it is put, as a knob does",
    "unknown": "shows too little to tell what it is",
}


def _findings(found: Diagnosis, habits: Habits, axis: int) -> dict[str, str]:
    rest = "none" if found.stillness.blocks else "never still"
    if habits.rests:
        center = habits.center(axis)
        scatter = max(abs(stop.place[axis] - center) for stop in habits.rests)
        rest = f"{center:.0f} ({(center - 32768) / 327.68:+.1f}% off centre)"
        if scatter > 100:
            rest += f", give or take {scatter:.0f}"
    changed = ", but it changed between {:.0f} and {:.0f}".format(*found.noise_range or (0, 0))
    return {
        "noise": f"{found.noise:.0f} counts RMS" + changed * bool(found.noise_range),
        "spikes": f"{found.spikes}, up to {found.longest_spike} long" if found.spikes else "none",
        "hum": "{} Hz, {:.0f} counts RMS".format(*found.hum) if found.hum else "none",
        "clipping": f"{found.clipped:.1%} of samples at a rail" if found.clipped else "none",
        "rest": rest,
        "travel": f"{found.low}..{found.high}",
    }


def _remarks(axes: list[Diagnosis], habits: Habits) -> list[str]:
    remarks = []
    if any(found.noise_range for found in axes):
        remarks.append("The noise changed during the recording. The default filter follows that.")
    if any(found.hum for found in axes):
        remarks.append("Hum is smoothed like other noise. Shorter wires and AGND give less of it.")
    if habits.kind == "stick" and habits.rests:
        pairs = zip(axes, habits.rests[0].place, strict=True)
        if any(place > 46000 and found.high > 65000 for found, place in pairs):
            remarks.append(
                "A rest this high, with clipping, looks like 5 V: wire the stick to 3V3."
            )
    return remarks


def _tune_one(
    name: str, readings: Ints, axes: list[Diagnosis], habits: Habits, rate_hz: int
) -> str:
    """Print what there is to say of one control, and return its options as source text."""
    advice = advise(readings, axes, habits, rate_hz)
    while True:
        trial = try_advice(advice.options, readings, axes, habits, advice.has_ends)
        deadzone = advice.options["deadzone"]
        if not trial.at_rest or deadzone == WIDEST_DEADZONE:
            break
        wider = deadzone + math.ceil(100 * trial.at_rest / FULL) + 1
        advice.options["deadzone"] = min(wider, WIDEST_DEADZONE)

    print(f"{name} {_KINDS[habits.kind]}.")
    for topic, finding in advice.findings.items():
        print(f"  {topic}: {finding}")
    for remark in advice.remarks + _remarks(axes, habits):
        print(remark)
    print("The line below, run on this recording:")
    for topic, verdict in trial.verdicts().items():
        print(f"  {topic}: {verdict}")
    if trial.at_rest:
        print(
            f"No settings can make it read 0 at every rest: even a deadzone of {deadzone} does not."
        )
    if trial.least_end is not None and trial.least_end < 0.99:
        print(
            "No settings reach that end smoothly, as it was only touched: hold it there a moment."
        )
    if (trial.changes_when_held or 0) > STILL_CHANGES:
        print(
            "No settings keep it still without lag: it moves more than noise does, as a hand may."
        )
    return ", ".join(f"{option}={value}" for option, value in advice.options.items())


def _source_text(pin: options.Source) -> str:
    return str(pin) if isinstance(pin, int) else f"Mux({pin[0]}, {pin[2]})[{pin[1]}]"


def tune(path: Path, given: Format, pins: tuple[options.Source, ...]) -> None:
    recording = read_recording(path, given)
    if len(recording) < _FEWEST_SAMPLES:
        raise UserError(f"{path} has under {_FEWEST_SAMPLES} samples: record a few seconds")
    if min(readings.min() for readings in recording.axes.values()) < 0:
        raise UserError(f"{path} has negative values: give their ends with --range LOW HIGH")
    if len(pins) < len(recording.axes):
        raise UserError(f"{path} has two axes, so --pins needs two pins")
    print(recording.describe())
    if len(recording) > _MOST_SAMPLES:
        print(f"Using the first {_MOST_SAMPLES} samples")
    names, rate_hz = list(recording.axes), recording.rate_hz
    readings = np.column_stack([each[:_MOST_SAMPLES] for each in recording.even_axes().values()])
    axes = [diagnose(each, rate_hz) for each in readings.T]

    # Two axes are one stick, unless they behave as two levers or knobs.
    controls = [(slice(0, len(axes)), find_habits(axes))]
    if len(axes) == 2 and controls[0][1].kind != "stick":
        controls = [(slice(at, at + 1), find_habits([axis])) for at, axis in enumerate(axes)]
    findings = [
        _findings(axis, habits, at)
        for part, habits in controls
        for at, axis in enumerate(axes[part])
    ]
    rows = [(topic, *(each[topic] for each in findings)) for topic in findings[0]]
    print(markdown_table(("", *names), rows))
    faults = [
        f"{name} {axis.wiring_fault()}."
        for name, axis in zip(names, axes, strict=True)
        if axis.wiring_fault()
    ]
    if faults:
        print(*faults, "No settings can mend that: check the wiring, and record again.", sep="\n")
        return

    lines = []
    for part, habits in controls:
        kind = "Stick" if len(axes[part]) == 2 else "Axis"
        name = names[part][0] if len(controls) == 2 else kind.lower()
        subject = name if len(controls) == 2 else "It"
        settings = _tune_one(subject, readings[:, part], axes[part], habits, rate_hz)
        lines.append(f"{name} = {kind}({', '.join(map(_source_text, pins[part]))}, {settings})")
    imports = sorted(set(re.findall(r"\b([A-Z]\w+)\(", " ".join(lines))))
    print("", f"from steadystick import {', '.join(imports)}", *lines, sep="\n")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    options.add_pins(parser)
    parser.add_argument("file", type=Path)


def run(args: argparse.Namespace) -> None:
    tune(args.file, options.layout(args), options.sources(args))
