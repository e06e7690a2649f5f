"""`steadystick replay`."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
from sessions import session, table, write, write_flicks

from steadystick_tools.analysis.signals import noisy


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


@pytest.mark.parametrize("rate_hz", [8, 20, 60])
def test_a_flick_in_a_slow_log_is_no_jitter(command, rate_hz):
    output = command("replay", write_flicks(noise=40), "--rate", rate_hz)
    raw = [line.split("|") for line in output.splitlines() if line.startswith("| raw")]
    assert [float(cells[4]) for cells in raw] == pytest.approx([40, 40], rel=0.25)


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
        (["stick.csv", "--plot", "plot.pgf"], ".png"),
    ],
)
def test_a_mistake_is_one_line(command, recording, arguments, message):
    assert message in command("replay", *arguments, fails=True)


def test_out_has_no_row_for_a_missing_sample(command):
    Path("gap.csv").write_text(
        "ms,x\n0,10000\n1,10000\n2,10000\n3,10000\n7,14000\n8,14000\n9,14000\n"
    )
    command("replay", "gap.csv", "--filter", "average:2", "--out", "out.csv")
    assert Path("out.csv").read_text().splitlines()[4:6] == ["3000,10000,10000", "7000,14000,13500"]


@pytest.mark.parametrize(("option", "name"), [("--out", "other.csv"), ("--plot", "other.png")])
def test_another_file_is_kept(command, option, name):
    path = write(session(33000, 4000, 62000)[:500])
    Path(name).write_bytes(Path(path).read_bytes())
    assert "choose another name" in command("replay", path, option, name, fails=True)
    assert Path(name).read_bytes() == Path(path).read_bytes()


@pytest.mark.parametrize("plot", ["out.png", "out.svg", "out.pdf"])
def test_an_earlier_result_is_replaced(command, plot):
    path = write(session(33000, 4000, 62000)[:500])
    for spec in ("weighted:1,2", "median", "spring:5"):
        command("replay", path, "--filter", spec, "--out", "out.csv", "--plot", plot)
    assert Path("out.csv").read_text().startswith("time_us,x,x spring:5")


@pytest.mark.parametrize("leaves_at", [1340, 1385, 1398])
def test_leaving_a_rail_is_no_rest(command, leaves_at):
    x = np.r_[np.full(leaves_at, -500), np.linspace(-500, 30000, 300), np.full(1500, 30000)]
    assert float(table(command("replay", write(noisy(x, 60, 1))))["adaptive"][2]) < 10


def test_a_short_tap_is_no_rest(command):
    x = np.full(3000, 30000.0)
    x[1480:1520] += 8000 * np.hanning(40)
    assert float(table(command("replay", write(noisy(x, 60, 1))))["adaptive"][2]) < 10
