"""The library is a small guest: its RAM and its start, on an emulated Pico, by each way to install.

The emulator's clock counts cycles, so a time here does not depend on this computer.
"""

import json
import re
from pathlib import Path

import pytest

from rig import FULL, ROOT, under_a_pull
from steadystick_tools.commands.bench import footprint
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.emulator import EmulatedPico

STICK = "from steadystick import Stick; stick = Stick(26, 27); stick.x"
MENU = (
    "from steadystick import Dpad, Stick; pad = Dpad(Stick(26, 27, button=22)); list(pad.pushes())"
)
W_FREE_KB, NEWER_W_FREE_KB = 200.912, 188  # with MicroPython 1.26, and with 1.29
TOO_TIGHT = pytest.mark.xfail(strict=True, reason="the menu needs about 60 kB free to start")


def hold(pico, x=32768, y=32768):
    def level(pin, _seconds):
        return under_a_pull(x if pin == 26 else y, pico.mcu.gpio[pin])

    pico.pins = level
    pico.mcu.gpio[22].set_input_value(True)


@pytest.fixture(scope="module")
def copied(image):
    """Thonny's "Upload to /lib" copies the folder, file by file, over the raw REPL."""
    folder = ROOT / "firmware" / "compiled" / "steadystick"
    with EmulatedPico(image) as pico:
        Board(pico.port).mpremote("mkdir", "lib", "+", "cp", "-r", str(folder), ":lib/")
        return bytes(pico.mcu.flash)


@pytest.fixture(params=["flashed", "copied"])
def installed(request, image):
    pico = EmulatedPico(image)
    pico.mcu.flash[:] = request.getfixturevalue(request.param)
    with pico:
        hold(pico)
        yield pico


def test_a_stick_keeps_42_kb(installed):
    assert footprint(Board(installed.port), STICK)[1] <= 42_000


def test_a_stick_is_read_within_400_ms(installed):
    assert footprint(Board(installed.port), STICK)[0] <= 400


def test_a_calibrated_menu_with_a_gate_and_a_button_keeps_55_kb(installed):
    travel, board = [900, 32768, 64000], Board(installed.port)
    entry = {"x": travel, "y": travel, "noise": 90, "gate": [1050] * 32, "snapback": [12, 60]}
    Path("steadystick.json").write_text(json.dumps({"version": 1, "pins": {"26,27": entry}}))
    board.mpremote("cp", "steadystick.json", ":")
    assert 50_000 < footprint(board, MENU)[1] <= 55_000


def test_a_stick_starts_with_52_kb_free(installed):
    assert footprint(Board(installed.port), STICK, free_kb=52)


@pytest.mark.parametrize(
    ("width", "free_kb", "program_kb"),
    [
        pytest.param(240, W_FREE_KB, 20, id="w"),
        pytest.param(240, NEWER_W_FREE_KB, 20, id="newer w", marks=TOO_TIGHT),
        pytest.param(240, NEWER_W_FREE_KB, 12, id="newer w, smaller program"),
        pytest.param(320, 0, 20, id="pico"),
    ],
)
def test_a_menu_runs_beside_a_colour_screen_and_a_program(emulated, width, free_kb, program_kb):
    hold(emulated)
    screen = f"screen = bytearray(2 * 240 * {width})"
    program = f"own = bytearray({1000 * program_kb}); {screen}; {MENU}; list(pad.pushes())"
    assert footprint(Board(emulated.port), program, free_kb)


def test_the_readmes_first_program_follows_the_pins(installed):
    readme = (ROOT / "README.md").read_text("utf-8")
    Path("first.py").write_text(re.search("```python\n(.*?)```", readme, re.S)[1], "utf-8")
    board = Board(installed.port)
    board.mpremote("run", "--no-follow", "first.py")
    with board.open() as link:
        lines = lines_from(link, 60)

        def printed():
            link.reset_input_buffer()
            return [next(lines) for _ in range(4)][-1]

        assert printed() == "0 0 0"
        hold(installed, x=65000)
        assert printed() == f"{FULL} 0 0"
        hold(installed, y=500)
        installed.mcu.gpio[22].set_input_value(False)
        assert printed() == f"0 {-FULL} 1"
