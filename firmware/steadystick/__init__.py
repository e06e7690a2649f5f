"""A cheap analog stick, steady at rest and instant in motion."""

import sys

from .calibration import Calibration
from .calibration.guided import calibrate
from .filters.adaptive import AdaptiveSpring
from .filters.averages import SlidingAverage, WeightedAverage
from .filters.chain import Chain
from .filters.median import Median
from .filters.spring import Spring
from .stages import FULL
from .stick import Axis, Stick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .button import Button
    from .inputs.mux import Mux
    from .knob import Knob

__version__ = "0.2.0"

__all__ = (
    "FULL",
    "AdaptiveSpring",
    "Axis",
    "Button",
    "Calibration",
    "Chain",
    "Knob",
    "Median",
    "Mux",
    "SlidingAverage",
    "Spring",
    "Stick",
    "WeightedAverage",
    "calibrate",
)

# These cost no memory until a program names them.
_CLASSES = {"Button": "button", "Knob": "knob", "Mux": "inputs.mux"}
# Where 0.1.0 had each module, and where it is now.
_MOVED = {
    "adaptive": "filters.adaptive",
    "averages": "filters.averages",
    "chain": "filters.chain",
    "channel": "inputs.channel",
    "control": "sampling.control",
    "filter": "filters.base",
    "guided": "calibration.guided",
    "hardware": "inputs.hardware",
    "median": "filters.median",
    "rest": "calibration.rest",
    "shaping": "stages",
    "spring": "filters.spring",
    "startup": "calibration.startup",
    "storage": "calibration.storage",
}


def _module(path: str) -> object:
    return __import__(__name__ + "." + path, None, None, ("__name__",))


def __getattr__(name: str) -> object:
    if name in _CLASSES:
        return getattr(_module(_CLASSES[name]), name)
    if name in _MOVED:
        return _module(_MOVED[name])
    raise AttributeError(name)


class _NotYetLoaded:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> object:
        return getattr(_module(self._path), name)


for _old, _new in _MOVED.items():
    _alias: "Any" = sys.modules.get(__name__ + "." + _new) or _NotYetLoaded(_new)
    sys.modules[__name__ + "." + _old] = _alias
