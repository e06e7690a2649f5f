"""What was written against a release, or saved by one, still works."""

import csv
import importlib
import json
import shutil
from pathlib import Path

import pytest

import steadystick
from releases.observe import observe
from rig import ROOT
from steadystick_tools.recordings import read_recording

RELEASE = Path(__file__).with_name("0.1.0")  # commit 63a2f4d
THEN = json.loads((RELEASE / "observed.json").read_text())


@pytest.fixture(scope="module")
def now():
    return observe(ROOT)


@pytest.mark.parametrize("section", ["filters", "sticks", "axes"])
def test_outputs_are_bit_identical(now, section):
    assert now[section] == THEN[section]


@pytest.mark.parametrize("name", THEN["names"])
def test_a_name_keeps_its_path_arguments_and_members(now, name):
    then, found = THEN["names"][name], now["names"][name]
    assert getattr(importlib.import_module(then["in"]), name) is getattr(steadystick, name)
    assert set(then["has"]) <= set(found["has"])
    assert [each for each in found["takes"] if each in then["takes"]] == then["takes"]
    added = [each for each in found["takes"] if each not in then["takes"]]
    assert all(kind == "KEYWORD_ONLY" and default for _, kind, default in added)


@pytest.mark.parametrize(
    "path",
    [
        "steadystick.storage:load",
        "steadystick.rest:Rest",
        "steadystick.channel:Channel",
        "steadystick.filter:Filter",
        "steadystick_tools.board:Board",
        "steadystick_tools.emulator:EmulatedPico",
        "steadystick_tools.flash:flash",
        "steadystick_tools.speed:bench",
        "steadystick_tools.analysis:find_stillness",
    ],
)
def test_moved_modules_answer_at_their_old_paths(path):
    module, name = path.split(":")
    assert getattr(importlib.import_module(module), name).__name__ == name


def test_full_keeps_its_path():
    assert importlib.import_module("steadystick.shaping").FULL == steadystick.FULL == 32767


@pytest.mark.parametrize("section", ["flags", "make"])
def test_flags_and_make_targets_remain(now, section):
    for name, words in THEN[section].items():
        assert set(words) <= set(now[section][name])


def test_its_calibration_file_opens_whole(pico):
    shutil.copy(RELEASE / "steadystick.json", ".")
    saved = steadystick.Calibration((7000, 33000, 60700), (4100, 31900, 61800), 40)
    assert steadystick.Stick(26, 27).calibration == saved
    assert steadystick.Axis(28).calibration.x == (400, 32800, 65200)


def test_its_recording_opens_whole():
    with open(RELEASE / "recording.csv") as file:
        rows = list(csv.DictReader(file))
    recording = read_recording(RELEASE / "recording.csv")
    assert recording.seconds * 1e6 == pytest.approx([int(row["time_us"]) for row in rows])
    for axis in "xy":
        assert recording.axes[axis].tolist() == [int(row[axis]) for row in rows]
