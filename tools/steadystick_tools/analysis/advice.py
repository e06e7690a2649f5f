"""Which controls and options are worth trying on a recording, with the simplest first."""

import math
from collections.abc import Iterator
from typing import Any

from steadystick import Axis, Calibration, Knob, Stick
from steadystick.calibration.rest import at_rail
from steadystick.support.rules import FARTHEST_REST, MIDDLE

from .stops import Session
from .trial import Trial

_FEWEST_RETURNS = 2  # to one end, to count as sprung, since a knob may be turned back once
_SCATTER_SHARE = 50  # a spring usually brings it back to within a fiftieth of its travel


def _as_is_then_wider(
    session: Session, ends: Calibration | None, kind: type, **options: Any
) -> Iterator[Trial]:
    """Try these options. If it came back off its zero, try again with a deadzone to cover that."""
    trial = Trial(session, ends, kind, **options)
    yield trial
    offset = trial.after_returns()
    if 0 < offset < 1 / 4:
        deadzone = trial.control.deadzone + math.ceil(100 * offset) + 1
        yield Trial(session, ends, kind, **options, deadzone=deadzone)


def has_center(session: Session, found: Calibration | None) -> bool:
    """Tell whether it rests near the middle of its travel, and does not stay where it is put."""
    middles = [(low + high) // 2 for low, _, high in found.travels()] if found else [MIDDLE] * 2
    pairs = zip(session.opening, middles, strict=False)
    is_central = all(abs(rest.center - middle) <= FARTHEST_REST for rest, middle in pairs)
    return is_central and session.times_left_part_way < 2 * session.returns + session.axes


def centered_trials(session: Session, found: Calibration | None) -> Iterator[Trial]:
    """Try it with no calibration where that may do, and then with the one that was `found`."""
    kind = Stick if session.axes == 2 else Axis
    if not found:
        yield from _as_is_then_wider(session, None, kind)
        return
    spans_the_range = all(at_rail(low) and at_rail(high) for low, _, high in found.travels())
    if spans_the_range and not (found.gate or found.snapback):
        yield Trial(session, found, kind)
    rings = {"snapback": True} if found.snapback and kind is Axis else {}  # a Stick's default
    yield from _as_is_then_wider(session, found, kind, calibration=found, **rings)


def _is_sprung(session: Session, ends: Calibration) -> bool:
    """Tell whether it keeps returning to one end.

    If its rests are scattered, one return may be only a knob's pause at the end that it is near.
    """
    low, _, high = ends.travels()[0]
    rests = [int(stop.place[0]) for stop in session.stops if stop.is_rest]
    is_scattered = max(rests) - min(rests) > (high - low) // _SCATTER_SHARE
    return session.returns - is_scattered >= max(_FEWEST_RETURNS, session.times_left_part_way + 1)


def uncentered_trials(session: Session) -> Iterator[Trial]:
    """Try it as a sprung lever if it keeps returning to one end, and then as a knob."""
    ends = session.ends
    if ends and _is_sprung(session, ends):
        lever = Trial(session, ends, Axis, centered=False, calibration=ends)
        if not lever.outputs[session.stops[0].span].all():  # so its rest is its end
            yield from _as_is_then_wider(session, ends, Axis, **lever.options)
    yield Trial(session, ends, Knob)
    if ends:
        yield Trial(session, ends, Knob, calibration=ends.but(rests_high=None))


def first_to_pass(trials: Iterator[Trial]) -> Trial:
    """Return the first trial that passes, or the last if none does."""
    for trial in trials:
        if not trial.remedies():
            break
    return trial
