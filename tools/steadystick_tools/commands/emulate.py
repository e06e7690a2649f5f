"""`steadystick emulate`: flash an emulated Pico, move its pins, and show what it prints."""

import argparse
from pathlib import Path

import numpy as np

from .. import options
from ..analysis.signals import noisy, tour
from ..console import UserError
from ..device.board import Board, lines_from
from ..device.emulator import EmulatedPico, choose_image
from ..recordings import Format, Recording, read_recording
from .flash import POSITION, flash


def _simulated() -> Recording:
    x, y = tour()
    axes = {"x": noisy(x.truth, 80, 0), "y": noisy(y.truth, 80, 1)}
    return Recording(np.arange(len(x.truth)) / 1000, axes, 1000, ["The trace is simulated"])


def emulate(trace: Path | None, given: Format, seconds: float) -> None:
    recording = read_recording(trace, given) if trace else _simulated()
    print(recording.describe())
    seconds = min(seconds, recording.seconds[-1])
    began: float | None = None

    def pins(pin: int, now: float) -> float:
        axis = "x" if pin == 26 else "y"
        if axis not in recording.axes:
            return 32768
        # Until main.py is running, loop the trace's start: it measures centre and noise there.
        elapsed = now % 0.05 if began is None else now - began
        return recording.at(axis, elapsed)

    with EmulatedPico(choose_image()) as pico:
        pico.pins = pins
        print("The emulator is far slower than a board: allow two minutes.")
        flash(pico.port)
        board = Board(pico.port)
        print(f"{'emulated s':>10} {'GP26':>6} {'GP27':>6}   main.py prints")
        with board.open() as link:
            began = pico.seconds
            try:
                for line in lines_from(link, board.patience_s):
                    now = pico.seconds
                    if POSITION.fullmatch(line):
                        levels = f"{pins(26, now):6.0f} {pins(27, now):6.0f}"
                        print(f"{now - began:10.2f} {levels}   {line}", flush=True)
                    if now - began >= seconds:
                        return
            except TimeoutError:
                raise UserError("the emulated Pico stopped printing") from None


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    add = parser.add_argument
    add("file", type=Path, nargs="?", help="a recording (default: a simulated one)")
    add("--seconds", type=options.duration, default=5, help="the most to play (default: 5)")


def run(args: argparse.Namespace) -> None:
    emulate(args.file, options.layout(args), args.seconds)
