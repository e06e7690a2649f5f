"""Runs the guided calibration."""

from steadystick import calibrate

TYPE_CHECKING = False
if TYPE_CHECKING:
    PINS, SECONDS, CENTERED = (26, 27), 6, True

calibrate(*PINS, seconds=SECONDS, centered=CENTERED)
