"""The commands that need no board."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

from rig import FULL, settled
from steadystick_tools.signals import MotionBuilder, noisy

TIMES = np.arange(6200) / 1000


def session(center, low, high):
    path = MotionBuilder(center, 1000)
    path.hold(1.4)
    for end in (high, center + 300, low, center):
        path.glide(end, 0.2)
        path.hold(1)
    return path.motion().truth


def write(*axes, name="stick.csv"):
    header = ",".join(["time_us", *"xy"[: len(axes)]])
    np.savetxt(
        name, np.c_[(1000 * np.arange(len(axes[0])), *axes)], "%d", ",", header=header, comments=""
    )
    return name


def table(output):
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in output.splitlines()
        if "|" in line
    ]
    return {row[0]: row[1:] for row in rows}


@pytest.fixture
def recording():
    return write(noisy(session(35000, 4000, 61000), 100, seed=1))


def test_replay_measures_noise_jitter_and_lag(command, recording):
    found = table(
        command(
            "replay",
            recording,
            "--filter=average:25",
            "--filter=spring:30",
            "--filter=adaptive",
        )
    )
    assert float(found["raw"][1]) == pytest.approx(100, rel=0.05)
    assert float(found["average:25"][2]) == pytest.approx(100 / 25**0.5, rel=0.15)
    assert float(found["average:25"][3]) == pytest.approx((25 - 1) / 2, abs=0.2)
    assert float(found["spring:30"][3]) == pytest.approx(30, abs=3)
    assert float(found["adaptive"][2]) < 10
    assert float(found["adaptive"][3]) < 0.3
    assert Path("steadystick-replay.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("shift", "delay"), [([], 0), (["--shift"], 5)])
def test_out_has_a_header_and_a_row_for_each_sample(command, recording, shift, delay):
    command(
        "replay",
        recording,
        "--filter",
        "median:1+weighted:1,1,1,1,1,1,1,1,1,1,1",
        "--out",
        "out.csv",
        *shift,
    )
    with open("out.csv") as file:
        header, *rows = csv.reader(file)
    assert header[:2] == ["time_us", "x"]
    times, raw, output = np.array(rows, dtype=int).T
    assert np.array_equal(np.c_[times, raw], np.loadtxt(recording, delimiter=",", skiprows=1))
    means = np.convolve(raw, np.ones(11) / 11, "valid")
    assert np.abs(output[10 - delay :][: len(means)] - means).max() <= 0.5


@pytest.mark.parametrize("rows", [1, 2, 3, 9, 30])
def test_a_tiny_recording_still_replays(command, rows):
    command(
        "replay",
        write(np.arange(rows) * 1000 + 20000),
        "--rate",
        1000,
        "--shift",
        "--out",
        "out.csv",
    )
    assert len(Path("out.csv").read_text().splitlines()) == rows + 1


def test_the_input_is_never_overwritten(command, recording):
    before = Path(recording).read_bytes()
    os.link(recording, "alias.png")
    for option, name in (
        ("--out", f"./{recording}"),
        ("--out", "alias.png"),
        ("--plot", "alias.png"),
    ):
        assert "would overwrite" in command("replay", recording, option, name, fails=True)
    assert Path(recording).read_bytes() == before


def test_a_files_name_stays_text_in_the_plot(command):
    name = write(np.full(50, 30000), name="$x^{[bold].csv")
    command("replay", name, "--plot", "plot.svg")
    assert name in Path("plot.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["stick.csv", "--filter", "kalman"], "a filter is adaptive"),
        (["stick.csv", "--filter", "average:0"], "size must be an integer in 1..4096, got 0"),
        (["stick.csv", "--out", "nowhere/out.csv"], "a folder that exists"),
        (["stick.csv", "--plot", "plot.docx"], ".png"),
    ],
)
def test_a_mistake_is_one_line(command, recording, arguments, message):
    assert message in command("replay", *arguments, fails=True)


def paste(output):
    names = {}
    exec("\n".join(output.splitlines()[-2:]), names)
    return names.get("stick") or names["axis"]


def test_tune_finds_nothing_wrong_with_a_good_stick_and_its_line_works(command, board):
    x, y = session(36000, 5000, 60000), session(31000, 3000, 62000)
    output = command("tune", write(noisy(x, 60, 1), noisy(y, 60, 2)))
    found = table(output)
    assert found["spikes"] == found["hum"] == found["clipping"] == ["none", "none"]
    assert int(found["noise"][0].split()[0]) == pytest.approx(60, abs=3)
    assert int(found["rest"][0].split()[0]) == pytest.approx(36000, abs=30)
    board.adcs[27].level = 31000
    stick = paste(output)
    for board.adcs[26].level, expected in ((36300, 0), (5000, -FULL), (60000, FULL)):
        assert settled(stick) == {(expected, 0)}


@pytest.mark.parametrize("hertz", [50, 60])
def test_tune_reports_each_fault(command, board, hertz):
    x = noisy(session(49000, 9000, 70000) + 141 * np.sin(2 * np.pi * hertz * TIMES), 50, 1)
    x[[300, 900, 901, 3000]] = 20000
    output = command("tune", write(x), "--pins", 28)
    found = table(output)
    assert found["spikes"] == ["3, up to 2 long"]
    assert found["hum"][0].startswith(f"{hertz} Hz")
    assert int(found["hum"][0].split()[2]) == pytest.approx(100, rel=0.15)
    assert float(found["clipping"][0].split("%")[0]) == pytest.approx(
        100 * np.mean(x > 65055), abs=0.1
    )
    assert "5 V" in output
    assert "Axis(28" in output
    assert "Median(5)" in output
    assert paste(output).calibration.x[1] == pytest.approx(49000, abs=50)


def test_tune_offers_no_calibration_from_a_stick_that_never_moved(command, board):
    output = command("tune", write(*(noisy(np.full(900, 33000.0), 40, seed) for seed in (1, 2))))
    assert output.splitlines()[-1] == "stick = Stick(26, 27, deadzone=3)"


@pytest.mark.parametrize(("came_from", "is_zero"), [(65000, True), (32768, False)])
def test_the_deadzone_covers_a_poor_return_but_not_a_gentle_hold(
    command, board, came_from, is_zero
):
    path = MotionBuilder(32768, 1000)
    for place, seconds in ((32768, 2), (came_from, 1), (35500, 1), (32768, 2)):
        path.glide(place, 0.1)
        path.hold(seconds)
    axis = paste(command("tune", write(noisy(path.motion().truth, 40, seed=1))))
    board.adcs[26].level = 35500
    for _ in range(600):
        axis.update()
    assert (axis.value == 0) == is_zero


def test_tune_warns_of_a_rest_that_the_board_would_not_take_as_the_centre(command):
    assert "centered=False" in command("tune", write(noisy(np.full(900, 9000.0), 40, seed=1)))


def test_demo_shows_less_jitter_and_no_lag(command):
    found = table(command("demo"))
    assert float(found["before: raw readings"][0]) == pytest.approx(160, rel=0.05)
    assert float(found["after: Stick, with an average of 32"][1]) == pytest.approx(15.5, abs=0.2)
    assert max(map(float, found["after: Stick, with its default filter"])) < 1
    assert Path("steadystick-demo.png").exists()
