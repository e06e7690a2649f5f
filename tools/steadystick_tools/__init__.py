"""The `steadystick` command. It runs the firmware's own code."""

import importlib
import sys
from types import ModuleType
from typing import Any

# Where 0.1.0 had each module, and where it is now.
_MOVED = {
    **{name: f"device.{name}" for name in ("board", "bootsel", "capture", "emulator", "images")},
    **{name: f"analysis.{name}" for name in ("diagnosis", "filter_specs", "plots", "signals")},
    **{
        name: f"commands.{name}"
        for name in ("calibrate", "demo", "emulate", "flash", "monitor", "record", "replay", "tune")
    },
    "speed": "commands.bench",
}


def __getattr__(name: str) -> ModuleType:
    if name not in _MOVED:
        raise AttributeError(name)
    return importlib.import_module(f"{__name__}.{_MOVED[name]}")


class _Moved(ModuleType):
    """Loads the real module only once it is used, since some are slow to import."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        real = __getattr__(self.__name__.rpartition(".")[2])
        public = [each for each in vars(real) if not each.startswith("_")]
        return public if name == "__all__" else getattr(real, name)


sys.modules.update({f"{__name__}.{name}": _Moved(f"{__name__}.{name}") for name in _MOVED})
