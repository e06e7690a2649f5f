"""Trying one set of options: run the real control over a recording, and check what it did."""

from typing import Any

import numpy as np

from steadystick import FULL, Calibration, Knob
from steadystick.stages.bursts import ARMED_US, LONGEST_BURST_US
from steadystick.stages.frame import NOISE
from steadystick.stages.hold import ZERO_HIGH, ZERO_LOW
from steadystick.support.rules import HOLD_MS
from steadystick.support.words import NEXT

from .playback import Playback
from .stops import AT_AN_END_SHARE, Session

_REACHED = 0.99  # of the output's end


def _records(step: Any, axes: int) -> list[memoryview]:
    """Return each axis's words in one of a control's steps."""
    words = memoryview(step.kept)
    return [words, words[words[NEXT] // words.itemsize :]][:axes]


class Trial:
    """`kind` is a control's class. At the readings in `ends`, its output must be at an end."""

    def __init__(
        self, session: Session, ends: Calibration | None, kind: type, **options: Any
    ) -> None:
        self.session, self.kind, self.options, self._ends = session, kind, options, ends
        opening = session.readings[session.first :][: session.look].T.tolist()
        playback = Playback(opening, kind, rate_hz=session.rate_hz, **options)
        self.control = playback.control
        guards = self.control._pipeline.bursts.kept
        self._armed_at: dict[int, int] = {}  # by axis
        self.outputs = np.zeros_like(session.readings)
        for at, row in enumerate(session.readings[session.first :].tolist(), session.first):
            self.outputs[at] = playback.step(row)
            for axis, guard in enumerate(guards):
                if guard[ARMED_US]:
                    self._armed_at.setdefault(axis, at)
        self._is_flick = session.flicks()
        self._sizes = np.hypot.reduce(np.abs(self.outputs), axis=1)

    def learned(self, axis: int) -> dict[str, str]:
        travel = _records(self.control._pipeline.scaling[0], self.session.axes)[axis]
        outputs = self.outputs[self.session.first :, axis]
        armed_s = self._armed_at.get(axis, 0) / self.session.rate_hz
        zero = {"zero without the deadzone, counts": f"{travel[ZERO_LOW]}..{travel[ZERO_HIGH]}"}
        return {
            "noise, counts RMS": f"{self.control._pipeline.axes[axis][NOISE] / 16:.0f}",
            **({} if self.kind is Knob else zero),
            "bursts of noise": f"first seen at {armed_s:.1f} s" if armed_s else "none seen",
            "output": f"{outputs.min()}..{outputs.max()}",
        }

    def _is_judged(self) -> Any:
        """Return a mask of the samples to judge.

        It leaves out each axis's first burst, which has to get through to arm the burst guard.
        """
        is_judged = np.ones(len(self.outputs), dtype=bool)
        before, after = (
            ms * self.session.rate_hz // 1000 for ms in (2 * LONGEST_BURST_US // 1000, HOLD_MS)
        )
        for at in self._armed_at.values():
            is_judged[max(at - before, 0) : at + after] = False
        return is_judged

    def at_rest(self) -> int:
        """Return the largest output at any rest."""
        sizes = np.where(self._is_judged() & ~self._is_flick, self._sizes, 0)
        return int(max(sizes[stop.span].max() for stop in self.session.stops if stop.is_rest))

    def after_returns(self) -> float:
        """Return the largest output that it kept up after coming back, as a share of FULL."""
        returns = [self._sizes[stop.span] for stop in self.session.stops if stop.is_return]
        return float(max(map(np.median, returns), default=0)) / FULL

    def _least_end(self, ends: Calibration) -> float:
        """Return the share of the way that the output got, at the end where it did worst."""
        shares, sizes = [], self._sizes / self.control.range[1]
        for readings, (low, _, high) in zip(self.session.readings.T, ends.travels(), strict=True):
            edge = (high - low) // AT_AN_END_SHARE
            sides = [sizes[readings <= low + edge], sizes[readings >= high - edge]]
            if not getattr(self.control, "centered", True):
                zero_end = sides.pop(bool(self.control.calibration.rests_high))
                shares.append(1 - zero_end.min(initial=1))
            shares += [side.max(initial=0) for side in sides]
        return float(min(shares))

    def checks(self) -> list[tuple[str, str | None]]:
        """Return what it did, each with what to record instead if that was wrong."""
        checks: list[tuple[str, str | None]] = []
        if self.kind is not Knob:
            proviso = ", apart from the first burst" if self._armed_at else ""
            if rows := self._is_flick.sum():
                proviso += f", apart from {rows} rows at flicks or spikes"
            if size := self.at_rest():
                remedy = (
                    "Record again, and do not hold it just off its rest. If no hand did this, "
                    "check its wires, and give any radio or motor its own supply."
                )
                checks.append((f"at rest: NOT 0, but up to {size}{proviso}", remedy))
            else:
                checks.append((f"at rest: 0 at every rest{proviso}", None))
        if not self._ends:
            checks.append(("ends: not in the recording", None))
        elif (least := self._least_end(self._ends)) < _REACHED:
            remedy = "Record again, and hold it at each end for a moment."
            checks.append((f"ends: NOT reached, since one gives {least:.0%}", remedy))
        else:
            checks.append(("ends: all reached", None))
        return checks

    def remedies(self) -> list[str]:
        """Return the advice for each failed check. The trial has passed if there is none."""
        return [remedy for _, remedy in self.checks() if remedy]

    def changes_while_still(self) -> float:
        """Return how often the output changes a second in the later half of each stop."""
        changes = np.r_[False, np.diff(self.outputs, axis=0).any(axis=1)]
        halves = [np.array_split(changes[stop.span], 2)[1] for stop in self.session.stops]
        return float(np.concatenate(halves).mean()) * self.session.rate_hz
