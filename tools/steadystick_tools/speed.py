"""`steadystick bench`: speed and memory, on an emulated or a real board."""

import json
import math
import random
from typing import Any

from .board import ON_BOARD, Board, reset_afterwards
from .console import markdown_table
from .emulator import EmulatedPico, choose_image
from .flash import copy_files

_BASELINES = {
    "SlidingAverage": "float average",
    "Spring(20).update": "float spring",
    "Stick": "float stick",
}


def _circling(pin: int, seconds: float) -> float:
    """A noisy stick, circling off centre, so that `Stick.update` takes its longest path."""
    return 46000 + 4000 * math.sin(20 * seconds + pin * math.pi / 2) + random.gauss(0, 80)


def measure(board: Board, churn_seconds: int) -> list[list[Any]]:
    output = board.mpremote(
        *("exec", f"CHURN_SECONDS = {churn_seconds}"),
        *("run", str(ON_BOARD / "floats.py")),
        *("run", str(ON_BOARD / "timing.py")),
    )
    return [json.loads(line) for line in output.splitlines() if line.startswith("[")]


def _show(results: list[list[Any]], churn_seconds: int) -> None:
    calls = {fields[0]: fields[1:] for kind, *fields in results if kind == "call"}
    rows = []
    for name, (mean_us, worst_us, allocated) in calls.items():
        baseline = next((base for start, base in _BASELINES.items() if name.startswith(start)), "")
        ratio = f"{calls[baseline][0] / mean_us:.1f}x" if baseline else ""
        rows.append((name, f"{mean_us:.1f}", worst_us, f"{allocated:.0f}", ratio))
    header = ("call", "mean us", "worst us", "bytes a call", "against float")
    print(markdown_table(header, rows))
    for kind, *fields in results:
        if kind == "import":
            print("import steadystick: {} ms, and {} bytes of RAM".format(*fields))
        elif kind == "churn":
            print(
                f"{churn_seconds} s at 1 kHz while the heap churns: "
                "worst sample {} us, longest gap {} us, {} late, {} missed".format(*fields)
            )


def _bench_on(board: Board, kind: str, churn_seconds: int) -> None:
    print(f"Timing on the {kind} {board.check_micropython()}", flush=True)
    copy_files(board, with_main=False)
    _show(measure(board, churn_seconds), churn_seconds)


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
