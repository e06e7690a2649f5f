"""A cheap analog stick, steady at rest and instant in motion."""

import gc
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._numbers import FULL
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
    from .stick import Axis, Stick

__version__ = "0.3.0"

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
_COLLECT_EVERY_BYTES = 3000
_ROOM_FOR_ALL_BYTES = 140_000
_MODULE_OF = {
    "FULL": "_numbers",
    "AdaptiveSpring": "filters.adaptive",
    "Axis": "stick",
    "Button": "button",
    "Calibration": "calibration.values",
    "Chain": "filters.chain",
    "Cursor": "cursor",
    "Dpad": "dpad",
    "Knob": "knob",
    "Median": "filters.median",
    "Mux": "inputs.mux",
    "SlidingAverage": "filters.averages",
    "Spring": "filters.spring",
    "Stick": "stick",
    "WeightedAverage": "filters.averages",
    "calibrate": "calibration.guided",
}


def __getattr__(name: str) -> object:
    """Import a public name when it is first used. Until then it costs no memory."""
    if name not in _MODULE_OF:
        raise AttributeError(f"steadystick has no {name}")
    # Each file that is loaded leaves a kB of garbage. Collecting it as we go keeps the heap whole.
    threshold = gc.threshold() if __file__.endswith(".mpy") else None
    try:
        if threshold is not None:
            gc.threshold(_COLLECT_EVERY_BYTES)
        module = __import__(_MODULE_OF[name], globals(), None, (name,), 1)
    finally:
        if threshold is not None:
            gc.threshold(threshold)
    globals()[name] = getattr(module, name)
    return globals()[name]


# Before MicroPython 1.26, `import *` sees only the names that are already loaded.
if sys.implementation.version < (1, 26) and gc.mem_free() > _ROOM_FOR_ALL_BYTES:
    for _name in __all__:
        __getattr__(_name)
