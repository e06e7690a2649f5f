"""The guided routine, and the file that it saves."""

import builtins
import itertools
import json
import math
import os
from pathlib import Path

import pytest

from rig import FULL, settled
from steadystick import Axis, Calibration, Stick, calibrate, storage

FILE = Path("steadystick.json")
OLD = Calibration((100, 30000, 60000), (200, 31000, 61000), 20)
NEW = Calibration((900, 35000, 64000), (800, 36000, 63000), 45)
KNOB = Calibration((500, 32000, 65000))

# Format 1 as it was released. Every later version must open this.
FORMAT_1 = """{"version": 1, "pins": {
  "26,27": {"x": [100, 30000, 60000], "y": [200, 31000, 61000], "noise": 20},
  "28": {"x": [500, 32000, 65000]}
}}
"""


def follow_the_prompts(board, travels, noise=0):
    """Rest until told to roll, then go round and round."""
    for pin, (_, center, _) in travels.items():
        board.adcs[pin].level, board.adcs[pin].noise = center, noise

    def roll():
        for phase, (pin, (low, center, high)) in enumerate(travels.items()):
            wave = max(-1, min(1.2 * math.sin(board.now_us / 2e5 + phase), 1))
            board.adcs[pin].level = center + wave * (high - center if wave > 0 else center - low)

    def say(prompt):
        board.on_sleep = roll if "roll" in prompt else lambda: None

    return say


@pytest.mark.parametrize("noise", [0, 60])
@pytest.mark.parametrize(
    "travel", [(0, 32768, 65535), (30000, 31500, 34000), (2000, 6000, 64000), (9000, 49650, 65535)]
)
def test_any_plausible_stick_then_rests_at_zero_and_reaches_both_ends(board, travel, noise):
    found = calibrate(26, 27, say=follow_the_prompts(board, {26: travel, 27: OLD.y}, noise))
    assert found.x == pytest.approx(travel, abs=2 * noise)
    board.adcs[27].level = OLD.y[1]
    stick = Stick(26, 27)
    assert stick.calibration == found
    for board.adcs[26].level, expected in zip(travel, (-FULL, 0, FULL), strict=True):
        assert settled(stick) == {(expected, 0)}


def test_a_trigger_that_rests_at_one_end_can_be_calibrated(board):
    calibrate(28, centered=False, say=follow_the_prompts(board, {28: (12000, 12000, 41000)}))
    for board.adcs[28].level, expected in ((12000, 0), (41000, FULL)):
        assert Axis(28, centered=False).value == expected


def test_a_spike_is_not_taken_for_an_end(board):
    say = follow_the_prompts(board, {26: OLD.x})
    read = board.adcs[26].read_u16
    board.adcs[26].read_u16 = lambda: max(read(), 0 if board.adcs[26].reads % 97 else 65535)
    assert calibrate(26, oversample=1, say=say).x == OLD.x


def test_a_stick_moved_only_one_way_is_refused(board):
    with pytest.raises(ValueError, match=r"y \(GP27\) went only one way"):
        calibrate(26, 27, say=follow_the_prompts(board, {26: OLD.x, 27: (31000, 31000, 61000)}))
    assert not FILE.exists()


@pytest.mark.parametrize("travel", [(5, 5, 9), (9, 5, 1), (0, 5, 65536), (1, 2), (0.0, 1, 2), None])
def test_an_impossible_travel_is_refused(travel):
    with pytest.raises(ValueError, match="x must be integers"):
        Calibration(travel)


def test_format_1_opens_and_is_what_is_written():
    FILE.write_text(FORMAT_1)
    assert (storage.load("26,27"), storage.load("28"), storage.load("27,26")) == (OLD, KNOB, None)
    FILE.unlink()
    storage.save("28", KNOB)
    storage.save("26,27", OLD)
    assert FILE.read_text() == FORMAT_1


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("before", [None, FORMAT_1, FORMAT_1[:40]], ids=["none", "good", "damaged"])
def test_a_power_cut_at_any_write_leaves_the_old_file_or_the_new(monkeypatch, before):
    real_open, real_replace = open, os.replace

    def spend():
        if next(operations) == cut_at:
            raise PowerCut

    class Flash:
        def __init__(self, path):
            spend()
            self.file = real_open(path, "wb", buffering=0)

        def __enter__(self):
            return self

        def write(self, data):
            for byte in data:
                spend()
                self.file.write(bytes([byte]))

        def __exit__(self, *_):
            self.file.close()
            spend()

    def replace(source, target):
        spend()
        real_replace(source, target)
        spend()

    outcomes = set()
    for cut_at in itertools.count():  # noqa: B007
        operations = itertools.count()
        for path in Path().iterdir():
            path.unlink()
        if before:
            FILE.write_text(before)
        with monkeypatch.context() as patch:
            patch.setattr(
                builtins,
                "open",
                lambda path, mode: Flash(path) if "w" in mode else real_open(path, mode),
            )
            patch.setattr(os, "replace", replace)
            try:
                storage.save("26,27", NEW)
                break
            except PowerCut:
                pass
        is_old = (FILE.read_text() if FILE.exists() else None) == before
        assert is_old or storage.load("26,27") == NEW
        outcomes.add(is_old)
        storage.save("26,27", NEW)  # the next try is none the worse
        assert storage.load("28") == (KNOB if before == FORMAT_1 else None)
    assert outcomes == {True, False}


DAMAGED = [
    b"",
    b"\xff\xfe\x00",
    b"[]",
    b"7",
    b'{"version": 1}',
    b'{"version": "1", "pins": {}}',
    FORMAT_1[:60].encode(),
    FORMAT_1.replace("30000", "70000").encode(),
    FORMAT_1.replace('"y"', '"z"').encode(),
    FORMAT_1.replace("[200, 31000, 61000]", "null").encode(),
    b'{"version": 1, "pins": {"26,27": 5}}',
]


@pytest.mark.parametrize("contents", DAMAGED)
def test_a_damaged_file_is_reported_and_kept_and_the_stick_works(board, capsys, contents):
    FILE.write_bytes(contents)
    stick = Stick(26, 27)
    assert "damaged" in capsys.readouterr().out
    board.adcs[26].level = 65535
    assert settled(stick) == {(FULL, 0)}
    assert FILE.read_bytes() == contents
    storage.save("26,27", NEW)
    assert storage.load("26,27") == NEW
    assert Path("steadystick.json.damaged1").read_bytes() == contents


def test_one_damaged_entry_costs_no_other(board):
    FILE.write_text(FORMAT_1.replace("30000", "70000"))
    assert storage.load("28") == KNOB
    storage.save("27", KNOB)
    assert json.loads(FILE.read_text())["pins"]["26,27"]["x"] == [100, 70000, 60000]


def test_a_newer_file_is_reported_and_never_overwritten(board):
    FILE.write_text(newer := '{"version": 2, "sticks": []}')
    assert "newer steadystick" in Stick(26, 27).warnings[0]
    with pytest.raises(ValueError, match="newer steadystick"):
        calibrate(26, say=follow_the_prompts(board, {26: OLD.x}))
    assert FILE.read_text() == newer


def test_a_given_calibration_wins_over_a_saved_one(board):
    storage.save("26,27", OLD)
    assert Stick(26, 27, calibration=NEW).calibration == NEW
