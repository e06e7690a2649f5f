"""`steadystick flash`: install, reset, and check that it runs."""

import re
import shutil
import tempfile
import time
from pathlib import Path

import steadystick

from . import bootsel
from .board import ON_BOARD, Board, attached_ports, lines_from, reset_afterwards
from .console import UserError

LIBRARY = Path(steadystick.__file__).parent
POSITION = re.compile(r"x: (-?\d+) y: (-?\d+)")


def main_program() -> Path:
    packaged = ON_BOARD / "main.py"  # only a wheel has it here
    return packaged if packaged.exists() else LIBRARY.parent / "main.py"


def copy_files(board: Board, *, with_main: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        staging = Path(folder)
        target = staging / "lib" / "steadystick"
        target.mkdir(parents=True)
        for source in LIBRARY.glob("*.py"):
            shutil.copy(source, target)
        commands = ["cp", "-r", "lib", ":"]
        if with_main:
            shutil.copy(main_program(), staging / "main.py.new")
            commands += ["+", "cp", "main.py.new", ":"]
        board.mpremote(*commands, cwd=staging)
    if with_main:
        board.run("replace_main.py", on_line=print)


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
    print(f"Installing on {board.port} ({board.check_micropython()})", flush=True)
    copy_files(board, with_main=not library_only)
    if library_only:
        with reset_afterwards(board):
            board.mpremote("exec", "import steadystick")
        print("The library is installed, and imports.")
    else:
        board.reset()
        print(f"It runs, and prints {first_position(board)}")
