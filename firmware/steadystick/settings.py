"""What a `Stick`, an `Axis` or a `Knob` was given, and apart from that, what it found."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .support.types import Range, Shape, Smoother, Source, SwitchSource, Travel

if TYPE_CHECKING:
    from .calibration.values import Calibration
    from .safety.probe import Probe
    from .safety.wires import WireCheck
    from .support.steps import Step


class Settings:
    """The options that a control has. A value here stands in where a control lacks the option."""

    anti_deadzone: float
    axis_snap: float = 0
    button: SwitchSource | None
    calibration: "Calibration | None"
    centered = True
    check_wires: bool
    curve: int
    deadzone: float
    failsafe: bool
    invert = False
    invert_x = False
    invert_y = False
    margin: float
    name: str | None
    oversample: int | None
    range: Range | None
    rate_hz: int | None
    rotate: float = 0
    settle_reads: int
    shape: Shape = "circle"
    smoothing: Callable[[], Smoother] | None
    snapback: bool
    steadiness: int
    track_center: bool

    def __init__(self, **options: Any) -> None:
        for name in options:
            setattr(self, name, options[name])


class Rig:
    """What start.py found out about a control's sources, once."""

    sources: tuple[Source, ...]
    is_knob: bool  # so it has no rest, and keeps its value when a stick would read 0
    keys: list[Any]  # each is the name of a pin, or else the source itself
    labels: list[str]  # of each axis, for messages
    is_on_pins: bool
    is_slow: bool  # a read takes milliseconds
    rate_hz: int  # these two were given, or else fit the sources
    oversample: int
    button: object  # opened, only if it has one
    reader: "Step"
    wires: "WireCheck | None"
    probes: "list[Probe]"  # of its pins, only if it has both `wires` and `failsafe`
    places: list[int]  # where each axis was
    noise: int
    guess: list[Travel]  # what it goes by, with no calibration
