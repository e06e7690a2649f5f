"""`range`: a position in the program's own units."""

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import FULL, Source, drive, glide, plain

RANGES = [(0, 180), (180, 0), (-1, 1), (0, 255), (-100, 100), (-500_000_000, 500_000_000), (9, 8)]


@pytest.mark.parametrize("ends", RANGES)
def test_a_centred_control_reaches_both_ends_and_rests_half_way(ends):
    first, last = ends
    stick, x, y = plain(checked, range=ends, shape="square")
    assert abs(2 * stick.x - first - last) <= 1
    middle = stick.x
    for level in (65535, 1, 45000, 20000, 32768):
        ideal = (first + last) / 2 + (level - 32768) / FULL * (last - first) / 2
        seen = drive(stick, [x, y], [(level, 32768)] * 60)[-1]
        assert seen.tolist() == [stick.x, stick.y] == [stick.x, middle]
        assert stick.x == pytest.approx(ideal, abs=1 + abs(last - first) / 30000)
        assert stick.x == {65535: last, 1: first, 32768: middle}.get(level, stick.x)


@pytest.mark.parametrize("ends", RANGES)
def test_an_uncentred_control_goes_from_the_first_end_to_the_last(ends):
    first, last = ends
    axis, source = plain(checked, "Axis", range=ends, centered=False)
    values = [drive(axis, [source], [level] * 60)[-1] for level in (1, 16384, 65535)]
    assert values[::2] == [first, last]
    assert values[1] == pytest.approx(first + (last - first) / 4, abs=1 + abs(last - first) / 30000)


def test_the_two_sides_mirror_each_other():
    axis, source = plain(steadystick, "Axis", range=(-10, 10))
    for offset in range(700, FULL, 1500):
        up, down = (drive(axis, [source], [32768 + sign * offset] * 40)[-1] for sign in (1, -1))
        assert up == -down == round(10 * offset / FULL)


@pytest.mark.parametrize("ends", [(0, 180), (1000, 0), (1000, 9000)])
@pytest.mark.parametrize("noise", [40, 400])
@pytest.mark.parametrize("every", [1, 70])
def test_it_never_steps_backwards_or_flickers(ends, noise, every):
    sources = [Source(noise=noise, seed=seed) for seed in (1, 2)]
    stick = steadystick.Stick(*sources, range=ends)
    rising = np.sign(ends[1] - ends[0])
    for start, end in ((32768, 65535), (65535, 0), (0, 47001)):
        path = np.r_[glide(start, end, 2500), [end] * 1000]
        values = []
        for number, sources[0].level in enumerate(path):
            stick.update()
            if number % every == 0:
                values.append(stick.x)
        assert (np.diff(values) * rising * np.sign(end - start) >= 0).all()


def test_it_can_be_set_later_and_changed_follows_it():
    axis, source = plain(steadystick, "Axis")
    assert axis.range == (-FULL, FULL)
    drive(axis, [source], glide(32768, 60000, 50))
    axis.changed()
    axis.range = [0, 10]
    assert (axis.range, axis.value, axis.changed(), axis.changed()) == ((0, 10), 9, True, False)
    drive(axis, [source], glide(60000, 60300, 50))
    assert not axis.changed()
    axis.range = (-FULL, FULL)
    assert axis.value == pytest.approx(60300 - 32768, abs=20)


def test_stopping_or_a_broken_wire_reads_the_rest_in_its_units(pico):
    wires = pico.stick(26, 27)
    stick = steadystick.Stick(26, 27, range=(1000, 2000))
    stick.start()
    wires.move(0.5, -0.3, ms=100)
    pico.advance_ms(200)
    assert stick.x > 1700
    stick.stop()
    assert stick.position == (1500, 1500)
    stick.start()
    wires.move(0, 0, ms=100)
    pico.advance_ms(200)
    wires.cut("ground")
    pico.advance_ms(100)
    assert stick.position == (1500, 1500) and stick.fault


def test_each_axis_can_have_its_own_range():
    stick, *sources = plain(steadystick, range=[[0, 127], (63, 0)], shape="square")
    assert (stick.range, stick.position) == (((0, 127), (63, 0)), (64, 32))
    assert drive(stick, sources, [(65535, 65535)] * 60)[-1].tolist() == [127, 0]
    assert drive(stick, sources, [(1, 16384)] * 60)[-1].tolist() == [0, 48]
    stick.range = ((0, 10), (-1, 1.0))
    assert stick.position == (0, pytest.approx(-0.5, abs=1e-3))
    assert list(map(type, stick.position)) == [int, float]


@pytest.mark.parametrize("centered", [True, False])
@pytest.mark.parametrize(
    "ends", [(-1.0, 1.0), (0.7, 0.1), (0, 3.3), (-32767.0, 32767.0), (0.0, 32767), (1e-9, 3e-9)]
)
def test_floats_are_exact_at_rest_and_at_each_end(ends, centered):
    first, last = ends
    axis, source = plain(steadystick, "Axis", range=ends, centered=centered)
    values = []
    for level in (32768, 65535, 1, 16384):
        drive(axis, [source], [level] * 60)
        values.append(axis.value)
    assert set(map(type, values)) == {float} and tuple(axis.range) == ends
    assert values[1:3] == [last, first]
    assert values[3] == pytest.approx(first + (last - first) / 4, abs=abs(last - first) / 10000)
    axis.stop()
    assert axis.value == ((first + last) / 2 if centered else first)


def test_floats_do_not_flicker():
    source = Source(0, noise=400)
    knob = steadystick.Knob(source, range=(0, 1.0))
    values = drive(knob, [source], np.r_[glide(0, 47001, 1000), [47001] * 3000])
    assert (np.diff(values) >= 0).all() and len(set(values[2000:])) == 1
    assert (knob.changed(), knob.changed(), knob.steps) == (True, False, 32768)


@pytest.mark.parametrize(
    "ends",
    [
        *(5, (1, 1), (1, 1.0), (0, 1, 2), "ab", (0, 1 << 30), (0, np.nan), (0, np.inf), (0, None)),
        *(((0, 1), 2), ((0, 1), (2, 2)), ((0, 1), (0, 2))),  # the last is for two axes
    ],
)
def test_a_bad_range_is_refused(ends):
    with pytest.raises(ValueError, match=r"range must be"):
        steadystick.Axis(Source(), range=ends)


def test_a_knob_is_an_axis_with_a_range():
    source = Source(0)
    knob = steadystick.Knob(
        source, range=(20, 0), curve=100, smoothing=lambda: steadystick.Spring(50)
    )
    assert isinstance(knob, steadystick.Axis) and (knob.value, knob.steps) == (20, 21)
    values = drive(knob, [source], [32768] * 600)
    assert (values[5], values[-1]) == (20, 20 - int(21 / 8))
    with pytest.raises(ValueError, match="steps or range"):
        steadystick.Knob(source, 128, range=(0, 5))
    with pytest.raises(ValueError, match="no centre"):
        steadystick.Knob(source, centered=True)


def test_a_knob_with_a_failsafe_waits_for_its_zero_end_and_drops_to_it_on_a_fault(pico):
    wires = pico.stick(28)
    knob = steadystick.Knob(28, 101, failsafe=True)
    seen = []
    for place in (0.2, -1, 0.2):
        wires.move(place, ms=300)
        seen.append((knob.value, pico.advance_ms(1200), knob.value)[-1])
    wires.cut("x")
    pico.advance_ms(200)
    assert [*seen, knob.value] == [0, 0, 61, 0]
