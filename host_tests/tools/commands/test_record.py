"""The host's side of a capture, fed with made-up lines."""

from pathlib import Path

import numpy as np
import pytest

from rig import TICKS
from steadystick_tools.commands import record
from steadystick_tools.console import UserError
from steadystick_tools.device import capture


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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pins", "26:0"], "needs both"),
        (["--pins", "26:8", "--select", "2,3,4"], "cannot reach 26:8"),
    ],
)
def test_a_multiplexers_channel_needs_its_select_pins(command, options, message):
    assert message in command("record", "out.csv", *options, fails=True)
