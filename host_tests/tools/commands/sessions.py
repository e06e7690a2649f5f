"""Simulated recordings, and reading the tables that commands print."""

import numpy as np

from steadystick_tools.analysis.signals import MotionBuilder


def session(center, low, high):
    path = MotionBuilder(center, 1000)
    path.hold(1.4)
    for end in (high, center + 300, low, center):
        path.glide(end, 0.2)
        path.hold(1)
    return path.motion().truth


def write(*axes, name="stick.csv"):
    header = ",".join(["time_us", *"xy"[: len(axes)]])
    np.savetxt(
        name, np.c_[(1000 * np.arange(len(axes[0])), *axes)], "%d", ",", header=header, comments=""
    )
    return name


def write_flicks(noise):
    """A log with no times, in which a resting stick is flicked to each end for a row or two."""
    x, y = np.random.default_rng(0).normal(32768, noise, (2, 240))
    x[41], x[83:85], y[122], y[166:168] = 0, 65535, 0, 65535
    np.savetxt("slow.csv", np.c_[x, y], "%d", ",", header="x,y", comments="")
    return "slow.csv"


def table(output):
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in output.splitlines()
        if "|" in line
    ]
    return {row[0]: row[1:] for row in rows}
