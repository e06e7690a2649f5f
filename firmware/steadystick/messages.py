"""What a default stick says when something is amiss.

The build folds these numbers into the code that uses them, so a board loads the texts only when it
has one to show. `_numbers.message()` fills them in.
"""

NOT_AN_INTEGER = 0
NOT_A_NUMBER = 1
NOT_A_SHAPE = 2
NOT_A_NAME = 3
NOT_A_CALIBRATION = 4
NO_LIVE_ZONE = 5
IS_FIXED = 6
IS_NONE = 7
NO_BOARD = 8
NO_ADC = 9
SAME_PIN = 10
WAS_MOVING = 11
WAS_FAR_OUT = 12

TEXTS = {
    NOT_AN_INTEGER: "{} must be an integer in {}..{}, got {!r}",
    NOT_A_NUMBER: "{} must be a number in {}..{}, got {!r}",
    NOT_A_SHAPE: "shape must be 'circle' or 'square', got {!r}",
    NOT_A_NAME: "name must be some text, got {!r}",
    NOT_A_CALIBRATION: "calibration must be a Calibration of {}, got {!r}",
    NO_LIVE_ZONE: "deadzone + margin must be in 0..99, got {} + {}",
    IS_FIXED: "{} is fixed: give it when the control is made",
    IS_NONE: "{} cannot be set to None",
    NO_BOARD: "pins and timers need a board: on a computer, use pytest's pico fixture, "
    "or pass objects with read_u16() and call update()",
    NO_ADC: "a source must be a pin that has an ADC, which is GPIO 26, 27 or 28 (or 29 where it is "
    "free, or 40..47 on an RP2350B), or an object with read_u16(), got {!r}",
    SAME_PIN: "x and y must be different pins, got {} for both",
    WAS_MOVING: "{} was moving at start, or its pin is floating, so its centre is a guess",
    WAS_FAR_OUT: "{} read {} at start, far from the middle: if it was not held there, "
    "check that it runs on 3V3, or calibrate (an axis with no spring, such as a throttle or a "
    "knob, needs Axis(centered=False))",
}
