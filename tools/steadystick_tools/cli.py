"""The command line: a table of commands, each in the module of its name."""

import argparse
import importlib
import io
import sys
from collections.abc import Collection, Sequence

import steadystick

from .console import UserError

COMMANDS = {
    "demo": "smooth a simulated stick; needs no board",
    "flash": "install on a Pico, even a blank one held in BOOTSEL",
    "calibrate": "measure a stick's travel, gate and snapback, and save them on the board",
    "record": "capture raw readings at 1 kHz to a CSV file",
    "monitor": "watch what a program would get from the stick, live",
    "replay": "run a recording through filters, and compare them",
    "tune": "say what a recording shows, and print a line to paste that is checked against it",
    "emulate": "flash an emulated Pico, and drive its pins from a trace",
    "bench": "time the firmware on an emulated Pico, or on --port",
}


def build_parser(loading: Collection[str] = COMMANDS) -> argparse.ArgumentParser:
    """Only the commands in `loading` get their arguments, since some are slow to import."""
    parser = argparse.ArgumentParser(prog="steadystick", description=steadystick.__doc__)
    parser.add_argument("--version", action="version", version=steadystick.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in loading:
            module = importlib.import_module(f".commands.{name}", __package__)
            module.arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a file's name may not fit the console
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = build_parser(argv[:1]).parse_args(argv)
        args.run(args)
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    print(f"steadystick: {message}", file=sys.stderr)
    return 1
