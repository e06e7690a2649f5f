"""Putting the library on a board: compiled if it has an Arm core, and as one archive."""

import shutil
import tempfile
import zlib
from pathlib import Path

from ..console import UserError
from .board import ON_BOARD, Board
from .build import LIBRARY, folded

_FORMAT_6_3 = 6 | 3 << 8  # of the compiled files; a board's architecture is above it
# Every Arm core here runs armv6m code. RISC-V boards compile for themselves: our mpy-cross gives
# their functions a garbage stack size, and the later ones that do not make 15% more Arm code.
_ARM_ARCHITECTURES = range(4, 9)
_WINDOW_BITS = 12  # the board needs a buffer of this size


def _shipped(name: str) -> Path:
    packaged = ON_BOARD / name  # only a wheel has it here
    return packaged if packaged.exists() else LIBRARY.parent / name


def main_program() -> Path:
    return _shipped("main.py")


def library_files(mpy_format: int) -> dict[str, bytes]:
    """Return each file by its path under /lib. `mpy_format` is the board's own `_mpy`."""
    if mpy_format >> 10 & 0xF in _ARM_ARCHITECTURES and mpy_format & 0x3FF == _FORMAT_6_3:
        folder = _shipped("compiled")
        paths = sorted(folder.rglob("*.mpy"))
        if not paths:
            raise UserError(f"{folder} has no compiled files: run `make compile`")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    print("Installing source, which is slower to import: our compiled files do not suit it.")
    # Not joined, since a board needs far more memory to compile one large file.
    return {f"steadystick/{path}": text.encode() for path, text in folded(bundles={}).items()}


def archive(files: dict[str, bytes]) -> bytes:
    """Pack files for on_board/install.py. mpremote copies one file far sooner than fifty."""
    packer = zlib.compressobj(9, wbits=_WINDOW_BITS)
    parts = [f"{name} {len(data)}\n".encode() + data for name, data in files.items()]
    return packer.compress(b"".join(parts) + b"end\n") + packer.flush()


def copy_files(board: Board, *, with_main: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        staging = Path(folder)
        (staging / "steadystick.pack").write_bytes(
            archive(library_files(board.identity.mpy_format))
        )
        if with_main:
            shutil.copy(main_program(), staging / ".steadystick-main")
        board.mpremote("cp", *sorted(path.name for path in staging.iterdir()), ":/", cwd=staging)
    board.run("install.py", on_line=print)
    if with_main:
        board.run("replace_main.py", on_line=print)
