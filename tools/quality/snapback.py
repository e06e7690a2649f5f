"""Snapback: how much of a release gets through, and how long a hand is kept waiting."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from steadystick import FULL, Calibration
from steadystick.calibration.releases import Releases
from steadystick_tools.analysis.playback import Playback
from steadystick_tools.analysis.plots import RAW_COLOR
from steadystick_tools.analysis.signals import Floats, Ints, noisy
from steadystick_tools.console import markdown_table

from .releases import LEAD_MS, Case, Mechanism, make_cases, releases

NOISE = 80
_TRAVEL = (1, 32768, 65535)


def _readings(path: Floats) -> Ints:
    seed = int(
        1e6 * np.abs(path).sum()
    )  # the same noise for every entrant, and another for each case
    return noisy(32768 + FULL * path.ravel(), NOISE, seed).reshape(path.shape)


def through_stick(path: Floats, learned: tuple[int, int] | None = None, **options: Any) -> Floats:
    """Return what a `Stick` with no deadzone gives. Both are in fractions of full travel."""
    readings = _readings(path)
    calibration = Calibration(_TRAVEL, _TRAVEL, NOISE, snapback=learned)
    options.update(calibration=calibration, deadzone=0, margin=0)
    return np.asarray(Playback(readings[:1].T.tolist(), **options).run(readings) / FULL)


def _learn(sticks: list[Mechanism]) -> dict[Mechanism, tuple[int, int] | None]:
    """Show each stick's three releases to the guided routine's own learner."""
    learners = {stick: Releases(NOISE) for stick in sticks}
    for place, case in enumerate(releases(np.random.default_rng(0), 3 * sticks, least=0.9)):
        for time_ms, (x, y) in enumerate(
            (_readings(case.path[::2]) - 32768).tolist(), 1000 * place
        ):
            learners[case.mechanism].add(time_ms, x, y)
    return {stick: learner.snapback() for stick, learner in learners.items()}


def _arrival(path: Floats, target: Floats, share: float) -> int:
    """Return the sample from which `path` stays past `share` of the way out to `target`."""
    return int(np.flatnonzero(path @ target < share * (target @ target))[-1]) + 1


def measure(
    cases: list[Case], on: bool = True, learns: bool = False, rate_hz: int = 1000
) -> dict[str, Floats]:
    """For releases, the most on the far side, in percent. For moves, the delay to 50%, in ms."""
    learned = _learn(list(dict.fromkeys(case.mechanism for case in cases))) if learns else {}
    figures: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        path = case.path[:: 2000 // rate_hz]
        output = through_stick(path, learned.get(case.mechanism), snapback=on, rate_hz=rate_hz)
        if case.kind == "release":
            far_side = output[LEAD_MS * rate_hz // 1000 :] @ case.target
            figures[case.kind].append(100 * max(far_side.max(), 0))
            continue
        for name, share in ((case.kind, 0.5), (f"{case.kind} 90", 0.9)):
            late = _arrival(output, case.target, share) - _arrival(path, case.target, share)
            figures[name].append(1000 * late / rate_hz)
    return {name: np.array(values) for name, values in figures.items()}


# Each row's sticks, and how they are run.
ROWS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "snapback=False": ({}, {"on": False}),
    "snapback=True": ({}, {}),
    "after three releases": ({}, {"learns": True}),
    "20 to 30 Hz, after three releases": ({"hertz": (20, 30)}, {"learns": True}),
    "swings back 60 to 80%": ({"bounce": (0.6, 0.8)}, {}),
    "clips at 80% of its travel": ({"overtravel": 1.25}, {}),
    "track uneven by 2%": ({"ripple": 0.02}, {}),
    **{f"at {rate_hz} Hz": ({}, {"rate_hz": rate_hz}) for rate_hz in (250, 500, 2000)},
}
_DELAYS = ("reversal", "reversal 90", "from centre", "part way")


def row(name: str, count: int) -> list[str]:
    sticks, options = ROWS[name]
    figures = measure(make_cases(seed=31, count=count, **sticks), **options)
    delays = [f"{max(figures[each].mean(), 0):.1f} / {figures[each].max():g}" for each in _DELAYS]
    return [
        name,
        f"{np.mean(figures['release'] > 5):.1%}",
        f"{figures['release'].max():.1f}",
        *delays,
    ]


def table(rows: list[list[str]]) -> str:
    return markdown_table(("Stick", "past 5%", "worst %", *_DELAYS), rows)


def plot(path: Path) -> None:
    stick = Mechanism(60, 0.6, is_preloaded=True)
    release = releases(np.random.default_rng(3), [stick], least=1)[0]
    reversal = make_cases(seed=3, count=1)[4]
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    for panel, case in zip(figure.subplots(1, 2, sharey=True), (release, reversal), strict=True):
        times = np.arange(len(case.path[::2])) - LEAD_MS
        for on, color, width in ((False, RAW_COLOR, 3), (True, "k", 1.2)):
            along = 100 * through_stick(case.path[::2], snapback=on) @ case.target
            panel.plot(times, along, color=color, linewidth=width, label=f"snapback={on}")
        panel.set(title=f"a {case.kind}", xlim=(-5, 75))
    figure.axes[0].set_ylabel("% of travel")
    figure.axes[0].legend(loc="lower right")
    figure.supxlabel(f"ms; simulated, with {NOISE} counts of noise", fontsize="medium")
    figure.savefig(path, dpi=90)
