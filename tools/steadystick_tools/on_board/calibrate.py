"""Runs the guided calibration."""

from steadystick import Mux, calibrate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    PINS: Any = (26, 27)
    SECONDS, CENTERED, NAME, MARKS = 6, True, None, 0

sources = [each if isinstance(each, int) else Mux(each[0], each[2])[each[1]] for each in PINS]
calibrate(*sources, seconds=SECONDS, centered=CENTERED, name=NAME, marks=MARKS)
