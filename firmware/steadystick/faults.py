"""A fault's code, and the words for it."""

from ._viper import micropython, object, ptr32
from .sample.frame import FAULT, NEEDS_CONTROL, UNTOLD_FAULT

# A code is a kind, plus HIGH if the reading was high, plus OF_Y if the fault is on the y axis.
OPEN_SUPPLY = 1
OPEN_WIPER = 2
FIRST_SIGN = 3  # this kind and those above it are failsafe's
KIND_MASK = 7
HIGH = 8
OF_Y = 16


@micropython.viper
def report(frame: ptr32, fault: int) -> object:
    """Set the fault. The next read prints it, unless it replaces one of failsafe's signs."""
    if frame[FAULT] != fault and frame[FAULT] & KIND_MASK < FIRST_SIGN:
        frame[UNTOLD_FAULT] = fault
        frame[NEEDS_CONTROL] = 1
    frame[FAULT] = fault


def describe(fault: int, labels: tuple[str, str]) -> str:
    kind, name = fault & KIND_MASK, labels[fault // OF_Y]
    if kind >= FIRST_SIGN:
        from .failsafe import describe_sign

        return describe_sign(fault, labels)
    if kind == OPEN_WIPER:
        return f"{name} is floating: its wiper's wire is loose, or on another pin"
    if fault & HIGH:
        return f"{name} is stuck at 3V3: its ground wire is loose"
    return f"{name} is stuck at 0 V: its 3V3 wire, the supply, is loose"
