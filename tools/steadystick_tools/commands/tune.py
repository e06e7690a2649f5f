"""`steadystick tune`: say what a recording shows, and what to paste, having tried it."""

import argparse
import re
from pathlib import Path

import numpy as np

from .. import options
from ..analysis.advice import advise
from ..analysis.diagnosis import Diagnosis, diagnose
from ..analysis.habits import Habits, find_habits
from ..analysis.measures import LONGEST_BURST_MS
from ..analysis.signals import Ints
from ..analysis.trial import STILL_CHANGES
from ..console import UserError, markdown_table
from ..recordings import Format, read_recording

_FEWEST_SAMPLES = 20
_LONGEST_S = 600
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
        rest = f"{center:.0f} ({100 * (center / 32768 - 1):+.1f}% off centre)"
        if scatter > 100:
            rest += f", give or take {scatter:.0f}"
    burst_ms, tremor = found.longest_burst_ms, found.tremor
    noise = f"{found.noise:.0f} counts RMS"
    if found.noise_range:
        noise += ", but it changed between {:.0f} and {:.0f}".format(*found.noise_range)
    return {
        "noise": noise,
        "spikes": str(found.spikes or "none"),
        "bursts": f"{len(found.bursts)}, up to {burst_ms:.3g} ms long" if found.bursts else "none",
        "tremor": f"{tremor.hertz:.1f} Hz, {tremor.size:.0f} counts each way" if tremor else "none",
        "hum": "{} Hz, {:.0f} counts RMS".format(*found.hum) if found.hum else "none",
        "clipping": f"{found.clipped:.1%} of samples at a rail" if found.clipped else "none",
        "rest": rest,
        "travel": f"{found.low}..{found.high}",
    }


def _remarks(axes: list[Diagnosis], habits: Habits, rate_hz: int) -> list[str]:
    remarks = [
        f"It drifts by {drift.counts:+.0f} counts in "
        f"{(drift.span.stop - drift.span.start) / rate_hz:.0f} s. If no hand did that, "
        "the pin is likely floating, or the supply is sagging: check the wires."
        for drift in filter(None, (found.drift for found in axes))
    ]
    if any(found.longest_burst_ms > LONGEST_BURST_MS for found in axes):
        remarks.append(
            f"Bursts of over {LONGEST_BURST_MS} ms get through: give their cause its own supply."
        )
    if habits.kind == "stick" and habits.rests:
        pairs = zip(axes, habits.rests[0].place, strict=True)
        if any(place > 46000 and found.high > 65000 for found, place in pairs):
            remarks.append(
                "A rest this high, with clipping, looks like 5 V: wire the stick to 3V3."
            )
    return remarks


def _tune_one(
    name: str, readings: Ints, axes: list[Diagnosis], habits: Habits, rate_hz: int
) -> list[str]:
    """Print what there is to say of one control, and return its options as source text."""
    advice, trial = advise(readings, axes, habits, rate_hz)
    print(f"{name} {_KINDS[habits.kind]}.")
    for topic, finding in advice.findings.items():
        print(f"  {topic}: {finding}")
    for remark in advice.remarks + _remarks(axes, habits, rate_hz):
        print(remark)
    print("The line below, run on this recording:")
    for topic, verdict in trial.verdicts().items():
        print(f"  {topic}: {verdict}")
    if trial.at_rest:
        print(
            "No settings can make it read 0 at every rest. If it was moving at first, record again."
        )
    if not trial.reaches_ends:
        print("One end was only touched: record again, and hold it there for a moment.")
    if (trial.changes_when_held or 0) > STILL_CHANGES:
        print("While it is held, it moves more than noise does, as a hand may.")
    return [f"{option}={value}" for option, value in advice.options.items()]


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
    names, rate_hz = list(recording.axes), recording.rate_hz
    most = _LONGEST_S * min(rate_hz, 1000)
    if len(recording) > most:
        print(f"Using the first {most} samples")
    readings = np.column_stack([each[:most] for each in recording.even_axes().values()])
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
        lines.append(f"{name} = {kind}({', '.join([*map(_source_text, pins[part]), *settings])})")
    imports = sorted(set(re.findall(r"\b([A-Z]\w+)\(", " ".join(lines))))
    print("", f"from steadystick import {', '.join(imports)}", *lines, sep="\n")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    options.add_pins(parser)
    parser.add_argument("file", type=Path)


def run(args: argparse.Namespace) -> None:
    tune(args.file, options.layout(args), options.sources(args))
