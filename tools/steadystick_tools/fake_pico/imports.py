"""A program may import only what a board has, what is beside it, and what its test supplies."""

import importlib.util
import sys
from collections.abc import Callable, Container
from pathlib import Path
from types import ModuleType
from typing import Any

from .program import INSTALLED

# What is built into a Pico, and has the same name in CPython.
_SHARED = """array asyncio binascii builtins cmath collections errno gc hashlib heapq io json
    math os platform random re select struct sys time"""
SHARED_MODULES = _SHARED.split()
# CPython's would reach a real network, or run outside the board's time.
_WITHHELD = ("socket", "ssl", "_thread")
_NO_STAND_IN = "the pico fixture has no stand-in for it"


def _missing(name: str, reason: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"no module named '{name}': {reason}. Put its file beside your program or in lib/, "
        f'or call pico.supply("{name}", stand_in) before pico.run()'
    )


class Importer:
    def __init__(self, folders: list[Path], supplied: Container[str]) -> None:
        self._folders, self._supplied = folders, supplied
        self._namesakes: dict[str, ModuleType] = {}

    def load(self, real: Callable[..., Any], name: str, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        top = name.partition(".")[0]
        if top in self._supplied or top in (*SHARED_MODULES, "steadystick"):
            return real(name, *arguments, **options)
        if name in sys.stdlib_module_names and (own := self._namesake(name)):
            return own
        try:
            module = real(name, *arguments, **options)
        except ModuleNotFoundError as error:
            if error.name not in (name, top):  # it came from further in
                raise
            raise _missing(name, _NO_STAND_IN) from None
        origin = getattr(getattr(module, "__spec__", None), "origin", None) or ""
        if origin.startswith((*INSTALLED, "built-in", "frozen")):
            raise _missing(name, _NO_STAND_IN if top in _WITHHELD else "a board does not have it")
        return module

    def _namesake(self, name: str) -> ModuleType | None:
        """Return the program's own file of that name, and leave CPython's to everyone else."""
        for path in (folder / f"{name}.py" for folder in self._folders):
            spec = importlib.util.spec_from_file_location(name, path)
            if name not in self._namesakes and path.is_file() and spec and spec.loader:
                self._namesakes[name] = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(self._namesakes[name])
        return self._namesakes.get(name)
