"""Stand-ins for MicroPython's own names, so that the very same viper lines run on CPython.

A board never gets this file: the build puts the real names in its place.
"""

import sys

if sys.implementation.name == "micropython":
    raise ImportError(
        "this is steadystick's source, which is not for a board: delete /lib/steadystick, "
        "and copy the project's firmware/compiled/steadystick there"
    )

import array as plain
from collections.abc import Callable
from operator import index
from types import FunctionType, SimpleNamespace

object = object  # so that viper.pyi can tell mypy that viper's `object` is anything


class array(plain.array):
    """Serves as its own address: adding bytes to it gives the words from there on."""

    def __add__(self, offset: int) -> memoryview:
        return memoryview(self)[offset // self.itemsize :]


class _Register:
    """A pointer to one of the chip's registers, which the pico fixture has in `mem32`."""

    def __init__(self, at: int) -> None:
        self._at = at

    def __getitem__(self, word: int) -> int:
        return sys.modules["machine"].mem32[self._at + 4 * word]

    def __setitem__(self, word: int, value: int) -> None:
        sys.modules["machine"].mem32[self._at + 4 * word] = value


def ptr32(at: object) -> object:
    return _Register(at) if type(at) is int else at


def _unchanged(value: object) -> object:
    return value


def _viper(function: FunctionType) -> Callable[..., object]:
    # Viper's int, as a cast or an annotation, takes any integer and no float. So does index().
    names = dict(function.__globals__, int=index)
    body = FunctionType(function.__code__, names, closure=function.__closure__)
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    integers = [n for n, name in enumerate(parameters) if function.__annotations__.get(name) is int]

    def converting(*arguments: object) -> object:
        converted = list(arguments)
        for place in integers:
            converted[place] = index(converted[place])
        return body(*converted)

    return converting if integers else body


micropython = SimpleNamespace(
    viper=_viper,
    native=_unchanged,
    schedule=lambda function, argument: function(argument),
    alloc_emergency_exception_buf=_unchanged,
    heap_lock=lambda: 0,
    heap_unlock=lambda: 0,
)
address = ptr8 = uint = _unchanged
