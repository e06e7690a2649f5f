"""`python -m quality`: tracking, stillness, snapback and harm, against peers."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from steadystick_tools import options
from steadystick_tools.console import UserError

from .report import quality


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m quality")
    options.add_layout(parser)
    add = parser.add_argument
    add("file", type=Path, nargs="?", help="a recording to take as true motion, as well")
    add("--noise", type=Path, metavar="FILE", help="a fast capture of a resting ADC")
    add("--out", type=Path, default=Path("build"), metavar="FOLDER", help="default: build")
    add(
        "--seconds", type=options.between(int, 3, 120), default=60, help="to simulate (default: 60)"
    )
    args = parser.parse_args(argv)
    try:
        quality(args.file, options.layout(args), args.noise, args.out, args.seconds)
    except (UserError, OSError) as error:
        sys.exit(f"quality: {error}")


if __name__ == "__main__":
    main()
