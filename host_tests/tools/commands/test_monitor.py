"""`steadystick monitor`, fed with made-up samples."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.backend_bases import KeyEvent
from matplotlib.figure import Figure

from steadystick import Calibration
from steadystick_tools.analysis.live import View
from steadystick_tools.commands import monitor
from steadystick_tools.device.capture import Sample

TRAVEL = (13000, 33000, 53000)
SAVED = Calibration(TRAVEL, TRAVEL, 20, gate=(1000,) * 32)
RING = np.exp(-np.arange(400) * 0.0693) * np.cos(np.arange(400) * np.pi / 10)


def shown(xs, spec="adaptive", **settings):
    xs = np.r_[[33000] * 400, xs].astype(int).tolist()
    samples = (Sample(1000 * n, x, 33000) for n, x in enumerate(xs))
    live = monitor.start_live(samples, 2, spec, calibration=SAVED, **settings)
    figure = Figure()
    view = View(figure, live)
    for sample in samples:
        live.add(*sample)
    view.show()
    return figure, view, {panel.get_label(): panel for panel in figure.axes}


def test_it_shows_the_final_position_over_the_deadzone_and_the_gate():
    figure, _, panels = shown([43000] * 50, deadzone=10, margin=0)
    gate, raw, position = panels["p"].get_lines()
    assert np.hypot(*gate.get_xydata().T) == pytest.approx(100)
    assert panels["p"].patches[0].radius == 10
    assert raw.get_xydata()[-1] == pytest.approx([50, 0])
    assert position.get_xydata()[-1] == pytest.approx([100 * 40 / 90, 0], abs=0.5)
    noise = re.search(r"noise (\d+) +fault: none", figure.get_suptitle())
    assert int(noise[1]) < SAVED.noise  # where it started, and these readings have none


def test_a_fault_is_shown_beside_what_a_program_without_failsafe_would_get():
    title = shown([65535] * 9, "median:1")[0].get_suptitle()
    assert "position 32767, 0" in title and "ground wire" in title


@pytest.mark.parametrize(("snapback", "lowest"), [(False, -49), (True, 0)])
def test_space_freezes_the_last_release(snapback, lowest):
    moves = np.r_[np.linspace(0, 1, 100), np.ones(100), RING, np.zeros(3000)]
    figure, view, panels = shown(33000 + 20000 * moves, snapback=snapback)
    for expected in ((-50, lowest), (0, 0)):
        figure.canvas.callbacks.process(
            "key_press_event", KeyEvent("key_press_event", figure.canvas, " ")
        )
        view.show()
        assert [line.get_ydata().min() for line in panels["x"].get_lines()] == pytest.approx(
            expected, abs=5
        )


@pytest.mark.parametrize(
    ("contents", "found"),
    [('{"version": 1, "pins": {"a": {"x": [1, 2, 3]}}}', True), ("", False), ("{", False)],
)
def test_it_takes_the_boards_saved_calibration(contents, found):
    board = SimpleNamespace(run=lambda script: contents.encode().hex())
    assert monitor.saved_calibration(board, "a", 1) == (Calibration((1, 2, 3)) if found else None)


def test_with_no_window_it_says_so(command):
    monitor.plt.switch_backend("agg")
    assert "cannot open a window" in command("monitor", "--port", "unused", fails=True)
