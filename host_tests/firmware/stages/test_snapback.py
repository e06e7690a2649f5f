"""snapback=True, and learning from releases."""

import numpy as np
import pytest

import steadystick
from checked import library as checked
from quality import snapback
from quality.releases import make_cases
from quality.report import recorded_motion
from quality.snapback import through_stick
from rig import EVEN, FULL, Source, drive, glide, plain, shared_trace
from steadystick.calibration.releases import Releases
from steadystick_tools.recordings import Format


@pytest.mark.parametrize(
    ("learns", "far_side", "reversal", "part_way"),
    [(False, 3, (2.5, 18), (7, 18)), (True, 4, (0.5, 5), (3, 18))],
)
def test_it_hides_releases_and_hardly_delays_a_hand(learns, far_side, reversal, part_way):
    figures = snapback.measure(make_cases(seed=1, count=15), learns=learns)
    assert figures["release"].max() <= far_side
    for name, (mean, worst) in (("reversal", reversal), ("part way", part_way)):
        assert figures[name].mean() <= mean and figures[name].max() <= worst
    assert max(figures["reversal 90"].max(), figures["from centre"].max()) <= 1


@pytest.mark.slow
def test_an_uneven_track_delays_a_reversal_by_under_2_5_ms():
    cases = make_cases(seed=31, count=120, ripple=0.02)
    figures = snapback.measure([case for case in cases if case.kind in ("release", "reversal")])
    assert figures["release"].max() < 5 and figures["reversal"].mean() <= 2.5


def test_without_it_they_get_through():
    assert snapback.measure(make_cases(seed=1, count=3), on=False)["release"].min() > 5


@pytest.mark.parametrize(
    ("sticks", "options"),
    [
        ({"hertz": (20, 30)}, {"learns": True}),
        ({"bounce": (0.7, 0.8)}, {}),
        ({"overtravel": 1.25}, {}),
        ({"ripple": 0.02}, {"learns": True}),
        *(({}, {"rate_hz": rate_hz}) for rate_hz in (250, 500, 2000)),
        ({"hertz": (30, 45), "bounce": (0.4, 0.7)}, {"rate_hz": 125}),
    ],
)
def test_other_sticks_and_rates_stay_under_5_percent(sticks, options):
    cases = [case for case in make_cases(seed=2, count=8, **sticks) if case.kind == "release"]
    assert snapback.measure(cases, **options)["release"].max() < 5


@pytest.mark.slow
@pytest.mark.parametrize("angle", [0, 0.6, 4])
def test_real_releases_are_hidden_and_a_real_reversal_is_not(angle):
    side = np.array([np.cos(angle), np.sin(angle)])

    def run(name):
        path = np.loadtxt(shared_trace(name), delimiter=",", skiprows=1)[:, 1] / 100
        path = np.r_[np.full(50, path[0]), path]
        return path, through_stick(np.outer(path, side), snapback=True) @ side

    assert run("gamecube_release_1khz.csv")[1].max() < 0.03
    path, output = run("gamecube_pivot_1khz.csv")
    assert output[105:].min() > -0.03
    assert np.argmax(output > 0.5) - np.argmax(path > 0.5) <= 3


@pytest.mark.slow
def test_recorded_hand_motion_is_left_within_3_percent():
    axes = recorded_motion(shared_trace("hand_motion.csv"), Format())
    path = (np.c_[axes[0].truth, axes[1].truth] - 32768) / FULL
    assert (
        np.hypot(
            *(through_stick(path, snapback=True) - through_stick(path, snapback=False)).T
        ).max()
        <= 0.03
    )


@pytest.mark.parametrize(("size", "hertz"), [(0.5, 6), (1, 6), (0.3, 4)])
def test_a_wiggle_through_centre_is_not_notched(size, hertz):
    path = np.outer(size * np.sin(2 * np.pi * hertz * np.arange(800) / 1000), (0.6, 0.8))
    assert np.abs(through_stick(path, snapback=True) - path)[150:].max() < 0.02


RING = np.exp(-np.arange(200) * 0.0693) * np.cos(
    np.arange(200) * np.pi / 10
)  # 10 ms, half way back


def test_a_swing_is_hidden_for_no_longer_if_the_next_sample_is_late(pico):
    pico.adc[26] = 0
    axis = steadystick.Axis(26, snapback=True, calibration=steadystick.Calibration(EVEN))
    outputs = []
    for level, wait_ms in [(0, 1)] * 50 + [(45000, 1)] * 3 + [(45000, 100), (45000, 0)]:
        pico.adc[26] = level
        axis.update()
        outputs.append(axis.value)
        pico.advance_ms(wait_ms)
    assert outputs[-2] == 0 and outputs[-1] > 0.3 * FULL


def test_an_axis_has_it_too_on_checked_integers():
    axis, source = plain(checked, "Axis", snapback=True)
    outputs = drive(axis, [source], 32768 + FULL * np.r_[glide(0, 1, 40), np.ones(50), RING])
    assert outputs.min() > -0.03 * FULL
    with pytest.raises(ValueError, match="centered=False"):
        checked.Axis(Source(), centered=False, snapback=True)


@pytest.mark.parametrize("lets_go", [True, False])
def test_the_guided_routine_learns_from_releases_and_not_from_flicks(pico, lets_go):
    back = RING if lets_go else np.r_[glide(1, -1, 20), glide(-1, 0, 180)]
    cycle = np.r_[glide(0, 1, 100), np.ones(100), back]
    moves, said = np.r_[cycle, -cycle], []
    pico.adc[26] = lambda seconds: (
        32768 + 30000 * moves[round(1000 * seconds) % 800] * (len(said) > 1)
    )
    found = steadystick.calibrate(26, seconds=2, say=said.append)
    assert bool(found.snapback) == lets_go == ("releases" in said[-2])
    if lets_go:
        swing_ms, bounce = found.snapback
        assert 10 < swing_ms < 16 and 50 < bounce < 80
        assert steadystick.Axis(26).calibration.snapback == found.snapback


@pytest.mark.parametrize("length_ms", [1, 3, 12])
def test_spikes_and_bursts_are_not_learned_as_releases(length_ms):
    releases = Releases(60)
    wild = [-6000] * length_ms + [0, 0, 2500] + [0] * 100
    for now_ms, x in enumerate(wild * 5):
        releases.add(now_ms, x, 0)
    assert not releases.swings


def test_a_stick_that_has_stopped_at_its_centre_may_flick_the_other_way_at_once():
    axis, source = plain(steadystick, "Axis", noise=40, snapback=True)
    drive(axis, [source], 32768 + FULL * np.r_[glide(0, 1, 40), glide(1, 0.01, 60), [0.01] * 40])
    flick = np.r_[glide(0.01, -0.15, 8), [-0.15] * 20]
    assert drive(axis, [source], 32768 + FULL * flick)[8:] == pytest.approx(-0.15 * FULL, abs=500)
