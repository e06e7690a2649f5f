"""Marks: making a fader or a pedal linear."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import Source, drive, glide


def audio_taper(travel):
    return 65535 * (81**travel - 1) / 80


def hall_pedal(travel):
    """The magnet comes from 2 away to 1."""
    return 30000 + 30000 / (2 - travel) ** 3


def falling_pedal(travel):
    return hall_pedal(1 - travel)


class Hand:
    """It moves to each place that it is told, after a moment's thought, and trembles there."""

    def __init__(self, pico, law, think_s=0.7, move_s=1.0, places=None):
        self.pico, self.law, self.think_s, self.move_s = pico, law, think_s, move_s
        self.start = self.goal = 0.4
        self.told_s, self.places = 0, places
        self.source = Source(noise=80)
        pico.adc[28] = self.read

    def place(self, seconds):
        done = np.clip((seconds - self.told_s - self.think_s) / self.move_s, 0, 1)
        return self.start + (self.goal - self.start) * done

    def read(self, seconds):
        tremor = 0.001 * np.sin(50 * seconds)
        self.source.level = self.law(np.clip(self.place(seconds) + tremor, 0, 1))
        return self.source.read_u16()

    def hear(self, prompt):
        if percent := re.search(r"at (\d+)%", prompt):
            self.start, self.told_s = self.place(self.pico.seconds), self.pico.seconds
            self.goal = self.places.pop(0) if self.places else int(percent[1]) / 100


@pytest.mark.parametrize("law", [audio_taper, hall_pedal, falling_pedal])
@pytest.mark.parametrize(("think_s", "move_s"), [(0.1, 0.2), (2.5, 4)])
def test_five_marks_bring_it_within_6_points(pico, law, think_s, move_s):
    hand = Hand(pico, law, think_s, move_s)
    steadystick.Knob(28).calibrate(say=hand.hear, marks=5)
    source = Source(law(0))
    fader = steadystick.Knob(source, 101, name="28", deadzone=0, margin=0)
    for percent in range(0, 101, 4):
        path = np.r_[glide(source.level, law(percent / 100), 30), [law(percent / 100)] * 30]
        assert drive(fader, [source], path)[-1] == pytest.approx(percent, abs=6)


def test_the_marks_are_saved_and_a_plain_calibration_drops_them(pico):
    found = steadystick.calibrate(28, centered=False, marks=3, say=Hand(pico, audio_taper).hear)
    assert found.marks == pytest.approx([audio_taper(0.5)], abs=60)
    saved = Path("steadystick.json")
    assert json.loads(saved.read_text())["pins"]["28"]["marks"] == list(found.marks)
    pico.save(steadystick.Calibration(found.x), "28")
    assert "marks" not in saved.read_text()


@pytest.mark.parametrize(
    ("places", "message"),
    [([0, 0.5, 0.25, 1], "turned back"), ([0, 0.25, 0.25], "new place for mark 3")],
)
def test_marks_that_make_no_sense_are_refused(pico, places, message):
    with pytest.raises(ValueError, match=message):
        steadystick.calibrate(
            28,
            centered=False,
            marks=5,
            oversample=1,
            say=Hand(pico, audio_taper, places=places).hear,
        )
    assert not Path("steadystick.json").exists()


def test_marks_need_one_uncentred_axis_and_a_sensible_count(pico, command):
    with pytest.raises(ValueError, match="centered=False"):
        steadystick.Stick(26, 27).calibrate(marks=5)
    with pytest.raises(ValueError, match=r"marks .* 3\.\.17, got 2"):
        steadystick.Knob(28).calibrate(marks=2)
    with pytest.raises(ValueError, match="rising integers"):
        steadystick.Calibration((100, 200, 300), marks=(250, 150))
    assert "--pins 28" in command("calibrate", "--marks", 5, fails=True)


@pytest.mark.parametrize("invert", [False, True])
def test_the_steep_part_does_not_flicker_and_both_ends_are_reached(invert):
    marks = [round(audio_taper(part / 4)) for part in (1, 2, 3)]
    calibration = checked.Calibration((200, 32768, 65335), noise=100, marks=marks)
    source = Source(0, noise=200)
    knob = checked.Knob(source, 1000, calibration=calibration, invert=invert)
    values = drive(knob, [source], audio_taper(np.r_[np.linspace(0, 1, 5000), [1] * 300]))
    values = 999 - values if invert else values
    assert (values[0], values[-1]) == (0, 999) and (np.diff(values) >= 0).all()
