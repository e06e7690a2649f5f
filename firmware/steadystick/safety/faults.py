"""Each fault's code, and the words for it. A board loads the words only when it needs them."""

from ..support.rules import MIDDLE

# A code is a kind, plus HIGH if the reading was high, plus OF_Y if the fault is on the y axis.
# The wire check proves these kinds:
OPEN_SUPPLY = 1
OPEN_WIPER = 2
# To failsafe, these are signs of one:
FIRST_SIGN = 3
OUTSIDE = 3
STARTED = 4
JUMPED = 5
FLOATING = 6
RAISED = 7
SOFT = 8
KIND_MASK = 15
HIGH = 16
OF_Y = 32

THROTTLE_ADVICE = "a throttle needs an Axis of its own, with centered=False"


def rail_causes(level: int) -> str:
    """Return what would pin a wiper to the rail that `level` is near."""
    if level > MIDDLE:
        return "its ground wire is loose, the pin is shorted to 3V3, or the stick is wired to 5 V"
    return "its 3V3 wire is loose, or the pin is shorted to ground"


def describe(fault: int, labels: list[str]) -> str:
    kind, name = fault & KIND_MASK, labels[fault // OF_Y]
    causes = rail_causes(2 * MIDDLE if fault & HIGH else 0)
    if kind in (OPEN_WIPER, FLOATING):
        return f"{name} is floating: its wiper's wire is loose, or on another pin"
    if kind in (OPEN_SUPPLY, SOFT) and fault & HIGH:
        return f"{name} is stuck at 3V3: its ground wire is loose"
    if kind in (OPEN_SUPPLY, SOFT):
        return f"{name} is stuck at 0 V: its 3V3 wire, the supply, is loose"
    if kind == OUTSIDE:
        return f"{name} is well outside its travel: likely {causes}"
    if kind == JUMPED:
        return f"{name} jumped to a rail: likely {causes}"
    if kind == STARTED:
        return f"{name} started at a rail: either it is held there ({THROTTLE_ADVICE}), or {causes}"
    return "a source raised an error: check its power, and the wires of its bus"
