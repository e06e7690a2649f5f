"""`steadystick tune`: find settings that work on a recording, and print the code for them."""

import argparse
import re
from pathlib import Path

import numpy as np

from steadystick import FULL, Knob
from steadystick.calibration.survey import NO_GATE, RESTS_HIGH
from steadystick.safety.faults import rail_causes
from steadystick.support.numbers import USUAL_RATE_HZ

from .. import options
from ..analysis import advice
from ..analysis.playback import Playback
from ..analysis.stops import TOO_BRIEF, Session
from ..analysis.trial import Trial
from ..console import UserError, markdown_table
from ..recordings import Format, read_recording

_FEWEST_SAMPLES = 20
_LONGEST_S = 600
_LATEST_REST_S = 1
_WHAT_TO_RECORD = "Leave it alone for a second, hold it at every end, and let go of it a few times."
_NOT_ROLLED = "It was not rolled around its rim, so the shape of its opening was not measured."


def _unusable(session: Session) -> str | None:
    """Return why the recording cannot be used, to follow the axes' names, or None if it can."""
    if not session.stops or session.first > max(_LATEST_REST_S * session.rate_hz, session.look):
        return "does not begin at rest: if no hand was on it, the pin is likely floating"
    rest = session.opening[0]
    if session.axes == 1 and rest.at_rail and not session.ends:
        return f"stays at {rest.center}: if it was moved, likely {rail_causes(rest.center)}"
    return None


def _report(names: str, trial: Trial, findings: list[str]) -> None:
    print(f"\n{' and '.join(names)}, as {trial.kind.__name__}:")
    learned = [trial.learned(axis) for axis in range(len(names))]
    rows = [(topic, *(each[topic] for each in learned)) for topic in learned[0]]
    print(markdown_table(("", *names), rows))
    print(*(verdict for verdict, _ in trial.checks()), sep="\n")
    print(f"while still: {trial.changes_while_still():.1f} changes a second")
    for remark in findings + trial.remedies():
        print(remark)


def _source(pin: options.Source) -> str:
    return str(pin) if isinstance(pin, int) else "Mux({0}, {2})[{1}]".format(*pin)


def _tune(
    names: str, readings: np.ndarray, rate_hz: int, pins: tuple[options.Source, ...]
) -> dict[str, Trial]:
    """Work out which controls these axes are, and print a report on each.

    `names` is "x", "y" or "xy". Return the trials that passed, each under its axes' names.
    """
    session = Session(readings, rate_hz)
    if cause := _unusable(session):
        print(
            f"{' or '.join(names)} {cause}.\nCheck its wires, and record again. {_WHAT_TO_RECORD}"
        )
        return {}
    calibration, found = session.survey(centered=True)
    if advice.has_center(session, calibration):
        trial = advice.first_to_pass(advice.centered_trials(session, calibration))
        findings = [_NOT_ROLLED if kind == NO_GATE else text for kind, text in found]
        if not session.ends and session.flicks().any():
            findings = [f"No calibration, since {TOO_BRIEF}."]
        # Add what an uncalibrated control would warn of, if it started at this rest.
        findings += Playback([[rest.center] for rest in session.opening]).control.warnings
    elif len(names) == 2:  # two levers or knobs
        x = _tune("x", readings[:, :1], rate_hz, pins[:1])
        return x | _tune("y", readings[:, 1:], rate_hz, pins[1:])
    else:
        trial = advice.first_to_pass(advice.uncentered_trials(session))
        is_knob = trial.kind is Knob  # which has no rest
        findings = [text for kind, text in session.findings if not (is_knob and kind == RESTS_HIGH)]
        if is_knob:
            findings.append(
                f"It was taken for a knob. If it springs back, record again. {_WHAT_TO_RECORD}"
            )
        else:
            findings.append(
                "It came back to one end, so it was taken for a pedal. "
                f"If it has no spring, use Knob({_source(pins[0])})."
            )
    if "calibration" in trial.options:
        findings.append("This calibration is right only if you pushed it to every end.")
    _report(names, trial, findings)
    return {} if trial.remedies() else {names: trial}


def _line(name: str, pins: list[options.Source], trial: Trial) -> str:
    """Return the line of code that makes this trial's control."""
    sources = [_source(pin) for pin in pins]
    settings = [f"{option}={value!r}" for option, value in trial.options.items()]
    return f"{name} = {trial.kind.__name__}({', '.join(sources + settings)})"


def tune(path: Path, given: Format, pins: tuple[options.Source, ...]) -> None:
    recording = read_recording(path, given)
    readings = np.column_stack(list(recording.even_axes().values()))
    rate_hz = min(recording.rate_hz, USUAL_RATE_HZ)
    count = min(len(readings) * rate_hz // recording.rate_hz, _LONGEST_S * rate_hz)
    if count < max(_FEWEST_SAMPLES, rate_hz // 2):
        raise UserError(f"{path} is too short: record for longer. {_WHAT_TO_RECORD}")
    if readings.min() < 0:
        end = max(FULL, np.abs(readings).max())
        raise UserError(
            f"{path} has negative values: leave out any --bits, and give the values at the ADC's "
            f"two ends, as in --range -{end} {end}"
        )
    if len(pins) < len(recording.axes):
        raise UserError(f"{path} has two axes: give two pins, as in --pins 26,27")
    print(recording.describe())
    if count == _LONGEST_S * rate_hz:
        print(f"Using the first {_LONGEST_S} s")
    if rate_hz < USUAL_RATE_HZ:
        print(f"The control is run at the log's rate. On a board it runs at {USUAL_RATE_HZ} Hz.")

    names = "".join(recording.axes)
    resampled = readings[np.arange(count) * recording.rate_hz // rate_hz]
    passed = _tune(names, resampled, rate_hz, pins)
    lines = [
        _line(
            trial.kind.__name__.lower() if axes == names else axes,
            [pins[names.index(axis)] for axis in axes],
            trial,
        )
        for axes, trial in passed.items()
    ]
    if lines:
        imports = sorted(set(re.findall(r"\b([A-Z]\w+)\(", " ".join(lines))))
        print("", f"from steadystick import {', '.join(imports)}", *lines, sep="\n")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    options.add_pins(parser, "the pins to put in the printed line")
    parser.add_argument("file", type=Path, help="a recording of your control")


def run(args: argparse.Namespace) -> None:
    tune(args.file, options.layout(args), options.sources(args))
