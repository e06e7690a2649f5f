"""Checks that need no wiring. They run on STEADYSTICK_PORT, or else on an emulated Pico."""

import os
import re
from itertools import islice
from pathlib import Path

import pytest

from rig import ROOT, cpython_output
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.install import copy_files

pytestmark = pytest.mark.slow
SCRIPTS = Path(__file__).with_name("on_board")


@pytest.fixture(scope="module")
def attached():
    board = Board(os.environ["STEADYSTICK_PORT"])
    copy_files(board, with_main=False)
    return board


@pytest.fixture
def board(request):
    if os.environ.get("STEADYSTICK_PORT"):
        return request.getfixturevalue("attached")
    return Board(request.getfixturevalue("emulated").port)


def run(board, script):
    return board.mpremote("run", str(SCRIPTS / script)).splitlines()


def test_outputs_are_bit_identical_and_nothing_allocates(board):
    assert run(board, "vectors.py") == cpython_output(SCRIPTS / "vectors.py")


def test_floats_keep_to_their_formulas_in_single_precision(board):
    errors = dict(line.split() for line in run(board, "single_precision.py"))
    print(errors)
    last_digit = 2**-7  # of a float near 101325
    assert len(errors) == 5 and all(abs(float(each)) <= last_digit for each in errors.values())


def test_angles_clicks_waiting_and_misspellings(board):
    assert run(board, "members.py") == [
        "None 0.0 False 0",
        "270 1.0 True True",
        "<Stick: x at 0, y at -32767, pressed>",
        *(f"{kind} has no attribute sped" for kind in ("Stick", "Cursor", "Spring")),
        "9 9 True",
    ]


def test_the_readmes_first_program_keeps_printing(board):
    readme = (ROOT / "README.md").read_text("utf-8")
    Path("first.py").write_text(re.search("```python\n(.*?)```", readme, re.S)[1], "utf-8")
    board.mpremote("run", "--no-follow", "first.py")
    with board.open() as link:
        lines = (line for line in lines_from(link, 60) if not line.startswith("steadystick:"))
        printed = list(islice(lines, 1, 6))  # the first may be cut
        link.write(b"\x03")
    assert len(printed) == 5 and all(re.fullmatch(r"-?\d+ -?\d+ \d+", line) for line in printed)
