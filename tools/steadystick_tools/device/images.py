"""MicroPython's UF2 images: getting the pinned official one, and telling what a file is."""

import re
import struct
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

import platformdirs

from ..console import UserError
from .board import OLDEST_MICROPYTHON

SITE = "https://micropython.org/resources/firmware"
RELEASE = "20251209-v1.27.0"
BOARD_CHIPS = {"pico": "RP2040", "pico_w": "RP2040", "pico2": "RP2350", "pico2_w": "RP2350"}

_BLOCK = struct.Struct("<8I476xI")
_HEADER_BYTES = 32
_MAGIC = (0x0A324655, 0x9E5D5157, 0x0AB16F30)
_FAMILIES = {0xE48BFF56: "RP2040", 0xE48BFF59: "RP2350", 0xE48BFF5A: "RP2350", 0xE48BFF5B: "RP2350"}
_BOOT_SCRIPT = re.compile(rb"_boot(_fat)?\.py\0")
# The record that picotool shows as a block device: its type, "MP", a name, an address and a size.
_DISK_RECORD = re.compile(rb"\x07\0MP...\x10...\x10(....)", re.DOTALL)
_OLD_PREFIX = re.compile(r"^_?u(?=(os|re|io|ssl|sys|....+)$)")  # as in ujson, but not usb
_LARGEST_BYTES = 40_000_000  # twice 16 MB of flash, and a little


@dataclass(frozen=True)
class _Contents:
    chip: str
    program: bytes
    places: list[range]  # where in the file each piece of the program is


def _unpack(name: str, data: bytes) -> _Contents:
    if not data or len(data) % _BLOCK.size:
        raise UserError(f"{name} is not a whole UF2 file: download it again")
    chips = set()
    places = []
    expected = 0
    for start in range(0, len(data), _BLOCK.size):
        first, second, _, _, size, _, count, family, last = _BLOCK.unpack_from(data, start)
        if (first, second, last) != _MAGIC:
            raise UserError(f"{name} is not a UF2 file: get one from micropython.org")
        if family in _FAMILIES:  # an RP2350 image starts with a block of no family's
            chips.add(_FAMILIES[family])
            places.append(range(start + _HEADER_BYTES, start + _BLOCK.size)[:size])
            expected = count
    if len(places) < expected:
        raise UserError(f"{name} is cut short: download it again")
    program = b"".join(data[place.start : place.stop] for place in places)
    return _Contents(" and ".join(sorted(chips)) or "another chip", program, places)


def check(path: Path, chip: str, machine: str = "") -> None:
    """Refuse anything but a recent enough MicroPython for `chip`, and for any `machine` given."""
    if path.stat().st_size > _LARGEST_BYTES:
        raise UserError(f"{path} is too large for a UF2 image: get one from micropython.org")
    contents = _unpack(str(path), path.read_bytes())
    if chip not in contents.chip:
        raise UserError(f"{path} is for {contents.chip}, but the board is {chip}: use its image")
    if b"MicroPython" not in contents.program:
        raise UserError(f"{path} is not MicroPython: get an image from micropython.org")
    if machine.encode() not in contents.program:
        raise UserError(f"{path} is not for a {machine}, so it could erase the board's files")
    version = re.search(rb"MicroPython v(\d+)\.(\d+)", contents.program)
    if version and (int(version[1]), int(version[2])) < OLDEST_MICROPYTHON:
        oldest = "{}.{}".format(*OLDEST_MICROPYTHON)
        raise UserError(f"{path} is {version[0].decode()}: use {oldest} or newer")


def _program(path: Path) -> bytes:
    return _unpack(str(path), path.read_bytes()).program


def disk_bytes(path: Path) -> int | None:
    """Return the size of the disk that it keeps at the end of the flash memory, if it says."""
    record = _DISK_RECORD.search(_program(path))
    return int.from_bytes(record[1], "little") if record else None


def lacks(path: Path, modules: list[str]) -> list[str]:
    """Return the modules that it has no sign of."""
    program = _program(path)
    return [name for name in modules if _OLD_PREFIX.sub("", name).encode() not in program]


def is_for_a_pico_w(path: Path) -> bool:
    return b"Raspberry Pi Pico W with RP2040" in _program(path)


def formats_over_circuitpython(path: Path) -> bool:
    """MicroPython formats its disk as it first starts. Only a plain Pico's lies below theirs."""
    program = _program(path)
    return bool(_BOOT_SCRIPT.search(program)) and b"Raspberry Pi Pico with RP2040" not in program


def without_disk(path: Path) -> bytes:
    """Return an image that neither mounts nor formats a disk, so that it is safe to look with.

    The firmware finds its boot script by name. With each mention spelt differently, it finds none.
    """
    data = bytearray(path.read_bytes())
    contents = _unpack(str(path), bytes(data))
    offsets = [offset for place in contents.places for offset in place]
    for number, mention in enumerate(_BOOT_SCRIPT.finditer(contents.program)):
        data[offsets[mention.start()]] = ord("A") + number
    return bytes(data)


def cached(board: str) -> Path:
    return platformdirs.user_cache_path("steadystick") / f"RPI_{board.upper()}-{RELEASE}.uf2"


def download(board: str, otherwise: str) -> Path:
    """Return the pinned image for `board`. `otherwise` tells the user how to give their own."""
    path = cached(board)
    if not path.exists():
        url = f"{SITE}/{path.name}"
        print(f"Downloading {url}")
        try:
            with urllib.request.urlopen(url, timeout=30) as response:
                data = response.read(_LARGEST_BYTES)
        except (OSError, HTTPException) as error:
            raise UserError(f"cannot download {url} ({error}): {otherwise}") from None
        _unpack(url, data)  # never cache an error page
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_bytes(data)
        draft.replace(path)
    return path
