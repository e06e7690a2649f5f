"""An emulated Pico W. Its radio is a model, and reaches no socket of this computer's."""

import os
import re
from itertools import islice
from pathlib import Path

import pytest

from rig import FULL, ROOT, under_a_pull
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.emulator import EmulatedPico
from steadystick_tools.device.install import copy_files

pytestmark = pytest.mark.slow
IMAGE = os.environ.get("STEADYSTICK_W_UF2") and Path(os.environ["STEADYSTICK_W_UF2"]).resolve()
PROGRAMS = re.findall("```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)


@pytest.fixture(scope="module")
def flashed():
    if not IMAGE:
        pytest.skip("no image of a Pico W: set STEADYSTICK_W_UF2")
    with EmulatedPico(IMAGE) as pico:
        copy_files(Board(pico.port), with_main=False)
        return bytes(pico.mcu.flash)


def hold(pico, x=32768, y=32768):
    pico.pins = lambda pin, _: under_a_pull(x if pin == 26 else y, pico.mcu.gpio[min(pin, 29)])
    pico.mcu.gpio[22].set_input_value(True)


@pytest.fixture
def pico_w(flashed):
    pico = EmulatedPico(IMAGE)
    pico.mcu.flash[:] = flashed
    with pico:
        hold(pico)
        yield pico


@pytest.mark.parametrize(
    ("program", "pushed"),
    [
        (PROGRAMS[0], f"{FULL} 0 0"),
        (PROGRAMS[1], "right"),
        (PROGRAMS[2] + "    print(round(servo.duty_ns(), -3))\n", "2000000"),
    ],
    ids=["first", "menu", "servo"],
)
def test_the_readmes_programs_follow_a_push(pico_w, program, pushed):
    Path("program.py").write_text(program, "utf-8")
    board, began = Board(pico_w.port), []

    def level(pin, seconds):
        began[:] = began or [seconds]
        x = 65000 if pin == 26 and seconds > began[0] + 0.6 else 32768
        return under_a_pull(x, pico_w.mcu.gpio[min(pin, 29)])

    pico_w.pins = level
    board.mpremote("run", "--no-follow", "program.py")
    with board.open() as link:
        assert pushed in islice(lines_from(link, 60), 20_000)


def test_gp29_is_refused_and_no_sample_is_missed_beside_the_radio(pico_w):
    output = Board(pico_w.port).mpremote(
        "run", str(Path(__file__).with_name("on_board") / "radio.py")
    )
    assert output.splitlines() == [*["refused True"] * 3, "sent 2000 (0, 0) 0 None"]
