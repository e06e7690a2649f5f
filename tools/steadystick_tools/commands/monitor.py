"""`steadystick monitor`: a live view of what a program would get."""

import argparse
import threading
from collections.abc import Iterator
from itertools import islice
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from steadystick import Calibration
from steadystick.calibration.entries import describe, key_of_pins
from steadystick.calibration.rest import WATCH_MS, Rest
from steadystick.calibration.saved import look_up

from .. import options
from ..analysis.filter_specs import HELP, make_filter
from ..analysis.live import Live, View
from ..console import UserError
from ..device.board import Board
from ..device.capture import RATE_HZ, Sample, capture

_FRAME_S = 0.04


def saved_calibration(board: Board, key: str, axes: int) -> Calibration | None:
    contents = bytes.fromhex(board.run("saved.py"))
    try:
        saved = look_up(contents, key) if contents else None
    except ValueError as error:
        print(f"On the board, {error}")
        return None
    saved = saved if saved and len(saved.travels()) >= axes else None
    print(f"{'Using the' if saved else 'There is no'} calibration saved for {describe(key)}.")
    return saved


def wiring_faults(board: Board, pins: tuple[options.Source, ...]) -> list[str]:
    return board.run("wires.py", {"PINS": pins}).splitlines()


def start_live(samples: Iterator[Sample], axes: int, spec: str, **settings: Any) -> Live:
    """Start the control on the first fifth of a second, as it would start on the board."""
    _, *opening = zip(*islice(samples, RATE_HZ * WATCH_MS // 1000), strict=True)
    if spec != "adaptive":
        noise = max(Rest(list(readings)).noise for readings in opening)
        settings["smoothing"] = lambda: make_filter(spec, noise, RATE_HZ)
    live = Live(opening[:axes], **settings)
    for warning in live.control.warnings:
        print(warning)
    return live


def watch(figure: Figure, live: Live, samples: Iterator[Sample]) -> None:
    view = View(figure, live)
    errors: list[UserError] = []
    closed = threading.Event()

    def read() -> None:  # in a thread, so that a slow frame or a dragged window loses nothing
        try:
            for sample in samples:
                live.add(*sample)
                if closed.is_set():
                    return
        except UserError as error:
            errors.append(error)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    plt.show(block=False)
    try:
        while plt.fignum_exists(figure.number) and reader.is_alive():
            view.show()
            figure.canvas.draw_idle()
            figure.canvas.start_event_loop(_FRAME_S)
    finally:
        closed.set()
        reader.join(2)
    if errors:
        raise errors[0]


def monitor(
    port: str | None,
    pins: tuple[options.Source, ...],
    spec: str,
    name: str | None = None,
    **settings: Any,
) -> None:
    make_filter(spec, 0, RATE_HZ)  # a typing slip should not wait for the board
    board = Board(port)
    figure = plt.figure("steadystick monitor", figsize=(11, 5), layout="constrained")
    if not figure.canvas.required_interactive_framework:
        raise UserError(
            "cannot open a window: monitor needs a display, and Tk (python3-tk) or Qt; "
            "without them, use `record` and then `replay`"
        )
    board.check_micropython()
    keys = [str(pin) if isinstance(pin, int) else f"{pin[0]}:{pin[1]}" for pin in pins]
    settings["calibration"] = saved_calibration(board, name or str(key_of_pins(keys)), len(pins))
    for fault in wiring_faults(board, pins):
        print(fault)
    with capture(board, pins) as samples:
        print("Leave the stick alone for a moment. Close the window to stop.", flush=True)
        watch(figure, start_live(samples, len(pins), spec, **settings), samples)


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    options.add_pins(parser)
    options.add_name(parser)
    add = parser.add_argument_group("your program's options").add_argument
    add("--filter", default="adaptive", help=HELP)
    add("--deadzone", type=options.between(float, 0, 96), default=5, help="percent (default: 5)")
    add("--shape", choices=("circle", "square"), default="circle")
    add("--snapback", action=argparse.BooleanOptionalAction, help="default: on for two pins")


def run(args: argparse.Namespace) -> None:
    pins = options.sources(args)
    if args.no_center and (len(pins) == 2 or args.snapback):
        raise UserError("--no-center is for one pin, and has no snapback: add, say, --pins 28")
    kind = {"shape": args.shape} if len(pins) == 2 else {"centered": not args.no_center}
    monitor(
        args.port,
        pins,
        args.filter,
        args.name,
        deadzone=args.deadzone,
        snapback=len(pins) == 2 if args.snapback is None else args.snapback,
        **kind,
    )
