"""`steadystick bench`: speed and memory, on an emulated or a real board."""

import argparse
import bisect
import json
import math
import random
from collections.abc import Callable
from typing import Any

from .. import options
from ..console import markdown_table
from ..device.board import ON_BOARD, Board, reset_afterwards
from ..device.emulator import EmulatedPico, choose_image
from ..device.install import copy_files

_BASELINES = {
    "SlidingAverage": "float average",
    "Spring(20).update": "float spring",
    "Stick.update": "float stick",
}
_SAG = 2.5 / (2.5 + 60)  # its kΩ at the centre, against a pull's
_STICK = "from steadystick import Stick; stick = Stick(26, 27); stick.x"
_PROGRAMS = {
    "a stick": _STICK,
    "a stick, a button and a Dpad": "from steadystick import Dpad, Stick; "
    "pad = Dpad(Stick(26, 27, button=22)); pad.direction",
    **{
        f"one {name}": f"from steadystick import {name}; kept = {name}(9); kept.update(0)"
        for name in ("SlidingAverage", "Spring", "AdaptiveSpring")
    },
}
_LINES = {
    "read": "{}: {:.0f} us, and {:.0f} bytes",
    "share": "{}: {:.1f}% of the processor",
    "hold-off": "one stick holds off interrupts for at most {} us",
    "churn": "{}, {:g} s while the heap churns: {} samples missed",
}


def _circling(pin: int, seconds: float) -> float:
    return 46000 + 4000 * math.sin(20 * seconds + pin * math.pi / 2) + random.gauss(0, 80)


def _resting(_pin: int, _seconds: float) -> float:
    return random.gauss(32768, 80)


def _pulled(level: float, pad: Any) -> float:
    """Return what a 10 kΩ stick reads under its pad's pulls."""
    if pad.pullup_enabled == pad.pulldown_enabled:
        return level
    return level + _SAG * (65535 * bool(pad.pullup_enabled) - level)


def measure(board: Board, scripts: list[str], **settings: object) -> list[list[Any]]:
    output = board.mpremote(
        *("exec", "; ".join(f"{name} = {value}" for name, value in settings.items()) or "pass"),
        *(part for name in scripts for part in ("run", str(ON_BOARD / name))),
    )
    return [json.loads(line) for line in output.splitlines() if line.startswith("[")]


def footprint(board: Board, program: str, free_kb: float = 0) -> list[int]:
    """Return the ms and the bytes that `program` takes, or nothing if it runs out of memory."""
    output = board.run("memory.py", {"PROGRAM": program, "FREE": round(1000 * free_kb)})
    return [int(each) for each in (output.splitlines() or [""])[-1].split() if each.isdigit()]


def _show_memory(board: Board) -> None:
    for name, program in _PROGRAMS.items():
        spent_ms, size = footprint(board, program)
        print(f"{name}: {spent_ms} ms to load and start, and {size / 1000:.1f} kB of RAM")
    sizes = range(30, 94)
    least = bisect.bisect(sizes, False, key=lambda kb: len(footprint(board, _STICK, kb)) == 2)
    print(f"a stick starts with {sizes.start + sizes.step * least} kB free")


def show(results: list[list[Any]]) -> None:
    calls = {fields[0]: fields[1:] for kind, *fields in results if kind == "call"}
    rows = []
    for name, (mean_us, worst_us, allocated) in calls.items():
        baseline = next((base for start, base in _BASELINES.items() if name.startswith(start)), "")
        ratio = f"{calls[baseline][0] / mean_us:.1f}x" if baseline else ""
        rows.append((name, f"{mean_us:.1f}", worst_us, f"{allocated:.0f}", ratio))
    header = ("call", "mean us", "worst us", "bytes a call", "against float")
    print(markdown_table(header, rows))
    for kind, *fields in results:
        if kind in _LINES:
            print(_LINES[kind].format(*fields))


def _bench_on(board: Board, kind: str, churn_seconds: int, move: Callable[[bool], None]) -> None:
    print(f"Timing on the {kind} {board.check_micropython()}", flush=True)
    copy_files(board, with_main=False)
    # A multiplexer drives GP2..GP4, which on a real board may be wired to anything.
    settings = {"CHURN_SECONDS": churn_seconds, "WITH_MUX": kind == "emulated"}
    move(True)
    results = measure(board, ["floats.py", "timing.py"], MOVING=True, **settings)
    results += measure(board, ["reads.py"])  # each afresh, since a whole pad needs the room
    results += measure(board, ["load.py"], MOVING=True, **settings)
    move(False)
    for script in ("load.py", "timing.py"):
        results += measure(board, [script], MOVING=False, **settings)
    show(results)
    _show_memory(board)


def bench(port: str | None, churn_seconds: int) -> None:
    if port:
        board = Board(port)
        board.open().close()

        def ask(is_moving: bool) -> None:
            print("Keep the stick circling." if is_moving else "Now let go.", flush=True)

        with reset_afterwards(board):
            _bench_on(
                board, "emulated or remote" if board.is_remote else "attached", churn_seconds, ask
            )
        return
    with EmulatedPico(choose_image()) as pico:

        def move(is_moving: bool) -> None:
            level = _circling if is_moving else _resting
            pico.pins = lambda pin, seconds: _pulled(level(pin, seconds), pico.mcu.gpio[pin])

        for pin in (*range(6, 18), 22):  # no button is pressed
            pico.mcu.gpio[pin].set_input_value(True)
        _bench_on(Board(pico.port), "emulated", churn_seconds, move)


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    seconds = options.between(int, 0, 600)
    parser.add_argument(
        "--seconds",
        type=seconds,
        default=10,
        help="how long to sample while the program allocates memory (default: 10)",
    )


def run(args: argparse.Namespace) -> None:
    bench(args.port, args.seconds)
