"""`steadystick flash`: install, reset, and check that it runs."""

import argparse
import re
import sys
import time
from pathlib import Path

from .. import options
from ..console import UserError
from ..device import bootsel, images
from ..device.board import Board, lines_from, reset_afterwards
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


def _agrees_to_upgrade(board: Board) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    version = "{}.{}".format(*board.identity.version)
    try:
        answer = input(f"MicroPython {version} is too old. Upgrade it, keeping your files? [y/N] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")


def _needs_w_image(board: Board, image_was_guessed: bool, may_erase: bool) -> bool:
    """Tell whether a board that runs the plain image has a W's files, or no files and a radio."""
    signs = board.run("radio.py").split()[-3:]
    has_plain_files, has_w_files, has_radio = (sign == "1" for sign in signs)
    if not has_plain_files:
        if not may_erase:
            bootsel.stop_for_circuitpython(board)
        return has_w_files or (has_radio and image_was_guessed)
    # A Pico W's image overwrites the plain files, so there those must be the newer ones.
    if has_w_files and has_radio and image_was_guessed and board.identity.model == "pico2":
        raise UserError(
            "this Pico 2 W has files from both the plain image and the W's, and nothing is lost: "
            "replug it with BOOTSEL held, and choose with --board pico2 or --board pico2_w"
        )
    return False


def _with_micropython(
    port: str | None,
    uf2: Path | None,
    model: str | None,
    drive: Path | None,
    upgrade: bool,
    may_erase: bool,
) -> Board:
    """Install or upgrade MicroPython if that is needed, and return the running board."""
    may_search = not port or ((uf2 or model) and not upgrade)
    found = drive or (bootsel.find_drive() if may_search else None)
    if found:
        board = bootsel.install(found, uf2, model, port, may_erase)
    elif model or (uf2 and not upgrade):
        raise UserError(
            "no board is in BOOTSEL: hold the button as you plug it in, or name it with --drive"
        )
    else:
        board = Board(port)
        runs = board.identity
        can_upgrade = runs.is_too_old and runs.platform == "rp2" and (uf2 or runs.model)
        if can_upgrade and (upgrade or _agrees_to_upgrade(board)):
            board = bootsel.reinstall(board, uf2, runs.model, None)

    runs = board.identity
    is_plain = runs.model in ("pico", "pico2") and runs.platform == "rp2" and not runs.is_too_old
    image_was_guessed = bool(found) and not (uf2 or model)
    if is_plain and _needs_w_image(board, image_was_guessed, may_erase):
        if uf2:
            raise UserError(
                f"this board has a W's files, which {uf2} cannot see: nothing is lost, so replug "
                "it with BOOTSEL held, and flash the image for a W"
            )
        print("It is a W, so it gets that image instead.")
        board = bootsel.reinstall(board, None, f"{runs.model}_w", drive)
    return board


def flash(
    port: str | None = None,
    *,
    library_only: bool = False,
    uf2: Path | None = None,
    model: str | None = None,
    drive: Path | None = None,
    upgrade: bool = False,
    may_erase: bool = False,
) -> None:
    board = _with_micropython(port, uf2, model, drive, upgrade, may_erase)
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
    add("--upgrade", action="store_true", help="replace too old a MicroPython without asking")
    add("--erase-circuitpython", action="store_true", help="write over CircuitPython's files")
    add("--uf2", type=Path, help="for BOOTSEL: the MicroPython image (default: download one)")
    add(
        "--board",
        choices=images.BOARD_CHIPS,
        help="for BOOTSEL: the board's kind (default: find out)",
    )
    add("--drive", type=Path, help="for BOOTSEL: the board's drive, if it is not found")


def run(args: argparse.Namespace) -> None:
    flash(
        args.port,
        library_only=args.library_only,
        uf2=args.uf2,
        model=args.board,
        drive=args.drive,
        upgrade=args.upgrade,
        may_erase=args.erase_circuitpython,
    )
