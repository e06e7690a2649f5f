"""What was written against a release, or saved by one, still works."""

import csv
import inspect
import json
import shutil
from pathlib import Path

import pytest

import steadystick
from releases.observe import observe
from rig import ROOT
from steadystick_tools.recordings import read_recording

FIRST = Path(__file__).with_name("0.1.0")  # commit 63a2f4d
SECOND = Path(__file__).with_name("0.2.0")  # commit fc1f1a3
THIRD = Path(__file__).with_name("0.3.0")  # commit 9f7cf8f
FOURTH = Path(__file__).with_name("0.4.0")  # commit 54189cd
CONTROLS = ("Stick", "Axis", "Knob")
OPTIONS = {*inspect.signature(steadystick.Stick).parameters, "invert", "centered"} - {"x", "y"}
UNDOCUMENTED = {"power_on"}


@pytest.fixture(scope="module")
def now():
    return observe(ROOT)


@pytest.fixture(params=[FIRST, SECOND, THIRD, FOURTH], ids=lambda folder: folder.name)
def then(request):
    return json.loads((request.param / "observed.json").read_text())


@pytest.mark.parametrize("section", ["filters", "sticks", "axes"])
def test_outputs_are_bit_identical(then, now, section):
    assert now[section] == then[section]


def without_new_defaults(arguments):
    changed = ("rate_hz", "snapback", "track_center")  # as CHANGELOG.md tells
    changed += ("steps", "oversample")  # whose None stands for the same 128 or 4
    if arguments[1:] and arguments[1][0] == "steps":  # a Knob's own were pinned as an Axis's
        changed += ("centered", "deadzone", "margin")
    arguments = [  # a Stick's button may now be given by place too
        [name, "KEYWORD_ONLY" if name == "button" else kind, each] for name, kind, each in arguments
    ]
    return [[name, kind, "changed" if name in changed else each] for name, kind, each in arguments]


def test_each_name_keeps_its_arguments_and_members(then, now):
    for name, old in then["names"].items():
        new = now["names"][name]
        # 0.3.0 listed a Stick's options on an Axis, and the reverse, though using one was an error.
        foreign = OPTIONS - {each[0] for each in old["takes"]} if name in CONTROLS else set()
        if name == "Dpad":  # its options are members of each instance, as test_dpad.py shows
            foreign = {each[0] for each in old["takes"]}
        assert set(old["has"]) - foreign - UNDOCUMENTED <= set(new["has"]), name
        new["takes"], old["takes"] = (without_new_defaults(each["takes"]) for each in (new, old))
        assert all(each in new["takes"] for each in old["takes"]), name
        by_place = [each for each in old["takes"] if each[1] != "KEYWORD_ONLY"]
        assert new["takes"][: len(by_place)] == by_place, name
        added = [each for each in new["takes"] if each not in old["takes"]]
        assert all(kind == "KEYWORD_ONLY" and default for _, kind, default in added), name


@pytest.mark.parametrize("section", ["flags", "make"])
def test_flags_and_make_targets_remain(then, now, section):
    for name, words in then[section].items():
        if (section, name) != ("flags", "quality"):  # now only `make quality`: see CHANGELOG.md
            assert set(words) <= set(now[section][name])


def test_the_first_releases_calibrations_open_whole(pico):
    shutil.copy(FIRST / "steadystick.json", ".")
    saved = steadystick.Calibration((7000, 33000, 60700), (4100, 31900, 61800), 40)
    assert steadystick.Stick(26, 27).calibration == saved
    assert steadystick.Axis(28).calibration.x == (400, 32800, 65200)


def test_the_second_releases_calibrations_open_whole(pico):
    entries = json.loads(Path(shutil.copy(SECOND / "steadystick.json", ".")).read_text())["pins"]
    assert {"gate", "snapback"} < set(entries["26,27"])
    controls = {
        "26,27": steadystick.Stick(26, 27),
        "26:3": steadystick.Knob(steadystick.Mux(26, (2, 3, 4))[3]),
        "pedal": steadystick.Axis(28, centered=False, name="pedal"),
    }
    for key, entry in entries.items():
        for field, saved in entry.items():
            opened = getattr(controls[key].calibration, field)
            assert opened == (tuple(saved) if isinstance(saved, list) else saved)


def test_the_third_releases_marks_and_high_rest_open_whole_and_are_used(pico):
    entries = json.loads(Path(shutil.copy(THIRD / "steadystick.json", ".")).read_text())["pins"]
    assert (
        json.loads(json.dumps(steadystick.Stick(26, 27).calibration.fields())) == entries["26,27"]
    )
    pedal = entries["28"]
    assert {"marks", "rests_high"} < set(pedal)
    low, _, high = pedal["x"]
    for pico.adc[28], percent in zip(
        (high, *pedal["marks"][::-1], low), range(0, 101, 25), strict=True
    ):
        axis = steadystick.Axis(28, centered=False, deadzone=0, margin=0)
        assert json.loads(json.dumps(axis.calibration.fields())) == pedal
        assert 100 * axis.value / steadystick.FULL == pytest.approx(percent, abs=0.5)


def test_the_fourth_releases_calibrations_open_whole(pico):
    entries = json.loads(Path(shutil.copy(FOURTH / "steadystick.json", ".")).read_text())["pins"]
    for key, control in (("26,27", steadystick.Stick(26, 27)), ("28", steadystick.Knob(28))):
        assert json.loads(json.dumps(control.calibration.fields())) == entries[key]


def test_the_first_releases_recording_opens_whole():
    with open(FIRST / "recording.csv") as file:
        rows = list(csv.DictReader(file))
    recording = read_recording(FIRST / "recording.csv")
    assert recording.seconds * 1e6 == pytest.approx([int(row["time_us"]) for row in rows])
    for axis in "xy":
        assert recording.axes[axis].tolist() == [int(row[axis]) for row in rows]
