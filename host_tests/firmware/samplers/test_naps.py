"""A control that is frozen at rest takes fewer samples, and misses nothing by it."""

import numpy as np
import pytest

from rig import FULL, Source, glide
from steadystick import Axis, Button, Cursor, Knob, Spring, Stick
from steadystick.gamepad import Gamepad


def napping(pico, kind, *pins, level=32768, **options):
    sources = [Source(level, 90, seed) for seed in pins]
    pico.adc.update(zip(pins, sources, strict=True))
    control = kind(*pins, check_wires=False, **options)
    control.start()
    pico.advance_ms(1200)
    return control, sources[0]


def samples_a_second(pico, source):
    before = source.reads
    pico.advance_ms(1000)
    return (source.reads - before) / 4


@pytest.mark.parametrize(
    ("kind", "pins", "options", "expected"),
    [
        (Stick, (26, 27), {}, 250),
        (Knob, (26,), {}, 50),
        (Axis, (26,), {"centered": False}, 50),
        (Knob, (26,), {"button": 5}, 250),
        (Stick, (26, 27), {"rate_hz": 1000}, 1000),
        (Stick, (26, 27), {"smoothing": lambda: Spring(20)}, 1000),
    ],
)
def test_each_naps_for_its_own_time_and_counts_nothing_as_missed(
    pico, kind, pins, options, expected
):
    control, source = napping(pico, kind, *pins, **options)
    assert samples_a_second(pico, source) == pytest.approx(expected, abs=1)
    assert (control.late, control.missed) == (0, 0)


def test_a_stick_that_is_held_out_or_in_a_gamepad_never_naps(pico):
    stick, source = napping(pico, Stick, 26, 27)
    source.level = 50000
    pico.advance_ms(1200)
    assert samples_a_second(pico, source) == 1000
    source.level = 32768
    Gamepad([stick]).start()
    pico.advance_ms(1200)
    assert samples_a_second(pico, source) == 1000


@pytest.mark.parametrize("phase_ms", range(4))
@pytest.mark.parametrize("has_had_a_burst", [False, True])
def test_a_flick_is_half_way_within_a_ms_of_a_stick_that_never_naps(
    pico, phase_ms, has_had_a_burst
):
    sticks = Stick(26, 27, check_wires=False), Stick(26, 27, check_wires=False, rate_hz=1000)
    for stick in sticks:
        stick.start()
    burst = [30000 if has_had_a_burst else 32768] * 4
    levels = np.r_[[32768] * 50, burst, [32768] * (900 + phase_ms), glide(32768, 65535, 15)]
    outputs = np.array([(pico.advance_ms(1), [s.x for s in sticks])[1] for pico.adc[26] in levels])
    first, half = (np.subtract(*np.argmax(outputs[900:] > at, axis=0)) for at in (0, FULL / 2))
    assert first <= 4 and half <= 1


@pytest.mark.parametrize("move", [120, 400, -20000])
def test_a_knob_wakes_for_a_small_move_or_a_large_one(pico, move):
    knob, source = napping(pico, Knob, 26, steps=4096, deadzone=0, margin=0)
    source.level, source.noise = source.level + move, 0
    pico.advance_ms(22 if abs(move) > 1000 else 500)
    assert knob.value == pytest.approx(source.level / 16, abs=3)


@pytest.mark.parametrize("hertz", [49.9, 50, 60])
def test_naps_that_keep_time_with_hum_change_nothing(pico, hertz):
    source = Source(30000, 80)
    pico.adc[28] = lambda now: source.read_u16() + 500 * np.sin(2 * np.pi * hertz * now)
    knob = Knob(28, steps=1024)
    knob.start()
    pico.advance_ms(4000)
    assert len({(pico.advance_ms(10), knob.value)[1] for _ in range(1000)}) == 1


@pytest.mark.parametrize("on_a_stick", [False, True])
def test_every_click_of_11_ms_counts_and_no_glitch_of_4(pico, on_a_stick):
    button = Stick(26, 27, button=5) if on_a_stick else Button(5)
    button.start()
    for turn in range(10):
        for down_ms in (11, 4):
            pico.advance_ms(400 + turn)
            pico.pins[5] = 0
            pico.advance_ms(down_ms)
            pico.pins[5] = 1
    assert button.presses == 10


def test_a_cursor_on_a_napping_fader_keeps_its_speed(pico):
    fader, _ = napping(pico, Axis, 26, level=65535, centered=False)
    cursor = Cursor(fader, speed=100)
    pico.advance_ms(5000)
    assert cursor.x == pytest.approx(500, abs=3)


def test_an_option_that_is_set_in_a_nap_takes_effect(pico):
    knob, _ = napping(pico, Knob, 26, level=0)
    knob.invert = True
    pico.advance_ms(25)
    assert knob.value == 127
