"""Putting the library on a board: compiled for it where we can, and as one archive."""

import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import steadystick

from .board import ON_BOARD, Board

LIBRARY = Path(steadystick.__file__).parent

_FORMAT_6_3 = 6 | 3 << 8  # what our mpy-cross writes; a board's architecture is above it
# Every Arm core here runs armv6m code. RISC-V boards compile for themselves: our mpy-cross gives
# their functions a garbage stack size, and the later ones that do not make 15% more Arm code.
_ARM_ARCHITECTURES = range(4, 9)
_WINDOW_BITS = 12  # the board needs a buffer of this size


def main_program() -> Path:
    packaged = ON_BOARD / "main.py"  # only a wheel has it here
    return packaged if packaged.exists() else LIBRARY.parent / "main.py"


def _compiled(sources: dict[str, Path]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.mpy"
        files = {}
        for name, source in sources.items():
            options = ["-march=armv6m", "-s", name, "-o", str(output), str(source)]
            subprocess.run([sys.executable, "-m", "mpy_cross", *options], capture_output=True)
            files[name.removesuffix("py") + "mpy"] = output.read_bytes()
            output.unlink()
        return files


def library_files(mpy_format: int) -> dict[str, bytes]:
    """Return each file by its path under /lib. `mpy_format` is the board's own `_mpy`."""
    sources = {
        path.relative_to(LIBRARY.parent).as_posix(): path for path in sorted(LIBRARY.rglob("*.py"))
    }
    why_not = "we cannot compile for this board"
    if mpy_format >> 10 & 0xF in _ARM_ARCHITECTURES and mpy_format & 0x3FF == _FORMAT_6_3:
        try:
            return _compiled(sources)
        except OSError:
            why_not = "mpy-cross does not run on this computer"
    print(f"Installing source, which is slower to import: {why_not}.")
    return {name: path.read_bytes() for name, path in sources.items()}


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
