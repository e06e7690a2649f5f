"""The host's side of a capture, fed with made-up lines."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from rig import TICKS
from steadystick_tools import capture, monitor, record
from steadystick_tools.console import UserError


def lines(times, end=None):
    for start in range(0, len(times), 16):
        yield "".join(
            f"{time % TICKS:08x}{30000 + time // 1000 % 2:04x}{1234:04x}"
            for time in times[start : start + 16]
        )
    if end:
        raise end


def rows():
    return np.loadtxt("out.csv", int, delimiter=",", skiprows=1)


def test_time_runs_on_across_the_wrap_and_drops_are_counted(capsys):
    kept = [n for n in range(67) if n not in (5, 6, 40)]
    noise = [">>> ", "12ab"]
    samples = capture.decode([*noise, *lines([TICKS - 20_000 + 1000 * n for n in kept])])
    record.save(samples, Path("out.csv"), 2, seconds=0.06)
    assert list(rows()[:, 0]) == [1000 * n for n in kept if n < 60]
    assert set(rows()[:, 2]) == {1234}
    assert "57 samples to out.csv; 3 dropped" in capsys.readouterr().out


def test_ctrl_c_keeps_what_was_captured():
    record.save(
        capture.decode(lines(range(0, 32000, 1000), KeyboardInterrupt)), Path("out.csv"), 1, 9
    )
    assert rows().shape == (32, 2)


def test_unplugging_keeps_what_was_captured():
    with pytest.raises(UserError, match="unplugged; what was captured is kept"):
        record.save(capture.decode(lines(range(0, 32000, 1000), OSError)), Path("out.csv"), 2, 9)
    assert rows().shape == (32, 3)


def test_an_earlier_recording_is_not_overwritten(command):
    Path("out.csv").write_text("precious")
    assert "there already" in command("record", "out.csv", "--port", "unused", fails=True)
    assert Path("out.csv").read_text() == "precious"


def test_the_view_shows_raw_and_smoothed_in_time_and_on_the_plane():
    samples = (capture.Sample(1000 * n, 30000 + 200 * (n % 2), 500) for n in range(400))
    figure = Figure()
    monitor.View(figure, "average:2").show(list(monitor.smooth_live(samples, "average:2")))
    panels = {panel.get_label(): panel.get_lines() for panel in figure.axes}
    assert [list(line.get_ydata()[-2:]) for line in panels["x"]] == [[30000, 30200], [30100, 30100]]
    assert [list(line.get_xydata()[-1]) for line in panels["p"]] == [[30200, 500], [30100, 500]]


def test_monitor_with_no_window_says_so(command):
    monitor.plt.switch_backend("agg")
    assert "cannot open a window" in command("monitor", "--port", "unused", fails=True)
