"""Short runs of wild readings."""

import numpy as np
import pytest

import steadystick
from quality.loops import BURSTS, dropouts, in_a_loop, sags
from rig import FULL, Source, drive, glide, hand_motion, plain, ring


def changes(outputs):
    return np.count_nonzero(np.diff(outputs, axis=0))


def one_axis(levels):
    return np.asarray(levels, dtype=float)[:, np.newaxis]


@pytest.mark.parametrize(
    ("length_ms", "rounding_ms"), [(2, 0), (2, 1), (3, 0.25), (3, 0.5), (12, 0), (12, 0.25)]
)
@pytest.mark.parametrize("depth", [2500, -6000])
def test_after_the_first_a_radios_bursts_do_not_show(length_ms, rounding_ms, depth):
    sources = Source(noise=80), Source(noise=80, seed=1)
    stick = steadystick.Stick(*sources)
    levels = np.r_[np.full((1000, 2), 32768), glide((32768,) * 2, (45000,) * 2, 300)]
    levels = np.r_[levels, np.full((3500, 2), 45000)]
    outputs = drive(stick, sources, sags(depth, length_ms, 102, rounding_ms)(levels))
    assert not outputs[100:1000].any()
    assert changes(outputs[1800:]) <= 10 * 3


@pytest.mark.parametrize("smoothing", [None, lambda: steadystick.SlidingAverage(4)])
def test_a_worn_track_stays_within_1_percent(smoothing):
    source = Source(38666, 80)
    pedal = steadystick.Axis(source, centered=False, deadzone=0, margin=0, smoothing=smoothing)
    outputs = drive(pedal, [source], dropouts(one_axis([38666] * 3000)))
    assert outputs[400:] == pytest.approx(0.59 * FULL, abs=0.01 * FULL)


@pytest.mark.parametrize("from_the_start", [False, True])
@pytest.mark.parametrize("level", [20000, 32700, 47111])
def test_a_servo_does_not_turn_a_knob(pico, from_the_start, level):
    source = Source(level, 80)
    is_on = from_the_start

    def pin(seconds):
        return source.read_u16() - 770 * (is_on and round(1000 * seconds) % 20 >= 16)

    pico.adc[28] = pin
    knob = steadystick.Knob(28)
    knob.start()
    is_on = True
    values = [(pico.advance_ms(1), knob.value)[1] for _ in range(5000)]
    assert changes(values[50:]) == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", BURSTS)
@pytest.mark.parametrize("gap_ms", [1, 4])
def test_bursts_hardly_show_in_recorded_motion(name, gap_ms):
    motion = hand_motion()[:12_000]
    times = np.arange(0, len(motion), gap_ms)
    errors = (in_a_loop(BURSTS[name](motion), times, 80) - motion[times])[1000 // gap_ms :]
    assert np.sqrt(np.mean(errors**2)) <= (35 if gap_ms == 1 else 300)


def arrival(outputs, share, start, end):
    return np.argmax((outputs - start) / (end - start) >= share)


MOVES = {
    **{f"a flick of {ms} ms": (32768, glide(32768, 2768, ms)) for ms in (8, 20, 60)},
    **{f"a release at {hz} Hz": (62768, 32768 + 30000 * ring(hz)) for hz in (30, 60, 120)},
}


@pytest.mark.parametrize("name", MOVES)
@pytest.mark.parametrize("burst", [[], [-2500] * 3, [-30000] * 8])
def test_no_flick_or_release_is_delayed_by_over_1_ms_or_2_after_a_burst(name, burst):
    start, move = MOVES[name]
    axis, source = plain(steadystick, "Axis", noise=40)
    source.level = start
    before = start + np.r_[np.zeros(300), burst, np.zeros(300)]
    end = move[-1]
    outputs = drive(axis, [source], np.r_[before, move, [end] * 20])[len(before) :] + 32768
    for share in (0.1, 0.5, 0.9):
        assert arrival(outputs, share, start, end) - arrival(move, share, start, end) <= 1 + any(
            burst
        )


@pytest.mark.parametrize(("burst", "samples"), [([], 2), ([9000], 2), ([9000] * 3, 13)])
def test_a_step_takes_2_ms_on_a_clean_rig_and_13_on_one_with_bursts(burst, samples):
    axis, source = plain(steadystick, "Axis", noise=40)
    drive(axis, [source], [32768] * 50 + burst + [32768] * 300)
    assert arrival(drive(axis, [source], [60000] * 30), 0.9, 0, 27232) + 1 == samples


@pytest.mark.parametrize("factor", [2, 4, 20])
def test_noise_that_grows_is_not_taken_for_bursts(factor):
    axis, source = plain(steadystick, "Axis", noise=30)
    drive(axis, [source], [32768] * 500 + [30000] * 3 + [32768] * 500)
    source.noise = 30 * factor
    drive(axis, [source], [32768] * 2000)
    assert axis.noise == pytest.approx(30 * factor, rel=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_rounded_sags_never_take_a_knob_beyond_them(seed):
    source = Source(30000, 80, seed)
    knob = steadystick.Knob(source)
    values = drive(knob, [source], sags(770, 4, 20.3, 0.5)(one_axis([30000] * 5000)))
    assert set(values) <= {56, 57, 58}
    assert changes(values[1000:]) <= 10 * 4


def test_in_a_slow_loop_bursts_do_not_delay_a_flick():
    levels = np.r_[
        sags(2500, 3, 102)(np.full((2000, 2), 32768)), glide((32768,) * 2, (60000,) * 2, 40)
    ]
    times = np.arange(0, len(levels), 10)
    assert in_a_loop(levels, times, 80)[-4:] == pytest.approx(levels[times][-4:], abs=400)


def test_an_armed_guard_never_carries_a_ring_further_than_it_went():
    for hertz in range(55, 75):
        axis, source = plain(steadystick, "Axis", noise=100)
        path = 23000 * np.r_[np.ones(99), [0.9] * 3, np.ones(40), ring(hertz, bounce=0.66)[:40]]
        assert drive(axis, [source], 32768 + path).min() > path.min() - 3000
