"""Putting the library on a board: compiled if it has an Arm core, and as one archive."""

import hashlib
import tempfile
import zlib
from pathlib import Path

from ..console import UserError
from .board import ON_BOARD, Board
from .build import LIBRARY, folded

# A board's `_mpy` has the .mpy version in its low ten bits, and its architecture in the next four.
_FORMAT_6_3 = 6 | 3 << 8  # the version of our compiled files
# Every Arm core here runs armv6m code. RISC-V boards compile for themselves: our mpy-cross gives
# their functions a garbage stack size. Later versions mend that, but make 15% more Arm code.
_ARM_ARCHITECTURES = range(4, 9)
_WINDOW_BITS = 12  # the board needs a buffer of this size
RELEASED = Path(__file__).with_name("released.txt")  # a line of fingerprints for each release


def _shipped(name: str) -> Path:
    packaged = ON_BOARD / name  # only a wheel has it here
    return packaged if packaged.exists() else LIBRARY.parent / name


def main_program() -> Path:
    return _shipped("main.py")


def library_files(mpy_format: int) -> dict[str, bytes]:
    """Return each file by its path under /lib. `mpy_format` is the board's own `_mpy`."""
    architecture, version = mpy_format >> 10 & 0xF, mpy_format & 0x3FF
    if architecture in _ARM_ARCHITECTURES and version == _FORMAT_6_3:
        folder = _shipped("compiled")
        paths = sorted(folder.rglob("*.mpy"))
        if not paths:
            raise UserError(f"{folder} has no compiled files: run `make compile`")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    print("Installing source, which is slower to import: our compiled files do not suit it.")
    # Not joined, since a board needs far more memory to compile one large file.
    source = folded(bundles={}, passing={})
    return {f"steadystick/{path}": text.encode() for path, text in source.items()}


def archive(files: dict[str, bytes]) -> bytes:
    """Pack files for on_board/install.py. mpremote copies one file far sooner than fifty."""
    packer = zlib.compressobj(9, wbits=_WINDOW_BITS)
    parts = [f"{name} {len(data)}\n".encode() + data for name, data in files.items()]
    return packer.compress(b"".join(parts) + b"end\n") + packer.flush()


def fingerprints(files: dict[str, bytes]) -> list[str]:
    """Hash each file's name and bytes, without the carriage returns that git adds on Windows."""
    texts = (name.encode() + data.replace(b"\r", b"") for name, data in files.items())
    return [hashlib.sha256(text).hexdigest()[:12] for text in texts]


def copy_files(board: Board, *, with_main: bool) -> None:
    """Copy the archive to the board, and have on_board/install.py unpack it there."""
    files = library_files(board.identity.mpy_format)
    files["steadystick/.flashed"] = " ".join(fingerprints(files)).encode()
    if with_main:
        files["main.py"] = main_program().read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".steadystick-pack").write_bytes(archive(files))
        board.mpremote("cp", ".steadystick-pack", ":/", cwd=Path(folder))
    known = " ".join(RELEASED.read_text().split() + fingerprints(files))
    board.run("install.py", {"KNOWN": known}, on_line=print)
