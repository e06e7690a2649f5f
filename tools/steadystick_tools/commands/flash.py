"""`steadystick flash`: install, reset, and check that it runs."""

import argparse
import re
import time
from pathlib import Path

from .. import options
from ..console import UserError
from ..device import bootsel, images
from ..device.board import Board, attached_ports, lines_from, reset_afterwards
from ..device.install import copy_files

POSITION = re.compile(r"x: (-?\d+) y: (-?\d+)")


def first_position(board: Board) -> str:
    """Listen to a board that has just been reset, until main.py prints a position."""
    deadline = time.monotonic() + board.patience_s
    last = "nothing"
    with board.open(wait_s=15) as link:
        try:
            for line in lines_from(link, board.patience_s):
                if POSITION.fullmatch(line):
                    return line
                if line.startswith("steadystick:"):
                    print(line)
                if line.startswith("MicroPython v") or time.monotonic() > deadline:
                    break  # the REPL's banner: main.py has ended
                last = repr(line)
        except OSError:
            pass
    raise UserError(
        f"installed, but main.py printed {last} and no position: "
        "run `mpremote repl` and press Ctrl-D to see why"
    )


def flash(
    port: str | None = None,
    *,
    library_only: bool = False,
    uf2: Path | None = None,
    model: str | None = None,
    drive: Path | None = None,
) -> None:
    if not drive and (uf2 or model or not port):
        drive = bootsel.find_drive()
    if drive:
        known = attached_ports()
        bootsel.install_micropython(drive, uf2, model)
        port = port or bootsel.wait_for_new_port(known)
        Board(port).open(wait_s=15).close()
    elif uf2 or model:
        raise UserError(
            "no board is in BOOTSEL: hold the button as you plug it in, or name it with --drive"
        )

    board = Board(port)
    print(
        f"Installing on {board.port} ({board.check_micropython(any_port=library_only)})", flush=True
    )
    copy_files(board, with_main=not library_only)
    if library_only:
        with reset_afterwards(board):
            board.mpremote("exec", "import steadystick")
        print("The library is installed, and imports.")
    else:
        board.reset()
        print(f"It runs, and prints {first_position(board)}")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    add = parser.add_argument
    add("--library-only", action="store_true", help="leave main.py alone")
    add("--uf2", type=Path, help="for BOOTSEL: the MicroPython image (default: download one)")
    add("--board", choices=images.BOARD_CHIPS, help="for BOOTSEL: which image to download")
    add("--drive", type=Path, help="for BOOTSEL: the board's drive, if it is not found")


def run(args: argparse.Namespace) -> None:
    flash(
        args.port, library_only=args.library_only, uf2=args.uf2, model=args.board, drive=args.drive
    )
