"""Finding the saved calibration for a new control."""

from ..inputs.hardware import SAVED_PATH
from ..support.types import Say
from .entries import key_of_pins
from .saved import look_up
from .values import Calibration


def find(keys: list[str | None], name: str | None, is_knob: bool, warn: Say) -> Calibration | None:
    """Return what is saved for a control. A file that cannot be used is only a warning."""
    pins = key_of_pins(keys)
    if not (name or pins):
        return None
    try:
        with open(SAVED_PATH, "rb") as file:
            found = look_up(file.read(), name, pins, may_borrow=not is_knob)
        if not found or len(found.travels()) >= len(keys):
            return found
        problem = f"the calibration saved as {repr(name)} has one axis"
    except ValueError as error:
        problem = str(error)
    except (OSError, MemoryError) as error:
        problem = f"{SAVED_PATH} cannot be read ({repr(error)})"
    warn(problem + ". The file is kept, and the stick runs without it")
    return None
