"""`steadystick demo`."""

from pathlib import Path

import pytest
from sessions import table


def test_demo_shows_less_jitter_and_no_lag(command):
    found = table(command("demo"))
    assert float(found["before: raw readings"][0]) == pytest.approx(160, rel=0.05)
    assert float(found["after: Stick, with an average of 32"][1]) == pytest.approx(15.5, abs=0.2)
    assert max(map(float, found["after: Stick, with its default filter"])) < 1
    assert Path("steadystick-demo.png").exists()
