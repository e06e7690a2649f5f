"""`Dpad`: one push for each push."""

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import FULL, Source, drive, glide, plain, ring

WAYS = ["right", "up-right", "up", "up-left", "left", "down-left", "down", "down-right"]


def rig(stick_options=(), **options):
    stick, *sources = plain(steadystick, deadzone=5, margin=3, **dict(stick_options))
    pad = steadystick.Dpad(stick, **options)

    def play(*paths):
        """Follow complex positions, one each ms, and return the pushes."""
        path = np.concatenate(paths) * FULL
        drive(stick, sources, np.c_[path.real, path.imag] + 32768)
        return pad.pushes()

    return pad, play


def push(place, held_ms=100):
    return np.r_[glide(0j, place, 40), [place] * held_ms]


def at(degrees, length=1):
    return length * np.exp(1j * np.radians(degrees))


@pytest.mark.parametrize(("ways", "off"), [(4, 40), (8, 20)])
def test_each_sector_has_its_name(ways, off):
    pad, play = rig({"range": (0, 3)}, ways=ways, threshold=100)
    for degrees in range(0, 360, 360 // ways):
        for place in (at(degrees - off), at(degrees + off)):
            assert play(push(place)) == [pad.direction] == [WAYS[degrees // 45]]
            assert (play(glide(place, 0, 60), [0] * 60), pad.direction) == ([], None)


@pytest.mark.parametrize("ways", [4, 8])
@pytest.mark.parametrize("place", [at(45), at(22.5), at(90, 0.51), at(45, 0.52), at(200, 0.52)])
def test_a_wobble_on_any_boundary_is_one_push(ways, place):
    _, play = rig(ways=ways, repeat_ms=0)
    seconds = np.arange(1500) / 1000
    wobble = 0.03 * (np.sin(50 * seconds) + 1j * np.sin(37 * seconds))
    assert len(play(push(0.95 * place), 0.97 * place + wobble)) == 1


@pytest.mark.parametrize("snapback", [False, True])
@pytest.mark.parametrize("hertz", [30, 60])
@pytest.mark.parametrize("place", [at(0), at(135), at(250)])
def test_a_release_is_no_push(snapback, hertz, place):
    _, play = rig({"snapback": snapback}, ways=8, threshold=30)
    release = place.real * ring(hertz, 0.8) + 1j * place.imag * ring(1.3 * hertz, 0.8)
    assert len(play(push(place), release)) == 1


def test_a_reversal_and_a_roll_give_each_direction():
    _, play = rig(repeat_ms=0)
    assert play(push(1), glide(1, -1, 60), [-1] * 50) == ["right", "left"]
    assert play(at(np.linspace(180, 450, 600))) == ["down", "right", "up"]


@pytest.mark.parametrize("loop_ms", [1, 30, 95])
@pytest.mark.parametrize("calls_update", [False, True])
def test_repeats_keep_time_in_any_loop(pico, loop_ms, calls_update):
    stick = steadystick.Stick(26, 27)
    pad = steadystick.Dpad(stick, delay_ms=300, repeat_ms=200)
    pico.adc[27], times = 65535, []
    for _ in range(0, 2050, loop_ms):
        if calls_update:
            stick.update()
        times += [1000 * pico.seconds for each in pad.pushes() if each == "up"]
        pico.advance_ms(loop_ms)
    late = np.array(times) - times[0] - [0, *range(300, 2000, 200)]
    assert late.min() > -5 and late.max() < loop_ms + 5


def test_repeats_do_not_pile_up_and_flicks_are_not_lost(pico):
    wires = pico.stick(26, 27, noise=100)
    pad = steadystick.Dpad(steadystick.Stick(26, 27))
    assert (pad.direction, pad.stick.running) == (None, True)
    wires.move(0, -1, ms=50)
    pico.advance_ms(2000)
    assert pad.pushes() == ["down"]
    pico.advance_ms(1000)
    assert pad.pushes() == ["down"]
    seen = []
    for flick in range(50):
        for x, y in ((0, 0), ((-1) ** flick, 0)):
            wires.move(x, y, ms=25)
            pico.advance_ms(60)
        seen += pad.pushes() if flick % 2 else []
    assert seen == ["right", "left"] * 25


def test_the_queue_keeps_the_latest_32():
    _, play = rig()
    flicks = [
        np.r_[push(place, 0), glide(place, 0, 30), [0] * 30] for place in [1] * 10 + [1j] * 28
    ]
    assert play(*flicks) == ["right"] * 4 + ["up"] * 28


def bump(pico, pin, level):
    for pico.adc[pin] in (level, 32768):
        pico.advance_ms(50)


@pytest.mark.parametrize("is_stopped", [False, True])
@pytest.mark.parametrize("began_ms", [0, (1 << 26) - 1000, (1 << 30) - 1000])  # where times wrap
def test_a_push_is_dropped_once_it_is_2_s_old(pico, is_stopped, began_ms):
    pico.advance_ms(began_ms)
    pad = steadystick.Dpad(steadystick.Stick(26, 27))
    for age_ms, expected in ((1950, ["left"]), (2050, []), (10_000, [])):
        pad.stick.start()
        bump(pico, 26, 0)
        if is_stopped:
            pad.stick.stop()
        pico.advance_ms(age_ms - 100)
        assert pad.pushes() == expected


def test_a_new_push_is_kept_when_an_old_one_is_dropped(pico):
    pad = steadystick.Dpad(steadystick.Stick(26, 27))
    pad.stick.start()
    for pin in (26, 27):
        bump(pico, pin, 65535)
        pico.advance_ms(1200)
    assert pad.pushes() == ["up"]


@pytest.mark.parametrize(("repeat_ms", "expected"), [(100, ["down"]), (0, [])])
def test_a_push_that_is_still_repeating_is_not_old(pico, repeat_ms, expected):
    pad = steadystick.Dpad(steadystick.Stick(26, 27), repeat_ms=repeat_ms)
    pad.stick.start()
    pico.adc[27] = 0
    pico.advance_ms(3000)
    assert (pad.pushes(), pad.direction) == (expected, "down")


def test_on_an_axis_it_gives_left_and_right(pico):
    pad = steadystick.Dpad(steadystick.Axis(28), ways=8)
    pad.stick.start()
    for level in (0, 65535):
        bump(pico, 28, level)
    assert pad.pushes() == ["left", "right"]


def test_a_stop_or_a_broken_wire_lets_go(pico):
    wires = pico.stick(26, 27)
    pad = steadystick.Dpad(steadystick.Stick(26, 27))
    for let_go in (pad.stick.stop, lambda: wires.cut("y")):
        pad.stick.start()
        wires.move(0.8, 0, ms=50)
        pico.advance_ms(200)
        assert pad.direction == "right"
        let_go()
        pico.advance_ms(100)
        pad.pushes()
        pico.advance_ms(1000)
        assert (pad.direction, pad.pushes()) == (None, [])


def test_a_new_one_does_not_report_what_is_already_held():
    first, play = rig()
    assert play(push(1)) == ["right"]
    second = steadystick.Dpad(first.stick)
    play([1] * 50)
    assert (second.direction, second.pushes()) == ("right", [])


def test_new_ones_do_not_pile_up_on_a_stick_nor_push_out_one_in_use():
    kept, play = rig()
    forgotten = steadystick.Dpad(kept.stick)
    for _ in range(30):
        assert steadystick.Dpad(kept.stick).direction is kept.direction is None
    assert play(push(1)) == ["right"] and forgotten.pushes() == []
    assert play([1] * 5) == [] and forgotten.pushes() == ["right"]


@pytest.mark.parametrize(
    "option", [{"ways": 6}, {"threshold": 0}, {"delay_ms": -1}, {"repeat_ms": 0.5}, {"stick": 26}]
)
def test_a_bad_option_is_refused_and_none_can_be_set(option):
    axis = steadystick.Axis(Source())
    (name,) = option
    with pytest.raises(ValueError, match=name):
        steadystick.Dpad(**{"stick": axis} | option)
    with pytest.raises(AttributeError, match="threshold is fixed"):
        steadystick.Dpad(axis).threshold = 30


@pytest.mark.parametrize("place", range(8))
def test_a_wobble_across_the_threshold_is_one_push_in_each_of_eight_ways(place):
    _, play = rig(ways=8, repeat_ms=0)
    wobble = [np.full(60, at(45 * place, length)) for length in (0.6, 0.46, 0.6, 0.46, 0.6)]
    assert play(*wobble) == [WAYS[place]]


@pytest.mark.parametrize("ways", [4, 8])
def test_no_corner_overflows(ways):
    stick, *sources = plain(checked, shape="square", snapback=False)
    pad = checked.Dpad(stick, ways=ways, threshold=100)
    for corner in ((0, 0), (0, 65535), (65535, 65535), (65535, 0)):
        drive(stick, sources, [corner] * 40)
        assert pad.direction
