"""A fault's code, and the words for it. Viper stages repeat the numbers that they use."""

from ._viper import const
from .rules import rail_fault

# A fault is one of these, plus HIGH if the reading was, plus OF_Y. The first five are failsafe's.
OUTSIDE = const(1)
JUMPED = const(2)
FLOATING = const(3)
STARTED_AT_RAIL = const(4)
SOURCE_RAISED = const(5)
OPEN_SUPPLY = const(6)
OPEN_WIPER = const(7)
KIND_MASK = const(7)
HIGH = const(8)
OF_Y = const(16)


def describe(fault: int, labels: "list[str]") -> str:
    kind, name = fault & KIND_MASK, labels[fault // OF_Y]
    if kind == SOURCE_RAISED:
        return "a source raised an error: check its power, and the wires of its bus"
    if kind in (FLOATING, OPEN_WIPER):
        return f"{name} is floating: its wiper's wire is loose, or on another pin"
    if kind == OPEN_SUPPLY:
        rail, wire = ("3V3", "ground wire") if fault & HIGH else ("0 V", "3V3 wire, the supply,")
        return f"{name} is stuck at {rail}: its {wire} is loose"
    causes = rail_fault(65535 if fault & HIGH else 0)
    if kind == STARTED_AT_RAIL:
        return f"{name} started at a rail: either it is held there, or {causes}"
    what = "is well outside its travel" if kind == OUTSIDE else "jumped to a rail"
    return f"{name} {what}: likely {causes}"
