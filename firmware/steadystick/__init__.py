"""A cheap analog stick, steady at rest and instant in motion."""

from .adaptive import AdaptiveSpring
from .averages import SlidingAverage, WeightedAverage
from .calibration import Calibration
from .chain import Chain
from .guided import calibrate
from .median import Median
from .shaping import FULL
from .spring import Spring
from .stick import Axis, Stick

__version__ = "0.1.0"

__all__ = (
    "FULL",
    "AdaptiveSpring",
    "Axis",
    "Calibration",
    "Chain",
    "Median",
    "SlidingAverage",
    "Spring",
    "Stick",
    "WeightedAverage",
    "calibrate",
)
