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


def table(output):
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in output.splitlines()
        if "|" in line
    ]
    return {row[0]: row[1:] for row in rows}
