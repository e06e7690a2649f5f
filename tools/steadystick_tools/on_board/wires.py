"""Prints what is wrong with the wires, if the library is there to ask them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    PINS: Any = (26, 27)
    CENTERED = True

try:
    from steadystick import Mux
    from steadystick.calibration import wiring
    from steadystick.inputs.channel import open_channels
except ImportError:
    pass
else:
    sources = [each if isinstance(each, int) else Mux(each[0], each[2])[each[1]] for each in PINS]
    channels = open_channels(tuple(sources), 4, 0)
    for message in wiring.messages(channels, wiring.survey(channels, CENTERED)[1]):
        print(message)
