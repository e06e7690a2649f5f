"""Stand-ins for MicroPython's own names, so that the very same viper lines run on CPython."""

import array as plain
from collections.abc import Callable
from operator import index
from types import FunctionType, SimpleNamespace


class array(plain.array):
    """Serves as its own address: adding bytes to it gives the words from there on."""

    def __add__(self, offset: int) -> memoryview:
        return memoryview(self)[offset // self.itemsize :]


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
    alloc_emergency_exception_buf=int,
    heap_lock=int,
    heap_unlock=int,
)
address = const = ptr8 = ptr32 = uint = _unchanged
