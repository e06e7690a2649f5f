"""Putting MicroPython on a board that is held in BOOTSEL."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from . import board, images
from .console import UserError

_BOARD_IDS = {"RPI-RP2": "RP2040", "RP2350": "RP2350"}
_RESTART_S = 30


def chip_at(drive: Path) -> str | None:
    with suppress(OSError):
        info = (drive / "INFO_UF2.TXT").read_text(errors="replace")
        for board_id, chip in _BOARD_IDS.items():
            if f"Board-ID: {board_id}" in info:
                return chip
    return None


def find_drive() -> Path | None:
    mounts = {Path(partition.mountpoint) for partition in psutil.disk_partitions()}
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
    if not model:
        model = "pico" if chip == "RP2040" else "pico2"
        print(f"BOOTSEL does not show a radio. For a W with its Wi-Fi, add --board {model}_w.")
    return images.download(model, "give an image with --uf2")


def install_micropython(drive: Path, uf2: Path | None, model: str | None) -> None:
    chip = chip_at(drive)
    if not chip:
        raise UserError(f"{drive} is not a Pico in BOOTSEL: hold the button as you plug it in")
    image = _choose_image(chip, uf2, model)
    images.check(image, chip)
    print(f"Putting {image.name} on the {chip} at {drive}")
    try:
        with open(drive / "micropython.uf2", "wb") as target:
            target.write(image.read_bytes())
            target.flush()
            os.fsync(target.fileno())
    except OSError as error:
        time.sleep(1)
        if chip_at(drive):  # a board that has its last block leaves without a goodbye
            raise UserError(f"cannot write to {drive} ({error.strerror}): replug it") from None


def wait_for_new_port(known: list[str]) -> str:
    deadline = time.monotonic() + _RESTART_S
    while time.monotonic() < deadline:
        for port in board.attached_ports():
            if port not in known:
                return port
        time.sleep(0.2)
    raise UserError("the board did not restart as MicroPython: replug it, and flash again")
