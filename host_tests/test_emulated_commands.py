"""Layer 3: a user's first hour on one emulated Pico. The tests run in order, as a story."""

import math
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from rig import FULL
from steadystick_tools import capture, monitor
from steadystick_tools.board import Board, lines_from
from steadystick_tools.emulator import EmulatedPico
from steadystick_tools.flash import POSITION

REST = {26: 34000, 27: 31000}
USERS_MAIN = "print('my own program')\n"


@pytest.fixture(scope="module")
def pico(image):
    with EmulatedPico(image) as emulated:
        hold(emulated)
        yield emulated


def hold(pico, x=REST[26], y=REST[27]):
    pico.pins = lambda pin, seconds: x if pin == 26 else y


def printed_at(pico, x, y):
    board = Board(pico.port)
    hold(pico, x, y)
    with board.open() as link:
        matches = filter(None, map(POSITION.fullmatch, lines_from(link, board.patience_s)))
        return tuple(map(int, next(islice(matches, 2, None)).groups()))


def test_flash_from_bootsel_keeps_the_users_main_and_runs(command, pico, image):
    Path("main.py").write_text(USERS_MAIN)
    Board(pico.port).mpremote("cp", "main.py", ":")
    Path("INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\n")  # a folder stands in for the drive
    output = command("flash", "--port", pico.port, "--drive", ".", "--uf2", image)
    assert Path("micropython.uf2").read_bytes() == image.read_bytes()
    assert "main.py.bak1" in output
    assert output.endswith("It runs, and prints x: 0 y: 0\n")


def test_positions_follow_the_pins(pico):
    half_way = FULL * (50 - 5) / (100 - 5 - 3)
    assert printed_at(pico, 65535, REST[27]) == (FULL, 0)
    assert printed_at(pico, REST[26], 300) == (0, -FULL)
    assert printed_at(pico, REST[26] / 2, REST[27]) == pytest.approx((-half_way, 0), abs=20)
    assert printed_at(pico, 0, 65535) == pytest.approx((-FULL / 2**0.5, FULL / 2**0.5), abs=1)
    assert printed_at(pico, *REST.values()) == (0, 0)


def test_ctrl_c_gives_the_repl_back(pico):
    with Board(pico.port).open() as link:
        link.write(b"\x03")
        lines = lines_from(link, 60)
        assert any(line.startswith('Type "help()"') for line in lines)
        link.write(b"6 * 7\r")
        assert "42" in islice(lines, 2)


def test_calibrate_names_a_wiring_fault(command, pico):
    hold(pico, x=65535)
    assert "x (GP26) rests at 65535" in command("calibrate", "--port", pico.port, fails=True)
    assert printed_at(pico, *REST.values())  # and main.py is running again


def test_calibrate_guides_and_saves(pico):
    def roll(pin, seconds):
        return REST[pin] + 20000 * max(-1, min(1.5 * math.sin(12 * seconds + pin), 1))

    arguments = ["-m", "steadystick_tools", "calibrate", "--port", pico.port, "--seconds", "1"]
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as run:
        assert "leave it alone" in next(run.stdout)
        assert "roll it" in next(run.stdout)
        pico.pins = roll
        assert "Saved for pins 26,27" in next(run.stdout)
    assert run.returncode == 0
    assert printed_at(pico, REST[26] + 20000, REST[27]) == (FULL, 0)


def test_flashing_again_keeps_the_calibration_and_adds_nothing(command, pico):
    assert command("flash", "--port", pico.port).endswith(f"x: {FULL} y: 0\n")
    board = Board(pico.port)
    names = [line.split()[-1] for line in board.mpremote("ls", ":").splitlines()[1:]]
    assert sorted(names) == ["lib/", "main.py", "main.py.bak1", "steadystick.json"]
    assert board.mpremote("cat", ":main.py.bak1") == USERS_MAIN.strip()
    assert "__pycache__" not in board.mpremote("ls", ":lib/steadystick")


def test_monitors_stream_follows_the_pins_and_then_main_runs_again(pico):
    hold(pico, 65535, 0)
    with capture.capture(Board(pico.port), (27, 26)) as samples:
        point = next(islice(monitor.smooth_live(samples, "adaptive"), 250, None))
    assert point == pytest.approx((0.25, 0, 65535, 0, 65535), abs=0.001)
    assert printed_at(pico, *REST.values()) == (0, 0)
