"""A cheap analog stick, steady at rest and instant in motion."""

from .support.numbers import FULL
from .support.viper import object  # which refuses to be compiled on a board

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .axis import Axis
    from .button import Button
    from .calibration.guided import calibrate
    from .calibration.values import Calibration
    from .cursor import Cursor
    from .dpad import Dpad
    from .filters.adaptive import AdaptiveSpring
    from .filters.averages import SlidingAverage, WeightedAverage
    from .filters.chain import Chain
    from .filters.median import Median
    from .filters.spring import Spring
    from .gamepad import Gamepad as Gamepad  # which `import *` leaves out, since it is large
    from .inputs.mux import Mux
    from .knob import Knob
    from .stick import Stick

__version__ = "0.5.0"
_NO_ROOM = "make any large buffer first, and leave 52 kB or more for a stick"

__all__ = (
    "FULL",
    "AdaptiveSpring",
    "Axis",
    "Button",
    "Calibration",
    "Chain",
    "Cursor",
    "Dpad",
    "Knob",
    "Median",
    "Mux",
    "SlidingAverage",
    "Spring",
    "Stick",
    "WeightedAverage",
    "calibrate",
)
_MODULES = dict(  # with keywords, since MicroPython's dir() finds no long name that is in quotes
    AdaptiveSpring="filters.adaptive",
    Axis="axis",
    Button="button",
    Calibration="calibration.values",
    Chain="filters.chain",
    Cursor="cursor",
    Dpad="dpad",
    FULL="support.numbers",
    Gamepad="gamepad",
    Knob="knob",
    Median="filters.median",
    Mux="inputs.mux",
    SlidingAverage="filters.averages",
    Spring="filters.spring",
    Stick="stick",
    WeightedAverage="filters.averages",
    calibrate="calibration.guided",
)


if not TYPE_CHECKING:  # or a checker would accept any name

    def __getattr__(name: str) -> object:
        """Import a public name when it is first used. Until then it costs no memory."""
        import gc

        if name not in _MODULES:
            raise AttributeError("steadystick has no " + name)
        try:
            module = __import__(_MODULES[name], globals(), None, (name,), 1)
        except MemoryError:
            raise MemoryError(_NO_ROOM)  # noqa: B904  # MicroPython cannot chain errors
        gc.collect()  # or the next objects land among garbage, and split the heap
        globals()[name] = getattr(module, name)
        return globals()[name]

    __dir__ = _MODULES.keys
