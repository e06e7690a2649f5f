"""Putting MicroPython on a board, by way of BOOTSEL."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ..console import UserError
from . import board, images

_BOARD_IDS = {"RPI-RP2": "RP2040", "RP2350": "RP2350"}
# A plain image leaves a W's files as they are, but a W's image overwrites a plain board's.
_PLAIN_MODELS = {"RP2040": "pico", "RP2350": "pico2"}
_RESTART_S = 30
VOLUMES = Path("/Volumes")


def chip_at(drive: Path) -> str | None:
    """Return the chip of the board whose BOOTSEL drive this is, or None if it is no such drive."""
    with suppress(OSError):
        info = (drive / "INFO_UF2.TXT").read_text(errors="replace")
        for board_id, chip in _BOARD_IDS.items():
            if f"Board-ID: {board_id}" in info:
                return chip
    return None


def find_drive() -> Path | None:
    mounts = {Path(partition.mountpoint) for partition in psutil.disk_partitions()}
    mounts.update(VOLUMES.glob("*"))  # on macOS 13 its device has no path, so psutil skips it
    drives = sorted(mount for mount in mounts if chip_at(mount))
    if len(drives) > 1:
        names = ", ".join(map(str, drives))
        raise UserError(f"several boards are in BOOTSEL ({names}): choose one with --drive")
    return drives[0] if drives else None


def _choose_image(chip: str, uf2: Path | None, model: str | None) -> Path:
    if model and images.BOARD_CHIPS[model] != chip:
        raise UserError(f"a {model} has an {images.BOARD_CHIPS[model]}, but this board is {chip}")
    if uf2:
        return uf2
    return images.download(model or _PLAIN_MODELS[chip], "give an image with --uf2")


def _write(drive: Path, image: bytes) -> None:
    try:
        with open(drive / "micropython.uf2", "wb") as target:
            target.write(image)
            target.flush()
            os.fsync(target.fileno())
    except OSError as error:
        time.sleep(1)
        # A board restarts on its last block, which can fail the write. Then its drive is gone.
        if chip_at(drive):
            raise UserError(f"cannot write to {drive} ({error.strerror}): replug it") from None


def wait_for_new_port(known: list[str]) -> str:
    deadline = time.monotonic() + _RESTART_S
    while time.monotonic() < deadline:
        for port in board.attached_ports():
            if port not in known:
                return port
        time.sleep(0.2)
    raise UserError("the board did not restart as MicroPython: replug it, and flash again")


def _start(drive: Path, image: bytes, port: str | None) -> board.Board:
    """Write the image, and return the board once it has restarted."""
    known = board.attached_ports()
    _write(drive, image)
    restarted = board.Board(port or wait_for_new_port(known))
    restarted.open(wait_s=15).close()
    return restarted


def stop_for_circuitpython(running: board.Board) -> None:
    """Raise UserError if the board's flash memory holds CircuitPython's files."""
    if running.run("circuitpython.py").endswith("1"):
        raise UserError(
            "this board has CircuitPython's files, and nothing is lost: replug it with BOOTSEL "
            "held, and then put CircuitPython back to copy them, or flash with "
            "--erase-circuitpython"
        )


def install(
    drive: Path, uf2: Path | None, model: str | None, port: str | None, may_erase: bool
) -> board.Board:
    """Give an image to a board that is in BOOTSEL, and return it running."""
    chip = chip_at(drive)
    if not chip:
        raise UserError(f"{drive} is not a Pico in BOOTSEL: hold the button as you plug it in")
    image = _choose_image(chip, uf2, model)
    images.check(image, chip)
    if may_erase or not images.formats_over_circuitpython(image):
        print(f"Putting {image.name} on the {chip} at {drive}")
        return _start(drive, image.read_bytes(), port)
    # This image would format over those files as it starts, so first run a copy that cannot.
    print("Looking for CircuitPython's files first.")
    diskless = _start(drive, images.without_disk(image), port)
    stop_for_circuitpython(diskless)
    try:
        return replace(diskless, image, drive)
    except UserError as error:  # such as a drive that must be mounted by hand each time
        raise UserError(f"{error}, from BOOTSEL and with --erase-circuitpython") from None


def image_for(running: board.Board, uf2: Path | None, model: str | None) -> Path:
    image = _choose_image(running.identity.chip, uf2, model)
    # Builds spell a Pico's name in several ways, and its disk tells the models apart.
    machine = "" if running.identity.model else running.identity.machine
    images.check(image, running.identity.chip, machine)
    return image


def choose_upgrade(running: board.Board, uf2: Path | None) -> Path:
    """Return an image that will find the board's files, and say which modules it lacks."""
    image = image_for(running, uf2, running.identity.model)
    *listed, last = running.run("build.py").splitlines()
    _, is_littlefs, size = last.split()
    new_size = images.disk_bytes(image)
    if is_littlefs != "1" or int(size) != new_size:
        now = f"a disk of {int(size) // 1024} kB" if is_littlefs == "1" else "a FAT disk"
        then = f"one of {new_size // 1024} kB" if new_size else "one that it does not describe"
        raise UserError(
            f"this board's build has {now}, and {image.name} has {then}, so your files would be "
            "lost. Nothing has changed: copy your files, and flash it again with BOOTSEL held, or "
            "give a newer image of the same build with --uf2"
        )
    names = (name for line in listed if not line.startswith("Plus ") for name in line.split())
    if lost := images.lacks(image, sorted({name.partition("/")[0] for name in names})):
        print(
            f"This board has another build than {image.name}, which lacks these of its modules: "
            f"{', '.join(lost)}."
        )
    return image


def replace(running: board.Board, image: Path, drive: Path | None) -> board.Board:
    """Send a running board to BOOTSEL, and give it an image that has been checked."""
    if not drive and (other := find_drive()):
        raise UserError(f"another board is in BOOTSEL, at {other}: unplug it, and flash again")
    running.mpremote("bootloader")
    deadline = time.monotonic() + _RESTART_S
    while not ((found := drive or find_drive()) and chip_at(found)):
        if time.monotonic() > deadline:
            raise UserError(
                "the board is in BOOTSEL, but its drive did not appear: mount it, and flash again"
            )
        time.sleep(0.2)
    return install(found, image, None, running.port if running.is_remote else None, may_erase=True)
