"""`steadystick quality`: tracking, stillness, snapback and harm, against peers."""

import argparse
from pathlib import Path

from .. import options
from ..quality.report import quality


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    add = parser.add_argument
    add("file", type=Path, nargs="?", help="a recording to take as true motion, as well")
    add("--noise", type=Path, metavar="FILE", help="a fast capture of a resting ADC")
    add("--out", type=Path, default=Path("build"), metavar="FOLDER", help="default: build")
    add(
        "--seconds", type=options.between(int, 3, 120), default=60, help="to simulate (default: 60)"
    )


def run(args: argparse.Namespace) -> None:
    quality(args.file, options.layout(args), args.noise, args.out, args.seconds)
