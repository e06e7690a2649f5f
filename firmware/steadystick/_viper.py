"""Viper on MicroPython, and a stand-in that runs the very same lines on CPython.

Rules for viper code in this package (docs/architecture.md gives the reasons):
keep intermediates within 32 bits, never read a negative word through a `ptr32`,
write `0 - a` for `-a`, and declare each `const` in the module that uses it.
"""

import sys
from array import array

if sys.implementation.name == "micropython":
    import micropython
    from micropython import const

    ptr32 = None  # the compiler knows the name; this only lets modules import it
else:
    from operator import index
    from types import FunctionType, SimpleNamespace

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

    micropython = SimpleNamespace(viper=_viper, native=_unchanged)
    const = ptr32 = _unchanged

__all__ = ("const", "micropython", "ptr32", "words")


def words(count: int) -> array:
    """Return `count` 32-bit words, all zero."""
    return array("i", (0 for _ in range(count)))
