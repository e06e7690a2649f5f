"""`steadystick calibrate`: drive the board's guided calibration."""

import argparse

from .. import options
from ..device.board import Board, reset_afterwards


def calibrate(
    port: str | None,
    pins: tuple[options.Source, ...],
    seconds: int,
    centered: bool,
    name: str | None = None,
) -> None:
    board = Board(port)
    board.check_micropython()
    settings = {"PINS": pins, "SECONDS": seconds, "CENTERED": centered, "NAME": name}
    with reset_afterwards(board):
        board.run("calibrate.py", settings, on_line=lambda line: print(line, flush=True))


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    options.add_pins(parser)
    options.add_name(parser)
    seconds = options.between(int, 1, 60)
    parser.add_argument("--seconds", type=seconds, default=6, help="time to roll it (default: 6)")


def run(args: argparse.Namespace) -> None:
    calibrate(args.port, options.sources(args), args.seconds, not args.no_center, args.name)
