"""`steadystick bench`: its table, and its timing on a clock that the test controls."""

import gc
import json

import pytest
from sessions import table

from steadystick_tools.commands import bench
from steadystick_tools.device.board import ON_BOARD


def test_the_table_compares_each_call_with_its_own_baseline(capsys):
    bench.show(
        [
            ["call", "float stick", 600, 9000, 960],
            ["call", "Stick.update, failsafe", 75, 80, 0],
            ["call", "stick.x", 15, 16, 0],
            ["share", "one stick", 7.44],
        ]
    )
    output = capsys.readouterr().out
    assert table(output)["Stick.update, failsafe"] == ["75.0", "80", "0", "8.0x"]
    assert table(output)["stick.x"][-1] == ""
    assert "one stick: 7.4%" in output


def test_a_call_is_timed_truly_and_its_worst_is_never_below_its_mean(pico, monkeypatch, capsys):
    monkeypatch.setattr(gc, "mem_alloc", lambda: 0, raising=False)
    names = {}
    exec((ON_BOARD / "timing.py").read_text().partition("\ndef measure_stick")[0], names)
    names["measure"]("steady", lambda sample: pico.stall_ms(0.014))
    names["measure"]("uneven", lambda sample: pico.stall_ms(0.1 if sample > 40000 else 0.01))
    steady, uneven = map(json.loads, capsys.readouterr().out.splitlines())
    assert steady == ["call", "steady", 14, 14, 0]
    assert uneven[2:4] == [pytest.approx(0.09 * 100 + 0.91 * 10), 100]
