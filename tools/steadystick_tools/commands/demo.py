"""`steadystick demo`: the real `Stick` on a simulated noisy stick."""

import argparse
import random
from pathlib import Path
from typing import Any

import numpy as np

from steadystick import FULL, SlidingAverage, Stick

from ..analysis.measures import lag_samples
from ..analysis.plots import check_plot, side_by_side
from ..analysis.signals import Floats, Motion, noisy, tour
from ..console import markdown_table

NOISE = 160  # ten ADC codes: a noisy board


class SimulatedPin:
    def __init__(self, level: float, seed: int) -> None:
        self.level = level
        self._random = random.Random(seed)

    def read_u16(self) -> int:
        return 16 * round(self._random.gauss(self.level, NOISE) / 16)


def _drive(motions: tuple[Motion, Motion], **options: Any) -> dict[str, Floats]:
    """Return what a `Stick` reports, scaled back to counts so that it can be compared."""
    pins = [SimulatedPin(motion.truth[0], seed) for seed, motion in enumerate(motions)]
    stick = Stick(pins[0], pins[1], deadzone=0, margin=0, shape="square", **options)
    positions = []
    for pins[0].level, pins[1].level in zip(motions[0].truth, motions[1].truth, strict=True):
        stick.update()
        positions.append(stick.position)
    return {
        axis: np.interp(reported, (-FULL, 0, FULL), travel)
        for axis, reported, travel in zip(
            "xy", np.transpose(positions), stick.calibration.travels(), strict=True
        )
    }


def _jitter(trace: Floats, motion: Motion) -> float:
    return float(np.sqrt(np.mean([trace[hold].var() for hold in motion.holds])))


def demo(plot: Path) -> None:
    check_plot(plot, "demo")
    motions = tour()
    x = motions[0]
    raw = {axis: noisy(motions[seed].truth, NOISE, seed) for seed, axis in enumerate("xy")}
    outputs = {
        "Stick, with an average of 32": _drive(motions, smoothing=lambda: SlidingAverage(32)),
        "Stick, with its default filter": _drive(motions),
    }
    traces = {"before: raw readings": raw["x"].astype(float)}
    traces.update({f"after: {name}": output["x"] for name, output in outputs.items()})
    rows = [
        (name, f"{_jitter(trace, x):.1f}", f"{lag_samples(x.truth, trace, 1000):.1f}")
        for name, trace in traces.items()
    ]
    title = f"A simulated stick at 1 kHz, with {NOISE} counts of noise"
    print(title, markdown_table(("", "jitter, counts", "lag, ms"), rows), sep="\n")
    side_by_side(title, raw, outputs, x.holds[1], 1000, plot, "demo")
    print(f"Wrote {plot}")


def arguments(parser: argparse.ArgumentParser) -> None:
    default = Path("steadystick-demo.png")
    parser.add_argument("--plot", type=Path, default=default, help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    demo(args.plot)
