"""Prints what is wrong with the wires, if the library is there to ask them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    PINS: Any = (26, 27)

try:
    from steadystick import Mux
    from steadystick.calibration.wiring import wire_fault
except ImportError:
    pass
else:
    sources = [each if isinstance(each, int) else Mux(each[0], each[2])[each[1]] for each in PINS]
    fault = wire_fault(*sources)
    if fault:
        print(fault)
