"""`steadystick tune`."""

import re
from pathlib import Path

import numpy as np
import pytest
from sessions import TIMES, session, table, write

from rig import FULL, ROOT, settled
from steadystick_tools.analysis.signals import MotionBuilder, noisy


def paste(output):
    names = {}
    exec(output[output.index("from steadystick") :], names)
    return names.get("stick") or names.get("axis") or (names["x"], names["y"])


def reads(pico, control, *levels):
    for pin, level in zip((26, 27), levels, strict=False):
        pico.adc[pin] = level
    for _ in range(600):
        control.update()
    return control.position if len(levels) == 2 else control.value


def stops_at(*places, glide_s=0.1, hold_s=1):
    path = MotionBuilder(places[0], 1000)
    for place in places:
        path.glide(place, glide_s)
        path.hold(hold_s)
    return path.motion().truth


def test_tune_finds_nothing_wrong_with_a_good_stick_and_its_line_works(command, pico):
    x, y = session(36000, 5000, 60000), session(31000, 3000, 62000)
    output = command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2)))
    found = table(output)
    assert found["spikes"] == found["hum"] == found["clipping"] == ["none", "none"]
    assert int(found["noise"][0].split()[0]) == pytest.approx(60, abs=3)
    assert int(found["rest"][0].split()[0]) == pytest.approx(36000, abs=30)
    pico.adc[27] = 31000
    stick = paste(output)
    for pico.adc[26], expected in ((36300, 0), (5000, -FULL), (60000, FULL)):
        assert settled(stick) == {(expected, 0)}


@pytest.mark.parametrize("hertz", [50, 60])
def test_tune_reports_each_fault(command, pico, hertz):
    x = noisy(session(49000, 9000, 70000) + 141 * np.sin(2 * np.pi * hertz * TIMES), 50, 1)
    x[[300, 900, 901, 3000]] = 20000
    output = command("tune", write(x), "--pins", 28)
    found = table(output)
    assert (found["spikes"], found["bursts"]) == (["2"], ["1, up to 2 ms long"])
    assert found["hum"][0].startswith(f"{hertz} Hz")
    assert int(found["hum"][0].split()[2]) == pytest.approx(100, rel=0.15)
    assert float(found["clipping"][0].split("%")[0]) == pytest.approx(
        100 * np.mean(x > 64535), abs=0.1
    )
    assert "5 V" in output
    assert "Axis(28" in output
    assert "smoothing" not in output
    assert paste(output).calibration.x[1] == pytest.approx(49000, abs=50)


def test_tune_offers_no_calibration_from_a_stick_that_never_moved(command, pico):
    output = command("tune", write(*(noisy(np.full(900, 33000.0), 40, seed) for seed in (1, 2))))
    assert output.splitlines()[-1] == "stick = Stick(26, 27)"


@pytest.mark.parametrize(("came_from", "is_zero"), [(65000, True), (32768, False)])
def test_the_deadzone_covers_a_poor_return_but_not_a_gentle_hold(command, pico, came_from, is_zero):
    path = MotionBuilder(32768, 1000)
    for place, seconds in ((32768, 2), (came_from, 1), (35500, 1), (32768, 2)):
        path.glide(place, 0.1)
        path.hold(seconds)
    axis = paste(command("tune", write(noisy(path.motion().truth, 40, seed=1))))
    assert (reads(pico, axis, 35500) == 0) == is_zero


def test_tune_warns_of_a_rest_that_the_board_would_not_take_as_the_centre(command):
    assert "centered=False" in command("tune", write(noisy(np.full(900, 9000.0), 40, seed=1)))


@pytest.mark.parametrize("scatter", [1500, 1800, 4000])
@pytest.mark.parametrize("axes", [1, 2])
def test_the_line_reads_zero_at_every_rest(command, pico, scatter, axes):
    rests = [33000, 33000 + scatter, 33000 - scatter, 33000 + scatter]
    x = stops_at(rests[0], 62000, rests[1], 3000, rests[2], 62000, rests[3])
    output = command("tune", write(*[noisy(x, 60, seed) for seed in range(axes)]))
    assert "0 at every rest" in output and "all reached" in output
    control = paste(output)
    assert not any(np.any(reads(pico, control, *[rest] * axes)) for rest in rests)
    assert control.deadzone <= 100 * scatter * axes**0.5 / 29000 + 5


def test_it_says_when_no_settings_will_do(command):
    x = stops_at(33000, 46000, 39400, 20000, 26600, 46000, 33000)
    output = command("tune", write(noisy(x, 60, 1)))
    assert "NOT 0" in output and "No settings can" in output


@pytest.mark.parametrize(("rest", "far"), [(11268, 60000), (60000, 11268), (100, 65400)])
def test_a_lever_reads_from_zero_at_its_rest_to_full(command, pico, rest, far):
    output = command("tune", write(noisy(stops_at(rest, far, rest, 30000, rest, far, rest), 60, 1)))
    assert "lever" in output and "centered=False" in output
    lever = paste(output)
    assert (reads(pico, lever, rest), reads(pico, lever, far)) == (0, FULL)


@pytest.mark.parametrize("start", [2000, 31000])
def test_a_knob_runs_between_its_ends(command, pico, start):
    x = stops_at(start, 45000, 63000, 20000, 2000, 52000, glide_s=0.6)
    output = command("tune", write(noisy(x, 60, 1)))
    assert "knob" in output and "held: still" in output
    knob = paste(output)
    assert [reads(pico, knob, level) for level in (2000, 32500, 63000)] == [
        0,
        pytest.approx(FULL / 2, rel=0.03),
        FULL,
    ]


def test_two_levers_are_two_axes(command, pico):
    x, y = stops_at(5000, 60000, 5000, 5000, 5000), stops_at(9000, 9000, 9000, 50000, 9000)
    first, second = paste(command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2))))
    pico.adc[27] = 9000
    assert (reads(pico, first, 60000), reads(pico, second, 60000)) == (FULL, 0)


@pytest.mark.parametrize("hertz", [45, 60, 110])
def test_snapback_is_neither_hum_nor_spikes(command, pico, hertz):
    time = np.arange(1013) / 1000
    ring = np.exp(-1.02 * hertz * time) * np.cos(2 * np.pi * hertz * time)
    x = np.concatenate(
        [
            np.zeros(900),
            *(side * np.r_[np.linspace(0, 1, 150), np.ones(400), ring] for side in (1, -1) * 3),
        ]
    )
    output = command("tune", write(noisy(33000 + 29000 * x, 60, 1)))
    assert table(output)["hum"] == table(output)["spikes"] == table(output)["bursts"] == ["none"]
    assert "Saw 6 releases" in output and "snapback=True" in output
    assert paste(output).calibration.snapback[1] > 60


@pytest.mark.parametrize(("sides", "name"), [(400, "round"), (8, "octagonal"), (4, "square")])
def test_it_names_the_gate_and_calibrates_for_it(command, pico, sides, name):
    angle, wedge = np.linspace(0, 4 * np.pi, 3000), 2 * np.pi / sides
    reach = np.cos(wedge / 2) / np.cos((angle + np.pi / 4) % wedge - wedge / 2)
    push = np.r_[np.zeros(800), np.linspace(0, 1, 100)]
    x = 33000 + 30000 * np.r_[push * reach[0], reach * np.cos(angle), push[::-1] * reach[0]]
    y = 32000 + 30000 * np.r_[0 * push, reach * np.sin(angle), 0 * push]
    output = command("tune", write(noisy(x, 40, 1), noisy(y, 40, 2)))
    assert f"gate: {name}" in output
    assert np.hypot(*reads(pico, paste(output), x[994], y[994])) > 0.999 * FULL


def test_it_says_that_the_noise_changed(command):
    x = np.r_[noisy(np.full(6000, 33000.0), 50, 1), noisy(np.full(3000, 33000.0), 150, 2)]
    found = table(command("tune", write(x)))
    assert "changed between" in found["noise"][0] and found["spikes"] == ["none"]
    assert int(found["noise"][0].split()[-1]) == pytest.approx(150, rel=0.1)


def slow_log(codes):
    Path("log.csv").write_text(
        "time_ms,x\n" + "".join(f"{20 * n},{code}\n" for n, code in enumerate(codes))
    )
    return "log.csv", "--bits", 10


def test_flicker_between_two_codes_is_no_spike(command):
    output = command("tune", *slow_log([500] * 90 + [501] * 3 + [500] * 60 + [501] + [500] * 60))
    assert table(output)["spikes"] == ["none"] and "Median" not in output


@pytest.mark.parametrize("rate_hz", [10, 50, 2000])
def test_the_loggers_rate_is_not_pasted(command, pico, rate_hz):
    x = stops_at(33000, 58000, 33000, 8000, 33000, hold_s=5)
    x = np.interp(np.arange(0, len(x), 1000 / rate_hz), np.arange(len(x)), x)
    np.savetxt("log.txt", noisy(x, 60, 1), "%d")
    output = command("tune", "log.txt", "--rate", rate_hz)
    assert "0 at every rest" in output and "all reached" in output
    assert paste(output).rate_hz == 1000


@pytest.mark.parametrize(
    ("depth", "length", "every"), [(2500, 3, 102), (-900, 4, 20), (30000, 11, 333)]
)
def test_bursts_are_counted_and_are_no_releases_and_the_default_line_is_still(
    command, depth, length, every
):
    x = stops_at(33000, 65535, 33000, 50000, 50000, 0, 33000, glide_s=0.4, hold_s=1.5)
    is_burst = (np.arange(len(x)) + 1) % every >= every - length
    output = command("tune", write(noisy(x - depth * is_burst, 60, 1)))
    count, longest = re.match(r"(\d+), up to (\d+) ms", table(output)["bursts"][0]).groups()
    assert 0.6 < int(count) * every / len(x) <= 1 and int(longest) == length
    assert "none seen" in output and "0 at every rest" in output and "held: still" in output
    assert output.endswith("axis = Axis(26)\n")


@pytest.mark.parametrize(("hertz", "size"), [(5, 1500), (4, 4000), (9.3, 600)])
def test_a_tremor_is_named_and_gets_a_spring_with_its_lag(command, pico, hertz, size):
    x = stops_at(33000, 60000, 33000, 45000, 5000, 33000, glide_s=0.5, hold_s=3)
    output = command(
        "tune", write(noisy(x + size * np.sin(2e-3 * np.pi * hertz * np.arange(len(x))), 60, 1))
    )
    found = table(output)
    assert float(found["tremor"][0].split()[0]) == pytest.approx(hertz, abs=0.2)
    assert found["spikes"] == found["bursts"] == ["none"]
    lag_ms = paste(output).smoothing().smoothing_ms
    assert 1 + (np.pi * hertz * lag_ms / 1000) ** 2 == pytest.approx(10, rel=0.15)
    assert f"adds {lag_ms} ms of lag" in output


@pytest.mark.parametrize("counts", [-6400, 3000])
@pytest.mark.parametrize("axes", [1, 2])
def test_a_drift_is_named_and_the_verdict_is_what_the_line_gives(command, pico, counts, axes):
    x = 31000 + counts * (1 - np.exp(-np.arange(7000) / 1500))
    path = write(*(noisy(x, 70, seed) for seed in range(axes)))
    output = command("tune", path)
    assert "It drifts by" in output
    pico.play(path)
    control = paste(output)
    seen = [
        (pico.advance_ms(20), control.position if axes == 2 else control.value)[1]
        for _ in range(300)
    ]
    assert ("NOT 0" in output) == np.any(seen)


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("spiky_constant.csv", [], "snapback: none seen"),
        ("radio_bursts.csv", [], "none seen.*held: still"),
        ("worn_track.csv", [], "12, up to 8 ms.*held: still"),
        ("drifting_pin.csv", [], "drifts.*NOT 0"),
        ("row_counter_100hz.txt", ["--range", -1, 1], "steadystick: .*--rate"),
        ("serial_number_column.csv", ["--bits", 10], "samples of x at 100 Hz"),
        ("signed_four_axes.csv", ["--columns", "left_x,left_y"], "steadystick: .*add --range"),
    ],
)
def test_logs_that_were_once_misread(command, name, options, says):
    path = ROOT.parent / "shared" / "logs" / name
    if not path.exists():
        pytest.skip("the logs are not in ../shared/logs")
    assert re.search(says, command("tune", path, *options, fails="steadystick" in says), re.S)


@pytest.mark.parametrize(
    ("codes", "fault"),
    [
        ([300] + [0] * 59, "3V3 wire is loose"),
        ([1023] * 60, "ground wire is loose"),
        (np.random.default_rng(0).integers(150, 350, 99), "floating"),
    ],
)
def test_a_wiring_fault_is_named_and_nothing_is_prescribed(command, codes, fault):
    output = command("tune", *slow_log(codes))
    assert fault in output and "import" not in output


def test_a_steady_drift_is_not_zero_at_rest(command):
    output = command("tune", write(noisy(np.linspace(33000, 27000, 6000), 60, 1)))
    assert "It drifts by" in output and "NOT 0" in output


def test_a_burst_that_is_too_long_to_hold_back_is_named_and_not_excused(command):
    x = 33000 - 6000 * (np.arange(5000) % 500 >= 480)
    output = command("tune", write(noisy(x, 60, 1)))
    assert "up to 20 ms long" in output and "NOT 0" in output and "deadzone" not in output


def test_a_slow_push_is_no_rest(command):
    x = np.interp(np.arange(44000), (1500, 21500, 41500), (33000, 62000, 33000))
    output = command("tune", write(noisy(x, 60, 1)))
    assert "deadzone" not in output and "drifts" not in output


@pytest.mark.parametrize(("rate_hz", "hertz", "size"), [(1000, 3.4, 30000), (53, 60, 400)])
def test_circling_and_hum_in_a_slow_log_are_no_tremor(command, rate_hz, hertz, size):
    x = 33000 + size * np.sin(2 * np.pi * hertz * np.arange(6 * rate_hz) / rate_hz)
    np.savetxt("log.txt", noisy(x, 60, 1), "%d")
    assert table(command("tune", "log.txt", "--rate", rate_hz))["tremor"] == ["none"]


def test_a_trigger_that_is_seldom_pulled_is_not_stuck(command):
    x = np.r_[np.full(19000, 100), stops_at(100, 65535, 100, hold_s=0.2)]
    assert "stuck" not in command("tune", write(noisy(x, 60, 1)))
