"""`steadystick bench`: speed and memory, on an emulated or a real board."""

import argparse
import json
import math
import random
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
_SCRIPTS = ("floats.py", "timing.py", "load.py")
_LINES = {
    "import": "{}: {} ms, and {} bytes of RAM",
    "share": "{} at 1 kHz: {:.1f}% of the processor",
    "churn": "{}, {:g} s while the heap churns: worst sample {} us, longest gap {} us, "
    "{} late, {} missed",
}


def _circling(pin: int, seconds: float) -> float:
    """A noisy stick, circling off centre, so that `Stick.update` takes its longest path."""
    return 46000 + 4000 * math.sin(20 * seconds + pin * math.pi / 2) + random.gauss(0, 80)


def measure(board: Board, churn_seconds: int, with_mux: bool = False) -> list[list[Any]]:
    output = board.mpremote(
        *("exec", f"CHURN_SECONDS = {churn_seconds}; WITH_MUX = {with_mux}"),
        *(part for name in _SCRIPTS for part in ("run", str(ON_BOARD / name))),
    )
    return [json.loads(line) for line in output.splitlines() if line.startswith("[")]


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


def _bench_on(board: Board, kind: str, churn_seconds: int) -> None:
    print(f"Timing on the {kind} {board.check_micropython()}", flush=True)
    copy_files(board, with_main=False)
    # A multiplexer drives GP2..GP4, which on a real board may be wired to anything.
    show(measure(board, churn_seconds, with_mux=kind == "emulated"))


def bench(port: str | None, churn_seconds: int) -> None:
    if port:
        board = Board(port)
        board.open().close()
        with reset_afterwards(board):
            _bench_on(board, "emulated or remote" if "://" in port else "attached", churn_seconds)
        return
    with EmulatedPico(choose_image()) as pico:
        pico.pins = _circling
        _bench_on(Board(pico.port), "emulated", churn_seconds)


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    seconds = options.between(int, 0, 600)
    parser.add_argument("--seconds", type=seconds, default=10, help="of heap churn (default: 10)")


def run(args: argparse.Namespace) -> None:
    bench(args.port, args.seconds)
