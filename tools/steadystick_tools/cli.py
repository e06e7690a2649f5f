"""The command line. Each command's module is imported as it runs, so that starting is quick."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import steadystick
from steadystick.hardware import adc_pin_number

from . import filter_specs, images
from .console import UserError

if TYPE_CHECKING:
    from .recordings import Format


def _between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        name = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"must be {name} in {low}..{high}, got {text!r}")

    return convert


def _pins(text: str) -> tuple[int, ...]:
    try:
        pins = tuple(adc_pin_number(int(part)) for part in text.split(","))
    except ValueError:
        pins = ()
    if len(pins) not in (1, 2) or len(set(pins)) != len(pins):
        raise argparse.ArgumentTypeError(
            f"must be one or two of 26, 27 and 28 (40..47 on an RP2350B), as in 26,27, got {text!r}"
        )
    return pins


def _shared_options() -> list[argparse.ArgumentParser]:
    port, pins, layout = (argparse.ArgumentParser(add_help=False) for _ in range(3))
    port.add_argument("--port", help="a serial port or socket:// address; auto finds the one Pico")
    pins.add_argument("--pins", type=_pins, default=(26, 27), help="x and y (default: 26,27)")
    add = layout.add_argument_group("what the file cannot say for itself").add_argument
    add("--rate", type=_between(int, 1, 10000), metavar="HZ", help="samples a second")
    add("--bits", type=int, choices=(10, 12, 16), help="the size of the readings")
    add("--time-unit", choices=("s", "ms", "us"))
    add("--columns", metavar="ROLES", help="time, x, y or skip for each, as in time,x,y")
    return [port, pins, layout]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="steadystick", description=steadystick.__doc__)
    parser.add_argument("--version", action="version", version=steadystick.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    port, pins, layout = _shared_options()
    duration = _between(float, 0.01, 86400)

    def command(name: str, summary: str, *shared: argparse.ArgumentParser) -> Callable[..., Any]:
        return commands.add_parser(
            name, help=summary, description=summary, parents=shared
        ).add_argument

    add = command("demo", "smooth a simulated stick; needs no board")
    add("--plot", type=Path, default=Path("steadystick-demo.png"), help="default: %(default)s")

    add = command("flash", "install on a Pico, even a blank one held in BOOTSEL", port)
    add("--library-only", action="store_true", help="leave main.py alone")
    add("--uf2", type=Path, help="for BOOTSEL: the MicroPython image (default: download one)")
    add("--board", choices=images.BOARD_CHIPS, help="for BOOTSEL: which image to download")
    add("--drive", type=Path, help="for BOOTSEL: the board's drive, if it is not found")

    add = command("calibrate", "measure a stick's travel, and save it on the board", port, pins)
    add("--seconds", type=_between(int, 1, 60), default=6, help="time to roll it (default: 6)")
    add("--no-center", action="store_true", help="for a knob, slider, trigger or throttle")

    add = command("record", "capture raw readings at 1 kHz to a CSV file", port, pins)
    add("file", type=Path)
    add("--seconds", type=duration, default=10, help="default: 10")

    add = command("monitor", "watch raw against smoothed, live", port, pins)
    add("--filter", default="adaptive", help=filter_specs.HELP)

    add = command("replay", "run a recording through filters, and compare them", layout)
    add("file", type=Path)
    add("--filter", action="append", default=[], help=f"{filter_specs.HELP}; may be repeated")
    add("--shift", action="store_true", help="shift each output back by its lag")
    add("--out", type=Path, metavar="OUT.csv", help="write the readings and the outputs")
    add("--plot", type=Path, default=Path("steadystick-replay.png"), help="default: %(default)s")

    add = command("tune", "say what a recording shows, and print the line to paste", layout, pins)
    add("file", type=Path)

    add = command("emulate", "flash an emulated Pico, and drive its pins from a trace", layout)
    add("file", type=Path, nargs="?", help="a recording (default: a simulated one)")
    add("--seconds", type=duration, default=5, help="the most to play (default: 5)")

    add = command("bench", "time the firmware on an emulated Pico, or on --port", port)
    add("--seconds", type=_between(int, 0, 600), default=10, help="of heap churn (default: 10)")

    add = command("quality", "compare AdaptiveSpring with tuned peers", layout)
    add("file", type=Path, nargs="?", help="a recording to take as true motion, as well")
    add("--noise", type=Path, metavar="FILE", help="a fast capture of a resting ADC")
    add("--out", type=Path, default=Path("build"), metavar="FOLDER", help="default: build")
    add("--seconds", type=_between(int, 3, 120), default=60, help="to simulate (default: 60)")
    return parser


def _format(args: argparse.Namespace) -> "Format":
    from .recordings import Format

    return Format(args.rate, args.bits, args.time_unit, args.columns)


def _run(args: argparse.Namespace) -> None:
    match args.command:
        case "demo":
            from .demo import demo

            demo(args.plot)
        case "flash":
            from .flash import flash

            flash(
                args.port,
                library_only=args.library_only,
                uf2=args.uf2,
                model=args.board,
                drive=args.drive,
            )
        case "calibrate":
            from .calibrate import calibrate

            calibrate(args.port, args.pins, args.seconds, not args.no_center)
        case "record":
            from .record import record

            record(args.port, args.file, args.pins, args.seconds)
        case "monitor":
            from .monitor import monitor

            monitor(args.port, args.pins, args.filter)
        case "replay":
            from .replay import replay

            replay(args.file, _format(args), args.filter, args.shift, args.out, args.plot)
        case "tune":
            from .tune import tune

            tune(args.file, _format(args), args.pins)
        case "emulate":
            from .emulate import emulate

            emulate(args.file, _format(args), args.seconds)
        case "bench":
            from .speed import bench

            bench(args.port, args.seconds)
        case "quality":
            from .quality.report import quality

            quality(args.file, _format(args), args.noise, args.out, args.seconds)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a file's name may not fit the console
    try:
        _run(build_parser().parse_args(argv))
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
