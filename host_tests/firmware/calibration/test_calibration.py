"""The guided routine, and the file that it saves."""

import builtins
import itertools
import json
import math
import os
import time
from functools import partial
from pathlib import Path

import pytest

from rig import FULL, Source, settled
from steadystick import Axis, Calibration, Stick, calibrate
from steadystick.calibration import storage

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


def follow_the_prompts(pico, travels, noise=0, spike_every=0, radians_a_second=5, stop_s=99):
    """Rest until told to roll, then go round and round."""
    prompts = []

    def level(seconds, phase, source, travel):
        low, center, high = travel
        rolling_s = seconds - prompts[1] if len(prompts) == 2 else 0
        wave = 1.2 * math.sin(radians_a_second * rolling_s + phase) * min(10 * rolling_s, 1)
        wave = max(-1, min(wave, 1)) if rolling_s < stop_s else 0
        source.level = center + wave * (high - center if wave > 0 else center - low)
        reading = source.read_u16()
        return 65535 if spike_every and not source.reads % spike_every else reading

    for phase, (pin, travel) in enumerate(travels.items()):
        source = Source(noise=noise, seed=pin)
        pico.adc[pin] = partial(level, phase=1.5 * phase, source=source, travel=travel)
    return lambda prompt: prompts.append(pico.seconds) if len(prompts) < 2 else None


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 60])
@pytest.mark.parametrize(
    "travel", [(0, 32768, 65535), (30000, 31500, 34000), (2000, 6000, 64000), (9000, 49650, 65535)]
)
def test_any_plausible_stick_then_rests_at_zero_and_reaches_both_ends(pico, travel, noise):
    found = calibrate(26, 27, say=follow_the_prompts(pico, {26: travel, 27: OLD.y}, noise))
    assert found.x == pytest.approx(travel, abs=2 * noise)
    pico.adc[27] = OLD.y[1]
    stick = Stick(26, 27)
    assert stick.calibration == found
    for pico.adc[26], expected in zip(travel, (-FULL, 0, FULL), strict=True):
        assert settled(stick) == {(expected, 0)}


def test_a_trigger_that_rests_at_one_end_can_be_calibrated(pico):
    calibrate(28, centered=False, say=follow_the_prompts(pico, {28: (12000, 12000, 41000)}))
    for pico.adc[28], expected in ((12000, 0), (41000, FULL)):
        assert Axis(28, centered=False).value == expected


def test_a_spike_is_not_taken_for_an_end(pico):
    say = follow_the_prompts(pico, {26: OLD.x}, spike_every=97)
    assert calibrate(26, oversample=1, say=say).x == OLD.x


def test_a_stick_moved_only_one_way_is_refused(pico):
    with pytest.raises(ValueError, match=r"y \(GP27\) went only one way"):
        calibrate(
            26, 27, say=follow_the_prompts(pico, {26: OLD.x, 27: (31000, 31000, 61000)}, stop_s=7)
        )
    assert not FILE.exists()


@pytest.mark.parametrize("travel", [(5, 5, 9), (9, 5, 1), (0, 5, 65536), (1, 2), (0.0, 1, 2), None])
def test_an_impossible_travel_is_refused(travel):
    with pytest.raises(ValueError, match="x must be integers"):
        Calibration(travel)


def test_format_1_opens_and_is_what_is_written():
    FILE.write_text(FORMAT_1)
    assert (storage.load("26,27"), storage.load("28"), storage.load("27,40")) == (OLD, KNOB, None)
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
def test_a_damaged_file_is_reported_and_kept_and_the_stick_works(pico, capsys, contents):
    FILE.write_bytes(contents)
    stick = Stick(26, 27)
    assert "damaged" in capsys.readouterr().out
    pico.adc[26] = 65535
    assert settled(stick) == {(FULL, 0)}
    assert FILE.read_bytes() == contents
    storage.save("26,27", NEW)
    assert storage.load("26,27") == NEW
    assert Path("steadystick.json.damaged1").read_bytes() == contents


def test_one_damaged_entry_costs_no_other(pico):
    FILE.write_text(FORMAT_1.replace("30000", "70000"))
    assert storage.load("28") == KNOB
    storage.save("27", KNOB)
    assert json.loads(FILE.read_text())["pins"]["26,27"]["x"] == [100, 70000, 60000]


def test_a_newer_file_is_reported_and_never_overwritten(pico):
    FILE.write_text(newer := '{"version": 2, "sticks": []}')
    assert "newer steadystick" in Stick(26, 27).warnings[0]
    with pytest.raises(ValueError, match="newer steadystick"):
        calibrate(26, say=follow_the_prompts(pico, {26: OLD.x}))
    assert FILE.read_text() == newer


def test_a_given_calibration_wins_over_a_saved_one(pico):
    storage.save("26,27", OLD)
    assert Stick(26, 27, calibration=NEW).calibration == NEW


def test_a_file_that_cannot_be_read_is_reported_and_the_stick_works(pico):
    FILE.mkdir()
    stick = Stick(26, 27)
    assert "cannot be read" in stick.warnings[0]
    assert stick.position == (0, 0)


def test_a_full_disk_is_named_and_tidied_up_and_the_result_is_shown(pico, monkeypatch):
    FILE.write_text(FORMAT_1)
    said, follow, real_open = [], follow_the_prompts(pico, {26: NEW.x}), open

    def full(path, mode):
        if "w" not in mode:
            return real_open(path, mode)
        real_open(path, mode).close()
        raise OSError(28, "")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk is full"):
        patch.setattr(builtins, "open", full)
        calibrate(26, say=lambda text: follow(text) or said.append(text))
    assert (os.listdir(), FILE.read_text()) == ([FILE.name], FORMAT_1)
    assert str(NEW.x) in said[-1]


def test_a_save_keeps_fields_that_it_does_not_know():
    saved = json.loads(FORMAT_1) | {"owner": "Zoë"}
    saved["pins"]["26,27"] |= {"wear": [1, 2], "snapback": [9, 70]}
    FILE.write_text(json.dumps(saved))
    storage.save("26,27", NEW)
    saved["pins"]["26,27"] = {"x": [*NEW.x], "y": [*NEW.y], "noise": 45, "wear": [1, 2]}
    assert json.loads(FILE.read_text()) == saved


@pytest.mark.parametrize("name", ["left", 'a "b", c\\', "左"])
def test_any_source_is_saved_under_its_name_from_the_program(pico, name):
    x, y = pico.machine.ADC(26), pico.machine.ADC(27)
    stick = Stick(x, y, name=name)
    stick.start()
    found = stick.calibrate(3, follow_the_prompts(pico, {26: OLD.x, 27: OLD.y}))
    assert (found.x, found.y) == (OLD.x, OLD.y)
    assert stick.calibration == found == Stick(x, y, name=name).calibration
    pico.adc[26], pico.adc[27] = OLD.x[2], OLD.y[1]
    pico.advance_ms(10)
    assert stick.position == (FULL, 0)  # and it is sampling again
    assert Stick(26, 27).calibration != found


def test_a_one_axis_calibration_under_a_sticks_name_is_warned_of(pico):
    pico.save(KNOB, "left")
    assert "one axis" in Stick(26, 27, name="left").warnings[0]


@pytest.mark.parametrize("read_ms", [1.2, 8])
def test_a_slow_source_starts_in_bounded_time(pico, read_ms):
    class Slow(Source):
        def read_u16(self):
            time.sleep_us(round(1000 * read_ms))
            return super().read_u16()

    stick = Stick(Slow(35000, 50), Slow(31000, 50, seed=1))
    assert pico.seconds < 0.6
    assert (stick.calibration.x[1], stick.warnings) == (pytest.approx(35000, abs=40), [])


def test_slow_noise_at_start_is_not_taken_for_a_hand(pico):
    pico.adc[26] = lambda seconds: 36000 + 105 * math.sin(2 * math.pi * 7 * seconds)
    stick = Stick(26, 27)
    assert (stick.calibration.x[1], stick.warnings) == (pytest.approx(36000, abs=105), [])


@pytest.mark.parametrize("started", [False, True])
def test_recenter_mends_a_stick_that_was_held_at_power_on(pico, started):
    pico.adc[26] = 45000
    stick = Stick(26, 27)
    if started:
        stick.start()
    pico.adc[26] = lambda seconds: 45000 - 20000 * seconds
    with pytest.raises(ValueError, match=r"x \(GP26\) is moving"):
        stick.recenter()
    pico.adc[26] = 65535
    pico.advance_ms(5)
    with pytest.raises(ValueError, match="at an end"):
        stick.recenter()
    pico.adc[26] = 33000
    pico.advance_ms(5)
    stick.recenter()
    assert stick.calibration.x == (0, 33000, 65535)
    assert settled(stick) == {(0, 0)}


@pytest.mark.parametrize("held", [60200, 5000, 50000])
def test_recenter_refuses_a_stick_that_is_held_far_out(pico, held):
    stick = Stick(26, 27)
    pico.adc[26] = held
    with pytest.raises(ValueError, match=r"x \(GP26\).*let go"):
        stick.recenter()
    assert stick.calibration.x[1] == 32768


@pytest.mark.parametrize(
    ("x_reach", "y_reach", "named"), [(30000, 400, "y"), (900, 900, "x"), (30000, 6000, "y")]
)
def test_a_stick_that_was_hardly_moved_does_not_replace_a_good_calibration(
    pico, x_reach, y_reach, named
):
    pico.save(OLD)
    travels = {
        pin: (31000 - reach, 31000, 31000 + reach) for pin, reach in ((26, x_reach), (27, y_reach))
    }
    with pytest.raises(ValueError, match=rf"^{named} \(GP2.*both ends"):
        calibrate(26, 27, seconds=2, say=follow_the_prompts(pico, travels, stop_s=3))
    assert storage.load("26,27") == OLD


@pytest.mark.parametrize("source", ["ADC(26), ADC(Pin(27))", "ADC(0), 27", "26, 27, name='left'"])
def test_what_is_saved_for_some_pins_is_used_however_they_are_given(pico, source):
    pico.save(OLD)
    assert eval(f"Stick({source})", vars(pico.machine) | {"Stick": Stick}).calibration == OLD


def test_a_stick_with_its_pins_swapped_uses_the_same_calibration_mirrored(pico):
    pico.save(OLD.but(gate=[700 + 20 * place for place in range(32)]))
    straight, swapped = Stick(26, 27), Stick(27, 26)
    for pico.adc[26], pico.adc[27] in ((50000, 36000), (20000, 45000), (28000, 12000)):
        ((x, y),), (found,) = settled(straight), settled(swapped)
        assert found == pytest.approx((y, x), abs=20)


def test_a_pin_keeps_its_travel_in_other_company(pico):
    pico.save(OLD)
    pico.save(KNOB, "28")
    assert Axis(27).calibration.x == OLD.y
    assert Stick(28, 26).calibration.travels() == [KNOB.x, OLD.x]


@pytest.mark.parametrize("invert", [False, True])
def test_a_pedal_whose_reading_falls_rests_at_zero(pico, invert):
    said, follow = [], follow_the_prompts(pico, {28: (12000, 41000, 41000)})
    calibrate(28, centered=False, say=lambda text: follow(text) or said.append(text))
    assert "roll" not in said[1] and "high end" in said[2]
    for pico.adc[28], expected in ((41000, 0), (12000, FULL)):
        assert Axis(28, centered=False, invert=invert).value == expected


@pytest.mark.parametrize("pins", [(26,), (26, 27)])
def test_it_waits_for_a_slow_hand(pico, pins):
    travels = dict(zip(pins, OLD.travels(), strict=False))
    found = calibrate(*pins, say=follow_the_prompts(pico, travels, noise=30, radians_a_second=0.45))
    assert found.travels() == [pytest.approx(each, abs=100) for each in travels.values()]
    assert pico.seconds < 30


@pytest.mark.parametrize("noise", [0, 60])
@pytest.mark.parametrize(("turns_a_second", "rail_at"), [(3, 1), (2, 0.6)])
def test_a_brisk_roll_is_not_taken_for_bursts(pico, turns_a_second, rail_at, noise):
    prompts = []

    def level(seconds, wave, source):
        rolling_s = seconds - prompts[1] if len(prompts) > 1 else 0
        radius = 32767 / rail_at * min(10 * rolling_s, 1)
        source.level = 32768 + radius * wave(2 * math.pi * turns_a_second * rolling_s)
        return source.read_u16()

    for pin, wave in ((26, math.cos), (27, math.sin)):
        pico.adc[pin] = partial(level, wave=wave, source=Source(noise=noise, seed=pin))
    found = calibrate(26, 27, say=lambda _: prompts.append(pico.seconds))
    assert pico.seconds - prompts[1] < 6.1
    assert found.travels() == [pytest.approx((0, 32768, 65535), abs=150)] * 2
    corner = min(1 / rail_at, math.sqrt(2))
    assert found.gate[::4] == pytest.approx([1000, 1000 * corner] * 4, abs=40)


def test_it_says_so_when_it_cannot_save(pico):
    class Own:
        read_u16 = pico.machine.ADC(26).read_u16

    said, follow = [], follow_the_prompts(pico, {26: OLD.x})
    calibrate(Own(), say=lambda text: follow(text) or said.append(text))
    assert "Not saved" in said[-1] and "name=" in said[-1]


@pytest.mark.parametrize("every_ms", [450, 5300])
def test_a_dropout_is_not_taken_for_an_end(pico, every_ms):
    say = follow_the_prompts(pico, {28: (12000, 12000, 55000)})
    sound = pico.adc[28]
    pico.adc[28] = lambda seconds: 0 if 1000 * seconds % every_ms < 10 else sound(seconds)
    assert calibrate(28, centered=False, say=say).x[::2] == (12000, 55000)


def test_a_thumb_on_it_at_first_is_not_saved_as_its_centre(pico):
    say = follow_the_prompts(pico, {26: (4000, 42000, 61000)})
    rolling = pico.adc[26]
    pico.adc[26] = lambda seconds: rolling(seconds) if seconds < 6 else 32768
    with pytest.raises(ValueError, match="at 42000 at first, but came to rest at 32768"):
        calibrate(26, say=say)


def test_a_stick_that_was_hardly_moved_is_refused_with_none_saved_too(pico):
    say = follow_the_prompts(pico, {26: OLD.x, 27: (30100, 31000, 31900)}, stop_s=3)
    with pytest.raises(ValueError, match=r"^y \(GP27\) stayed near"):
        calibrate(26, 27, seconds=2, say=say)
    assert not FILE.exists()
