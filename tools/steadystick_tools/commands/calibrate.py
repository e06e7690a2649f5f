"""`steadystick calibrate`: drive the board's guided calibration."""

import argparse

from steadystick.calibration.values import MOST_MARKS

from .. import options
from ..console import UserError
from ..device.board import Board, reset_afterwards


def calibrate(
    port: str | None,
    pins: tuple[options.Source, ...],
    seconds: int,
    centered: bool,
    name: str | None = None,
    marks: int = 0,
) -> None:
    if marks and len(pins) != 1:
        raise UserError("--marks is for one fader or pedal: give its pin, as in --pins 28")
    board = Board(port)
    board.check_micropython()
    settings = {
        "PINS": pins,
        "SECONDS": seconds,
        "CENTERED": centered,
        "NAME": name,
        "MARKS": marks,
    }
    with reset_afterwards(board):
        board.run("calibrate.py", settings, on_line=lambda line: print(line, flush=True))


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    options.add_pins(parser)
    options.add_name(parser)
    seconds = options.between(int, 1, 60)
    parser.add_argument("--seconds", type=seconds, default=6, help="time to roll it (default: 6)")
    parser.add_argument(
        "--marks",
        type=options.between(int, 3, MOST_MARKS),
        default=0,
        help="make a fader or a pedal linear, by holding it at this many places, such as 5",
    )


def run(args: argparse.Namespace) -> None:
    centered = not (args.no_center or args.marks)
    calibrate(args.port, options.sources(args), args.seconds, centered, args.name, args.marks)
