"""The benchmark's two pictures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from steadystick_tools.analysis.filter_specs import make_filter
from steadystick_tools.analysis.plots import RAW_COLOR
from steadystick_tools.analysis.signals import (
    Motion,
    MotionBuilder,
    noisy,
    simulated_motion,
    smoothed,
)

from .figures import Run, recorded_error, score
from .peers import PEERS, adaptive
from .tuning import NOISES, SCORING_SEED, TUNING_SEED, Searches
from .untuned import NOISE

_STEADINESS = (25, 35, 50, 70, 85, 100, 125, 150, 200)


def trade_off(searches: Searches, recorded: list[Motion], seconds: int, path: Path) -> None:
    kinds = ["simulated", "recorded"][: 1 + bool(recorded)]
    figure = Figure(figsize=(12, 0.6 + 3.4 * len(kinds)), layout="constrained")
    panels = figure.subplots(len(kinds), len(NOISES), squeeze=False, sharex="col")
    motion = simulated_motion(TUNING_SEED, seconds)
    for column, noise in enumerate(NOISES):
        runs = [adaptive(noise, steadiness=each) for each in _STEADINESS]
        ours = [score(run(noisy(motion.truth, noise, TUNING_SEED)), motion) for run in runs]
        for kind, title in enumerate(kinds):
            panel = panels[kind, column]
            for peer in PEERS:
                found = searches[peer, noise]
                front = [found.best(limit, kind) for limit in noise * np.geomspace(0.04, 0.45, 40)]
                front.sort(key=lambda place: found.jitter[place])
                panel.loglog(found.jitter[front], found.tracking[kind, front], label=peer.name)
            errors = [
                recorded_error(run, recorded, noise, TUNING_SEED) if kind else each.tracking_error
                for run, each in zip(runs, ours, strict=True)
            ]
            panel.loglog([each.jitter for each in ours], errors, "k.-", label="AdaptiveSpring")
            panel.axvline(noise / 10, color="grey", linestyle=":")
            ticks = [noise * share for share in (0.05, 0.1, 0.2, 0.4)]
            panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            panel.set_xticks([], minor=True)
            panel.set(title=f"{title} motion, noise {noise}", xlim=(noise * 0.04, noise * 0.45))
    figure.supxlabel("jitter (counts); the dotted line is a tenth of the noise")
    figure.supylabel("tracking error (counts)")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    figure.savefig(path, dpi=90)


def responses(one_euro: Run, path: Path) -> None:
    """Draw how each filter takes a step, and the errors in a flick and after a dead stop."""
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    step_panel, flick_panel, stop_panel = figure.subplots(1, 3)
    rest = 1000  # samples, and so ms
    step = noisy(np.repeat([30000.0, 33000.0], (rest, 80)), NOISE, SCORING_SEED)
    step[rest - 20] += 2000
    times = np.arange(len(step)) - rest
    step_panel.plot(times, step, color=RAW_COLOR, label="raw")
    for spec in ("average:16", "spring:20", "median:5", "adaptive"):
        output = smoothed(make_filter(spec, NOISE, 1000), step)
        step_panel.plot(times, output, label=spec, color="k" if spec == "adaptive" else None)
    step_panel.set(title="a spike, then a step", xlim=(-30, 70), ylabel="counts")

    flick, ramp = MotionBuilder(20000, 1000), MotionBuilder(20000, 1000)
    flick.hold(1)
    flick.glide(50000, 0.1)
    ramp.hold(0.9)
    ramp.follow(20000 + 10000 * ramp.phases(0.2))
    for panel, moves, title in (
        (flick_panel, flick, "error in a flick that ends at 100 ms"),
        (stop_panel, ramp, "error in a ramp that stops dead at 100 ms"),
    ):
        moves.hold(0.1)
        truth = moves.motion().truth
        readings = noisy(truth, NOISE, SCORING_SEED)
        times = np.arange(len(truth)) - rest
        panel.axhline(0, color=RAW_COLOR)
        panel.plot(times, one_euro(readings) - truth, "C4", label="1 Euro, tuned")
        panel.plot(times, adaptive(NOISE)(readings) - truth, "k", label="adaptive")
        panel.set(title=title, xlim=(-20, 200))
    for panel in figure.axes:
        panel.legend(loc="lower right")
    figure.supxlabel(f"ms; simulated, with {NOISE} counts of noise", fontsize="medium")
    figure.savefig(path, dpi=90)
