"""A fault's code, and the words for it. Viper stages repeat the numbers that they use."""

from ._viper import const
from .rules import rail_fault

# A fault is one of these, plus HIGH if the reading was, plus OF_Y. The first five are only likely.
OUTSIDE = const(1)
JUMPED = const(2)
FLOATING = const(3)
STARTED_AT_RAIL = const(4)
SOURCE_RAISED = const(5)
CUT = const(6)
LOOSE = const(7)
KIND = const(7)
HIGH = const(8)
OF_Y = const(16)


def describe(fault: int, labels: "list[str]") -> str:
    kind, name = fault & KIND, labels[fault // OF_Y]
    if kind == SOURCE_RAISED:
        return "a source raised an error: check its power, and the wires of its bus"
    if kind in (FLOATING, LOOSE):
        return f"{name} is floating: its wiper's wire is loose, or on another pin"
    if kind == CUT:
        rail, wire = ("3V3", "ground wire") if fault & HIGH else ("0 V", "3V3 wire, the supply,")
        return f"{name} is stuck at {rail}: its {wire} is loose"
    wire = rail_fault(65535 if fault & HIGH else 0)
    if kind == STARTED_AT_RAIL:
        return f"{name} started at a rail: either it is held there, or {wire}"
    what = "is well outside its travel" if kind == OUTSIDE else "jumped to a rail"
    return f"{name} {what}: likely {wire}"
