"""A cheap analog stick, steady at rest and instant in motion."""

import gc

from .support.viper import object  # first, since it refuses to be compiled on a board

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
    from .inputs.mux import Mux
    from .knob import Knob
    from .stick import Stick
    from .support.numbers import FULL

__version__ = "0.4.0"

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
# The module of each, in that order. As one string, they take a third of the memory.
_MODULES = (
    "support.numbers filters.adaptive axis button calibration.values filters.chain cursor dpad knob "
    "filters.median inputs.mux filters.averages filters.spring stick filters.averages "
    "calibration.guided"
)
NEEDS_MEMORY = "steadystick needs 52 kB of free memory to start, and keeps 40 kB"


def __getattr__(name: str) -> object:
    """Import a public name when it is first used. Until then it costs no memory."""
    if name not in __all__:
        raise AttributeError("steadystick has no " + name)
    path = _MODULES.split()[__all__.index(name)]
    try:
        module = __import__(path, globals(), None, (name,), 1)
    except MemoryError:
        raise MemoryError(NEEDS_MEMORY)  # noqa: B904  # MicroPython cannot chain errors
    gc.collect()  # or the next objects land among garbage, and split the heap
    globals()[name] = getattr(module, name)
    return globals()[name]
