"""The gamepad on an emulated Pico, with the real usb-device-hid."""

import math
import os
from pathlib import Path

import pytest

from firmware.hosts import decode, in_sdl
from rig import FULL, ROOT
from steadystick.hid import layout
from steadystick_tools.device.board import Board

SIE_CTRL, PULLUP_EN = 0x4C, 1 << 16
HID_ENDPOINT = 3  # after the console's two


@pytest.fixture
def usb_packages():
    if not os.environ.get("STEADYSTICK_MICROPYTHON_LIB"):
        pytest.skip("set STEADYSTICK_MICROPYTHON_LIB to a clone of micropython-lib")
    folder = Path(os.environ["STEADYSTICK_MICROPYTHON_LIB"]) / "micropython" / "usb"
    return [str(folder / name / "usb") for name in ("usb-device", "usb-device-hid")]


def listen_as_a_host(board):
    """Enumerate again whenever the board rejoins the bus. Return a list that gets its reports."""
    usb, reports, was_joined = board.mcu.usb_ctrl, [], [True]
    write, hear = usb.write_uint32, usb.on_endpoint_write

    def write_and_follow(offset, value):
        write(offset, value)
        if offset == SIE_CTRL:
            if value & PULLUP_EN and not was_joined[0]:
                usb.on_reset()
                usb.reset_device()
            was_joined[0] = bool(value & PULLUP_EN)

    def hear_reports(endpoint, data):
        if endpoint == HID_ENDPOINT:
            reports.append(bytes(data))
        hear(endpoint, data)

    usb.write_uint32, usb.on_endpoint_write = write_and_follow, hear_reports
    return reports


def test_a_whole_pad_reports_and_lets_go_and_allocates_nothing(usb_packages, emulated):
    board = Board(emulated.port)
    for package in usb_packages:
        board.mpremote("cp", "-r", package, ":lib/")
    for pin in range(6, 21):
        emulated.mcu.gpio[pin].set_input_value(pin not in (9, 17))  # right, and Start
    emulated.pins = lambda _, seconds: 52000 + 5000 * math.sin(30 * seconds)
    reports = listen_as_a_host(emulated)
    output = board.mpremote("run", str(ROOT / "host_tests/boards/on_board/gamepad.py"))
    print(output)

    values = [(usage, True) for usage in layout.STICK_USAGES]
    values += [(usage, False) for usage in layout.TRIGGER_USAGES]
    descriptor = layout.descriptor(values, True, 15)
    held, last = (decode(descriptor, report) for report in reports[-2:])
    assert len(reports) > 100 and held["hat"] == 2 and FULL / 3 < -held["ry"] < FULL
    assert in_sdl(descriptor, reports[-2])[2] == {"start"}
    assert not any(last.values())
