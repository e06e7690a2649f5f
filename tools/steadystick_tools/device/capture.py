"""Raw readings from a board, at 1 kHz."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ..console import UserError
from ..options import Source
from .board import Board, lines_from

RATE_HZ = 1000
PERIOD_US = 1_000_000 // RATE_HZ
_TICKS_WRAP = 1 << 30
_is_data = re.compile("[0-9a-f]{256}").fullmatch


class Sample(NamedTuple):
    time_us: int  # from the first sample
    x: int
    y: int


class BoardLostError(UserError):
    pass


def decode(lines: Iterable[str]) -> Iterator[Sample]:
    """Turn the lines of on_board/stream.py into samples."""
    last_ticks, elapsed = None, 0
    try:
        for line in lines:
            if "Error" in line:
                raise BoardLostError(f"the board stopped with {line}")
            if _is_data(line):
                for ticks, x, y in struct.iter_unpack(">IHH", bytes.fromhex(line)):
                    elapsed += 0 if last_ticks is None else (ticks - last_ticks) % _TICKS_WRAP
                    last_ticks = ticks
                    yield Sample(elapsed, x, y)
    except OSError:
        raise BoardLostError("the board went quiet, or was unplugged") from None


@contextmanager
def capture(board: Board, pins: tuple[Source, ...]) -> Iterator[Iterator[Sample]]:
    """Stream samples. Afterwards the board goes back to its own program."""
    board.check_micropython()
    board.run("stream.py", {"PINS": pins}, follow=False)
    with board.open() as link:
        try:
            link.write(b"G")
            yield decode(lines_from(link, board.patience_s / 4))
        finally:
            with suppress(OSError):
                link.write(b"\x03")  # Ctrl-C, which also discards whatever follows it too soon
                for line in lines_from(link, 1):
                    if "KeyboardInterrupt" in line:
                        break
            with suppress(OSError):
                link.write(b"\r\x02\x04")  # leave the raw REPL, and restart main.py
                link.flush()
