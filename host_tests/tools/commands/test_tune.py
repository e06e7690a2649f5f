"""`steadystick tune`."""

import re
from pathlib import Path

import numpy as np
import pytest
from sessions import session, table, write, write_flicks

from rig import FULL, ROOT, settled
from steadystick_tools.analysis.signals import MotionBuilder, noisy


def paste(output):
    names = {}
    exec(output[output.index("from steadystick") :], names)
    return names.get("stick") or names.get("axis") or names.get("knob") or (names["x"], names["y"])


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


def test_a_good_stick_gets_a_line_that_works(command, pico):
    x, y = session(36000, 5000, 60000), session(31000, 3000, 62000)
    output = command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2)))
    found = table(output)
    assert list(map(int, found["noise, counts RMS"])) == pytest.approx([60, 60], rel=0.25)
    assert found["bursts of noise"] == ["none seen"] * 2
    for zero, rest in zip(found["zero without the deadzone, counts"], (36000, 31000), strict=True):
        assert list(map(int, zero.split(".."))) == pytest.approx([rest, rest], abs=100)
    assert "not rolled around its rim" in output and "never went" not in output
    pico.adc[27] = 31000
    stick = paste(output)
    for pico.adc[26], expected in ((36300, 0), (5000, -FULL), (60000, FULL)):
        assert settled(stick) == {(expected, 0)}


def test_a_stick_on_5_v_gets_the_librarys_warning_and_a_calibration(command, pico):
    output = command("tune", write(noisy(session(49000, 9000, 70000), 50, 1)), "--pins", 28)
    assert "check that it runs on 3V3" in output and "Axis(28" in output
    assert paste(output).calibration.x[1] == pytest.approx(49000, abs=50)


@pytest.mark.parametrize(
    ("pins", "source"),
    [(["--pins", 29], "29"), (["--pins", "26:3", "--select", "2,3"], "Mux(26, (2, 3))[3]")],
)
def test_the_line_has_the_given_pins(command, pins, source):
    output = command("tune", write(noisy(np.full(900, 33000.0), 40, 1)), *pins)
    assert output.endswith(f"axis = Axis({source})\n")


def test_tune_offers_no_calibration_from_a_stick_that_never_moved(command, pico):
    output = command("tune", write(*(noisy(np.full(900, 33000.0), 40, seed) for seed in (1, 2))))
    assert output.splitlines()[-1] == "stick = Stick(26, 27)"


def test_a_gentle_hold_gets_no_deadzone_and_no_line(command):
    output = command("tune", write(noisy(stops_at(32768, 62000, 3000, 32768, 35500), 40, 1)))
    assert "NOT 0" in output and "do not hold it just off its rest" in output
    assert "import" not in output


@pytest.mark.parametrize(
    "places",
    [
        (9000,),
        (9000, 12000, 9000),
        (9000, 63000, 2000, 9000),
        (9000, 63000, 9000, 2000, 30000, 9000),
        (3000, 65200, 300, 20000, 3000),
    ],
)
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_knob_that_rests_near_one_end_gets_a_knob(command, places, is_mirrored):
    x = stops_at(*places, glide_s=0.4)
    output = command("tune", write(noisy(65535 - x if is_mirrored else x, 40, 1)))
    assert output.splitlines()[-1].startswith("knob = Knob(26") and "NOT" not in output
    assert "zero without" not in output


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


@pytest.mark.parametrize(("rest", "far"), [(11268, 60000), (60000, 11268), (100, 65400)])
def test_a_lever_reads_from_zero_at_its_rest_to_full(command, pico, rest, far):
    output = command("tune", write(noisy(stops_at(rest, far, rest, 30000, rest, far, rest), 60, 1)))
    assert "centered=False" in output
    lever = paste(output)
    assert (reads(pico, lever, rest), reads(pico, lever, far)) == (0, FULL)


@pytest.mark.parametrize("start", [2000, 31000])
def test_a_knob_runs_between_its_ends(command, pico, start):
    x = stops_at(start, 45000, 63000, 20000, 2000, 52000, glide_s=0.6)
    output = command("tune", write(noisy(x, 60, 1)))
    assert "Knob(26" in output
    knob = paste(output)
    assert [reads(pico, knob, level) for level in (2000, 32500, 63000)] == [
        0,
        pytest.approx(127 / 2, abs=2),
        127,
    ]


def test_two_levers_are_two_axes(command, pico):
    x, y = stops_at(5000, 60000, 5000, 60000, 5000), stops_at(9000, 50000, 9000, 40000, 9000)
    output = command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2)))
    assert re.findall(r"If it has no spring, use Knob\((\d+)\)", output) == ["26", "27"]
    first, second = paste(output)
    pico.adc[27] = 9000
    assert (reads(pico, first, 60000), reads(pico, second, 60000)) == (FULL, 0)


@pytest.mark.parametrize("hertz", [45, 60, 110])
def test_a_stick_that_rings_gets_its_snapback(command, pico, hertz):
    time = np.arange(1013) / 1000
    ring = np.exp(-1.02 * hertz * time) * np.cos(2 * np.pi * hertz * time)
    x = np.concatenate(
        [
            np.zeros(900),
            *(side * np.r_[np.linspace(0, 1, 150), np.ones(400), ring] for side in (1, -1) * 3),
        ]
    )
    output = command("tune", write(noisy(33000 + 29000 * x, 60, 1)))
    assert "Saw 6 releases" in output and "snapback=True" in output
    assert paste(output).calibration.snapback[1] > 60


@pytest.mark.parametrize("sides", [400, 8, 4])
def test_it_calibrates_for_the_gate(command, pico, sides):
    angle, wedge = np.linspace(0, 4 * np.pi, 3000), 2 * np.pi / sides
    reach = np.cos(wedge / 2) / np.cos((angle + np.pi / 4) % wedge - wedge / 2)
    push = np.r_[np.zeros(800), np.linspace(0, 1, 100)]
    x = 33000 + 30000 * np.r_[push * reach[0], reach * np.cos(angle), push[::-1] * reach[0]]
    y = 32000 + 30000 * np.r_[0 * push, reach * np.sin(angle), 0 * push]
    output = command("tune", write(noisy(x, 40, 1), noisy(y, 40, 2)))
    assert "gate=" in output
    assert np.hypot(*reads(pico, paste(output), x[994], y[994])) > 0.999 * FULL


def test_it_reports_the_noise_that_the_control_ends_with(command):
    x = np.r_[noisy(np.full(3000, 33000.0), 50, 1), noisy(np.full(3000, 33000.0), 150, 2)]
    found = table(command("tune", write(x)))
    assert int(found["noise, counts RMS"][0]) == pytest.approx(150, rel=0.2)


def test_only_the_axis_that_has_bursts_arms_its_guard(command):
    x = np.full(3000, 33000.0)
    y = x - 4000 * (np.arange(3000) % 700 >= 695)
    output = command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2)))
    assert table(output)["bursts of noise"] == ["none seen", "first seen at 0.7 s"]
    assert "0 at every rest, apart from the first burst" in output


def slow_log(codes):
    Path("log.csv").write_text(
        "time_ms,x\n" + "".join(f"{20 * n},{code}\n" for n, code in enumerate(codes))
    )
    return "log.csv", "--bits", 10


@pytest.mark.parametrize("rate_hz", [10, 50, 2000])
def test_the_loggers_rate_is_not_pasted(command, pico, rate_hz):
    x = stops_at(33000, 58000, 33000, 8000, 33000, hold_s=5)
    x = np.interp(np.arange(0, len(x), 1000 / rate_hz), np.arange(len(x)), x)
    np.savetxt("log.txt", noisy(x, 60, 1), "%d")
    output = command("tune", "log.txt", "--rate", rate_hz)
    assert "0 at every rest" in output and "all reached" in output
    assert paste(output).rate_hz == 1000


@pytest.mark.parametrize(
    ("depth", "length", "every"), [(2500, 3, 102), (-900, 4, 70), (12000, 11, 333)]
)
def test_bursts_arm_the_guard_and_the_default_line_passes(command, depth, length, every):
    x = stops_at(33000, 65535, 33000, 50000, 50000, 0, 33000, glide_s=0.4, hold_s=1.5)
    is_burst = (np.arange(len(x)) + 1) % every >= every - length
    output = command("tune", write(noisy(x - depth * is_burst, 60, 1)))
    assert (
        table(output)["bursts of noise"][0].startswith("first seen") and "0 at every rest" in output
    )
    assert output.endswith("axis = Axis(26)\n")


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("spiky_constant.csv", [], r"axis = Axis\(26\)"),
        ("radio_bursts.csv", [], "first seen at.*0 at every rest"),
        ("worn_track.csv", [], "first seen at.*import"),
        ("drifting_pin.csv", [], "floating"),
        ("row_counter_100hz.txt", ["--range", -1, 1], "steadystick: .*--rate"),
        ("serial_number_column.csv", ["--bits", 10], "samples of x at 100 Hz"),
        ("signed_four_axes.csv", ["--columns", "left_x,left_y"], "steadystick: .*--range"),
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


@pytest.mark.parametrize(
    "x",
    [
        np.linspace(33000, 27000, 6000),
        np.r_[np.full(1000, 33000), np.linspace(33000, 30000, 9000)],
        33000 - 6000 * (np.arange(5000) % 500 >= 480),
        33000 + 1500 * np.sin(np.arange(5000) / 30),
    ],
    ids=["a drift", "a slow drift", "bursts that are too long to hold back", "a tremor"],
)
@pytest.mark.parametrize("axes", [1, 2])
def test_a_line_that_fails_is_not_pasted(command, x, axes):
    output = command("tune", write(*(noisy(x, 60, seed) for seed in range(axes))))
    assert "record again" in output.lower() and "import" not in output


def test_a_short_travel_is_calibrated(command, pico):
    axis = paste(command("tune", write(noisy(stops_at(33000, 50000, 33000, 15000, 33000), 60, 1))))
    assert [reads(pico, axis, level) for level in (15000, 50000)] == [-FULL, FULL]


@pytest.mark.parametrize(
    ("x", "y", "options", "mended"),
    [
        (np.full(99, 33000), None, [], np.full(999, 33000)),
        (np.full(999, -9000), None, [], None),
        (np.full(999, 33000), np.full(999, 33000), ["--pins", 28], None),
    ],
    ids=["too short", "negative", "too few pins"],
)
def test_tunes_own_refusals_can_be_followed(command, x, y, options, mended):
    path = write(x) if y is None else write(x, y)
    _, _, example = command("tune", path, *options, fails=True).partition("as in ")
    path = path if mended is None else write(mended)
    assert "import" in command("tune", path, *options, *example.split())


def test_a_lever_that_fails_at_its_rest_gives_way_to_a_knob(command):
    x = stops_at(9000, 63000, 9000, 2000, 9000, 63000, 9000)
    assert "Knob(26" in command("tune", write(noisy(x, 60, 1))).splitlines()[-1]


def test_a_trigger_that_is_seldom_pulled_is_not_stuck(command):
    x = np.r_[np.full(19000, 100), stops_at(100, 65535, 100, hold_s=0.2)]
    assert "import" in command("tune", write(noisy(x, 60, 1)))


@pytest.mark.parametrize("rate_hz", [8, 20])
def test_a_flick_of_a_row_or_two_in_a_slow_log_is_no_part_of_a_rest(command, rate_hz):
    output = command("tune", write_flicks(noise=40), "--rate", rate_hz)
    assert "at rest: 0 at every rest" in output
    assert "too few to tell an end" in output and "floating" not in output


@pytest.mark.parametrize(("rows_held", "is_believed"), [(2, False), (20, True)])
def test_a_slow_log_gives_ends_only_if_they_were_held(command, rows_held, is_believed):
    x = [32768] * 40
    for end, on_the_way in [(62000, 39000), (3000, 26000)] * 6:
        x += [on_the_way, *[end] * rows_held, on_the_way, *[32768] * 20]
    x[-10] = 0  # a dropout
    np.savetxt("slow.csv", noisy(np.array(x, float), 60, 1), "%d")
    output = command("tune", "slow.csv", "--rate", 20)
    assert ("too few to tell an end" in output) != is_believed
    ends = re.findall(r"Calibration\(x=\((\d+), \d+, (\d+)\)", output)
    assert np.array(ends, int).ravel() == pytest.approx(
        [3000, 62000] if is_believed else [], abs=500
    )
