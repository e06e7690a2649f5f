"""`steadystick flash`: install, reset, and check that it runs."""

import argparse
import re
import sys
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


def _agrees_to_upgrade() -> bool:
    try:
        answer = input("Upgrade it, keeping your files? [y/N] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")


def _needs_w_image(board: Board, image_was_guessed: bool, may_erase: bool) -> bool:
    """Tell whether a board that runs the plain image should have the W's image instead.

    It should if the plain image sees no files, and either a W's files are there or we guessed
    the image and the board has a radio. Raise UserError if the user has to choose.
    """
    signs = board.run("radio.py").split()[-3:]
    has_plain_files, has_w_files, has_radio = (sign == "1" for sign in signs)
    if not has_plain_files:
        if not may_erase:
            bootsel.stop_for_circuitpython(board)
        return has_w_files or (has_radio and image_was_guessed)
    # It may have both sets of files. On a Pico W the plain ones must be the newer, since the W's
    # image would have overwritten them. On a Pico 2 W there is no telling.
    if has_w_files and has_radio and image_was_guessed and board.identity.model == "pico2":
        raise UserError(
            "this Pico 2 W has files from both the plain image and the W's, and nothing is lost: "
            "replug it with BOOTSEL held, and choose with --board pico2 or --board pico2_w"
        )
    if has_radio and image_was_guessed:
        print(
            "This board seems to be a W, but its files are where the plain image keeps them, so it "
            "has no radio. To use the radio, copy your files to your computer, replug "
            f"it in BOOTSEL, flash with --board {board.identity.model}_w, and copy them back."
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
    if upgrade:
        has_running_board = bool(port or attached_ports())
        may_search = not has_running_board
    else:
        # A port names a running board, unless --uf2 or --board shows that it is in BOOTSEL now.
        may_search = bool(not port or uf2 or model)
    bootsel_drive = drive or (bootsel.find_drive() if may_search else None)
    if bootsel_drive:
        board = bootsel.install(bootsel_drive, uf2, model, port, may_erase)
    elif model or (uf2 and not upgrade):
        raise UserError(
            "no board is in BOOTSEL: hold the button as you plug it in, or name it with --drive"
        )
    else:
        board = Board(port)
        identity = board.identity
        can_upgrade = identity.is_too_old and identity.platform == "rp2" and (uf2 or identity.model)
        if can_upgrade and (upgrade or (sys.stdin and sys.stdin.isatty())):
            print("MicroPython {}.{} is too old.".format(*identity.version))
            image = bootsel.choose_upgrade(board, uf2)
            if upgrade or _agrees_to_upgrade():
                board = bootsel.replace(board, image, None)

    # BOOTSEL does not say whether a board is a W, so ask the board now that it is running.
    identity = board.identity
    is_plain = (
        identity.model in ("pico", "pico2")
        and identity.platform == "rp2"
        and not identity.is_too_old
    )
    image_was_guessed = bool(bootsel_drive) and not (uf2 or model)
    if is_plain and _needs_w_image(board, image_was_guessed, may_erase):
        if uf2:
            raise UserError(
                f"this board has a W's files, which {uf2} cannot see: nothing is lost, so replug "
                "it with BOOTSEL held, and flash the image for a W"
            )
        print("It is a W, so it gets that image instead.")
        board = bootsel.replace(board, bootsel.image_for(board, None, f"{identity.model}_w"), drive)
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
