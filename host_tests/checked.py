"""A second copy of the library, whose viper code runs on integers that check themselves.

The Pico wraps silently at 32 bits, and neither CPython nor 64-bit unix MicroPython shows it.
"""

import builtins
import importlib.util
import operator
import sys
from collections.abc import Sized
from types import FunctionType, ModuleType, SimpleNamespace

import steadystick
from steadystick.support import viper as _viper


class ViperError(AssertionError):
    pass


class Word(int):
    def __new__(cls, value):
        if not -(1 << 31) <= operator.index(value) < 1 << 31:
            raise ViperError(f"{value} does not fit in 32 bits")
        return super().__new__(cls, value)

    def __neg__(self):
        raise ViperError("-a and ~a also change a, up to MicroPython 1.28")

    __invert__ = __neg__

    def __abs__(self):
        return Word(int.__abs__(self))


def _checked(name):
    plain = getattr(int, name)
    return lambda self, other: Word(plain(self, other))


for _name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(Word, _method, _checked(_method))


def _cast(value):
    """An object is cut down to 32 bits, as on the Pico."""
    return Word((operator.index(value) + (1 << 31)) % (1 << 32) - (1 << 31))


def _buffer(at):
    return at.buffer if isinstance(at, Pointer) else at


class Pointer:
    def __init__(self, at):
        self.buffer = _viper.ptr32(int(at) if isinstance(at, int) else _buffer(at))

    def _place(self, index):
        if isinstance(self.buffer, Sized) and not 0 <= index < len(self.buffer):
            raise ViperError(f"word {index} is outside the array")
        return int(index)

    def __getitem__(self, index):
        return _cast(self.buffer[self._place(index)])

    def __setitem__(self, index, value):
        self.buffer[self._place(index)] = int(Word(value))


def viper(function):
    def word_range(*bounds):
        return map(Word, builtins.range(*bounds))

    names = dict(function.__globals__, int=_cast, range=word_range)
    body = FunctionType(function.__code__, names, closure=function.__closure__)
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    casts = [{int: Word, Pointer: Pointer}.get(function.__annotations__.get(n)) for n in parameters]

    def call(*arguments):
        result = body(*(c(a) if c else a for c, a in zip(casts, arguments, strict=True)))
        if isinstance(result, tuple):
            return tuple(map(int, result))
        if not isinstance(result, Word):
            return result
        if not -(1 << 30) <= result < 1 << 30:
            raise ViperError(f"returning {result} would allocate")
        return int(result)

    return call


def _load():
    stand_in = ModuleType("checked_steadystick.support.viper")
    stand_in.array, stand_in.object = _viper.array, _viper.object
    stand_in.ptr32 = stand_in.ptr8 = Pointer
    stand_in.address = stand_in.uint = _buffer
    stand_in.micropython = SimpleNamespace(**vars(_viper.micropython) | {"viper": viper})
    spec = importlib.util.spec_from_file_location("checked_steadystick", steadystick.__file__)
    package = importlib.util.module_from_spec(spec)
    sys.modules.update({spec.name: package, stand_in.__name__: stand_in})
    spec.loader.exec_module(package)
    return package


library = _load()
