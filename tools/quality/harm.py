"""Harm: the four ways in which a control's guesses can let down the simulated hands of plays.py."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pytest

from steadystick import FULL, Calibration
from steadystick.support.rules import MIDDLE, TOP
from steadystick_tools.analysis.playback import Playback
from steadystick_tools.analysis.signals import Floats
from steadystick_tools.console import markdown_table
from steadystick_tools.fake_pico import Pico

from .plays import Play, make_play

HARMS = PUSHES, MISREADS, SWINGS, DELAYS = (
    "pushes by itself",
    "misreads a hold",
    "swings back",
    "delays a tap",
)
_DEADZONE, _MARGIN = 0.05, 0.03
_RETURNS_TO_LEARN = 4  # of each sprung axis. Until then its rest may be in doubt.
_OPENING_MS = 1000

Tally = dict[str, Counter[str]]  # for each row of the table, a count of each harm


def shaped(position: Floats, center: Floats) -> Floats:
    """The plain formula: a scale for each side of the centre, and a radial deadzone."""
    offset = np.clip(position, -1, 1) - center
    scaled = offset / np.where(offset > 0, 1 - center, 1 + center)
    radius = np.maximum(np.hypot(*scaled.T), 1e-9)[:, np.newaxis]
    size = np.clip((radius - _DEADZONE) / (1 - _MARGIN - _DEADZONE), 0, 1)
    return np.asarray(scaled / radius * size)


def chances(play: Play, output: Floats) -> list[tuple[str, bool]]:
    """Return each chance to do a harm, and whether it was done."""
    truth = shaped(play.path, play.rest)
    returns, last_rest = np.array([0, 0 if play.has_y_spring else _RETURNS_TO_LEARN]), 0
    found = []
    for kind, start, end in play.marks:
        got, due = output[start:end], truth[start:end]
        has_learned = min(returns) >= _RETURNS_TO_LEARN
        if kind == "rest":
            returns += np.abs(play.path[last_rest:end] - play.rest).max(axis=0) > 0.1
            last_rest = end
        if kind == "rest" and play.has_y_spring:
            found.append((PUSHES, bool(got.any())))
        elif kind in ("hold", "rest") and has_learned:
            found.append((MISREADS, bool(np.abs(got - due).max() > 0.05)))
        elif kind == "release" and has_learned and np.hypot(*due[0]) > 0.45:
            found.append((SWINGS, (got @ -due[0]).max() > 0.03 * np.hypot(*due[0])))
        elif kind == "tap" and has_learned:
            got_ms, due_ms = (
                np.argmax(np.hypot(*each[start:].T) > 0.3) for each in (output, truth)
            )
            found.append((DELAYS, bool(got_ms - due_ms > 2)))
    return found


def through_plain_read(play: Play) -> Floats:
    """What a tutorial does: the centre is the calibrated one, or the reading at power-on."""
    center = play.path[0].clip(-0.9, 0.9) if play.calibrated_rest is None else play.calibrated_rest
    return shaped(play.readings(play.path, seed=1) / MIDDLE - 1, center)


def _calibration(play: Play) -> Calibration | None:
    if play.calibrated_rest is None:
        return None
    x, y = ((0, round(MIDDLE * (1 + rest)), TOP) for rest in play.calibrated_rest)
    return Calibration(x, y, round(play.noise))


def through_timer(play: Play) -> Floats:
    """A stick that a program only reads, so that it naps."""
    with pytest.MonkeyPatch.context() as patch:
        pico = Pico(Path.cwd(), [], patch)
        opening = play.readings(np.tile(play.path[0], (_OPENING_MS, 1)), seed=2)
        playback = Playback(opening.T.tolist(), calibration=_calibration(play))
        playback.control.start()
        outputs = []
        for row in play.readings(play.path, seed=1).tolist():
            playback.hold(row)
            pico.advance_ms(1)
            outputs.append(playback.control.position)
    return np.asarray(np.array(outputs) / FULL)


def through_stick(play: Play) -> Floats:
    opening = play.readings(np.tile(play.path[0], (_OPENING_MS, 1)), seed=2)
    playback = Playback(opening.T.tolist(), calibration=_calibration(play), rate_hz=1000)
    return np.asarray(playback.run(play.readings(play.path, seed=1)) / FULL)


def tally(seed: int, make: Callable[[int], Play] = make_play) -> Tally:
    play = make(seed)
    runs = {
        "a plain read with a deadzone": through_plain_read,
        "Stick": through_stick,
        "Stick, on its timer": through_timer,
    }
    results = {name: chances(play, run(play)) for name, run in runs.items()}
    return {"chances": Counter(harm for harm, _ in results["Stick"])} | {
        name: Counter(harm for harm, is_done in found if is_done) for name, found in results.items()
    }


def table(tallies: Iterable[Tally]) -> str:
    totals: Tally = {}
    for each in tallies:
        for name, counts in each.items():
            totals.setdefault(name, Counter()).update(counts)
    rows = [(name, *(counts[harm] for harm in HARMS)) for name, counts in totals.items()]
    return markdown_table(("times", *HARMS), rows)
