"""The quality benchmark measures what it says, and is fair to the peers."""

from pathlib import Path

import numpy as np
import pytest

from quality import harm
from quality.__main__ import main
from quality.figures import score, step_response
from quality.peers import ONE_EURO, PEERS
from quality.plays import make_play
from quality.real_noise import through_axis, told_the_truth
from quality.releases import Mechanism, releases
from quality.tuning import search
from steadystick_tools.analysis.signals import Motion, noisy, simulated_motion


def test_the_figures_on_a_trace_worked_by_hand():
    motion = Motion(np.zeros(8), [slice(0, 2), slice(4, 6)])
    figures = score(np.array([1.0, 3, 4, 4, 0, 6, 0, 0]), motion)
    assert figures == pytest.approx((((1 + 9) / 2) ** 0.5, ((1 + 9 + 36) / 4) ** 0.5, 8**0.5))


def test_a_moving_average_of_20_reaches_90_percent_in_18_ms():
    assert step_response(lambda readings: PEERS[0].run(readings, np.array([20.0])), 32000, 0) == (
        18,
        0,
    )


def test_simulated_motion_keeps_to_its_range_and_holds_still():
    motion = simulated_motion(seed=3)
    assert len(motion.truth) == 60000
    assert 3000 <= motion.truth.min() < motion.truth.max() <= 62000
    assert all(350 <= hold.stop - hold.start <= 950 for hold in motion.holds[:-1])
    assert not any(np.ptp(motion.truth[hold.start - 250 : hold.stop]) for hold in motion.holds)


def test_the_searched_one_euro_filter_is_the_authors():
    readings = noisy(simulated_motion(seed=1, seconds=4).truth, 80, seed=1)
    settings = np.array([[1, 0.007, 1], [0.02, 0.0004, 30]])
    assert ONE_EURO.bank(readings, settings, 500) == pytest.approx(
        ONE_EURO.original(readings, settings, 500)
    )


def test_the_search_finds_a_known_best():
    # An exponential average of weight w leaves w / (2 - w) of the noise's power.
    found = search(PEERS[1], 200, 40, [], seconds=20)
    assert found.settings[found.best(40), 0] == pytest.approx(2 * 0.04 / 1.04, rel=0.15)


@pytest.mark.slow
def test_the_command_takes_any_recording_and_writes_its_table_and_plot(capsys):
    np.savetxt("wave.txt", 2000 + 900 * np.sin(np.arange(400) / 30), "%d")
    main(["wave.txt", "--rate", "200", "--bits", "12", "--seconds", "3"])
    report = Path("build/quality.md").read_text()
    assert report in capsys.readouterr().out
    assert all(
        report.count(f"\n| {name} ") >= 3
        for name in ("AdaptiveSpring", *(peer.name for peer in PEERS))
    )
    assert all(
        f"| {name} " in report
        for name in ("no filter", "1/f", "snapback=True", "one raw read", "770 down", harm.PUSHES)
    )
    assert Path("build/quality.png").exists() and Path("build/snapback.png").exists()


@pytest.mark.parametrize("is_preloaded", [False, True])
def test_a_simulated_release_swings_as_far_and_as_long_as_it_was_told(is_preloaded):
    (case,) = releases(np.random.default_rng(0), [Mechanism(40, 0.5, is_preloaded)], least=1)
    past = case.path @ case.target
    assert past.max() == pytest.approx(0.5, abs=0.03)
    assert np.argmax(past[np.argmax(past > 0) :] < 0) / 2 == pytest.approx(500 / 40, abs=1)


def test_the_reference_for_real_noise_is_the_control_itself_until_it_first_measures():
    levels = np.r_[np.full(40, 40000), np.linspace(40000, 43000, 50)] + np.random.default_rng(
        0
    ).normal(0, 80, 90)
    assert np.array_equal(through_axis(levels, 80)[0], told_the_truth(levels, 80))


def test_each_harm_is_counted_when_it_is_done_and_only_then():
    play = make_play(1)
    truth = harm.shaped(play.path, play.rest)
    unsprung = truth.copy()
    for kind, start, end in play.marks:
        if kind == "release":
            unsprung[start:end] = 0

    def done(output):
        return {name for name, is_done in harm.chances(play, output) if is_done}

    assert done(truth) == {harm.SWINGS}  # the spring's own ring
    assert done(unsprung) == set()
    assert done(0.9 * unsprung) == {harm.MISREADS}
    assert done(unsprung + 0.001) == {harm.PUSHES}
    assert harm.DELAYS in done(np.roll(unsprung, 3, axis=0))


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_default_stick_does_no_harm_in_a_play(seed):
    tally = harm.tally(seed)
    assert tally["chances"].total() >= 14 and not (tally["Stick"] or tally["Stick, on its timer"])
