"""Viper on MicroPython, and a stand-in that runs the very same lines on CPython.

docs/architecture.md has the rules that viper code keeps to here, and their reasons.
"""

import sys
from array import array

object = object  # so that _viper.pyi can tell mypy that viper's `object` is anything

if sys.implementation.name == "micropython":
    import micropython
    from micropython import const
    from uctypes import addressof as address

    ptr32 = uint = None  # the compiler knows these names; this only lets modules import them
    _Words = array
else:
    from operator import index
    from types import FunctionType, SimpleNamespace

    class _Words(array):
        """Serves as its own address: adding bytes to it gives the words from there on."""

        def __add__(self, offset: int) -> object:
            return memoryview(self)[offset >> 2 :] if offset else self

    def _unchanged(value: object) -> object:
        return value

    def _viper(function: FunctionType) -> object:
        # Viper's int, as a cast or an annotation, takes any integer and no float. So does index().
        names = dict(function.__globals__, int=index)
        body = FunctionType(function.__code__, names, closure=function.__closure__)
        parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
        integers = [
            n for n, name in enumerate(parameters) if function.__annotations__.get(name) is int
        ]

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
        heap_lock=int,
        heap_unlock=int,
    )
    address = const = ptr32 = uint = _unchanged


def words(count: int) -> array:
    """Return `count` 32-bit words, all zero. Whoever passes on its address must keep it alive."""
    return _Words("i", [0] * count)
