"""A second copy of the library, whose viper code runs on integers that check themselves.

The Pico wraps silently at 32 bits, and neither CPython nor 64-bit unix MicroPython shows it.
"""

import builtins
import importlib.util
import operator
import sys
from types import FunctionType, ModuleType, SimpleNamespace

import steadystick
from steadystick import _viper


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


def _checked(name):
    plain = getattr(int, name)
    return lambda self, other: Word(plain(self, other))


for _name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(Word, _method, _checked(_method))


class Negative:
    """A negative word. 64-bit unix reads it as positive, so only its own 32 bits may be used."""

    def __init__(self, word, bits=32):
        self.word, self.bits = word, bits

    def __rshift__(self, places):
        return Negative(self.word >> places, self.bits - places)

    def __and__(self, mask):
        return Word(self.word & mask) if 0 <= mask < 1 << self.bits else self.misread()

    def __eq__(self, other):
        return isinstance(other, Negative) and other.word == self.word

    def misread(self, *_):
        raise ViperError(f"{self.word} is stored negative, which 64-bit unix would misread")

    __index__ = __bool__ = __lt__ = __gt__ = __add__ = __sub__ = __mul__ = misread
    __radd__ = __rsub__ = __rmul__ = misread


class Pointer:
    def __init__(self, buffer):
        self.buffer = buffer.buffer if isinstance(buffer, Pointer) else buffer

    def _place(self, index):
        if not 0 <= index < len(self.buffer):
            raise ViperError(f"word {index} is outside the array")
        return index

    def __getitem__(self, index):
        word = self.buffer[self._place(index)]
        return Negative(word) if word < 0 else Word(word)

    def __setitem__(self, index, value):
        self.buffer[self._place(index)] = value.word if isinstance(value, Negative) else Word(value)


def viper(function):
    def word_range(*bounds):
        return map(Word, builtins.range(*bounds))

    def cast(value):  # an object is cut down to 32 bits, as on the Pico
        return Word((operator.index(value) + (1 << 31)) % (1 << 32) - (1 << 31))

    names = dict(function.__globals__, int=cast, range=word_range)
    body = FunctionType(function.__code__, names, closure=function.__closure__)
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    casts = [{int: Word, Pointer: Pointer}.get(function.__annotations__.get(n)) for n in parameters]

    def call(*arguments):
        result = body(*(c(a) if c else a for c, a in zip(casts, arguments, strict=True)))
        if isinstance(result, Negative):
            result.misread()
        if isinstance(result, tuple):
            return tuple(map(int, result))
        if not isinstance(result, Word):
            return result
        if not -(1 << 30) <= result < 1 << 30:
            raise ViperError(f"returning {result} would allocate")
        return int(result)

    return call


def _load():
    stand_in = ModuleType("checked_steadystick._viper")
    for name in ("address", "const", "object", "records", "shortcut", "words"):
        setattr(stand_in, name, getattr(_viper, name))
    stand_in.ptr32 = Pointer
    stand_in.uint = lambda at: at.buffer if isinstance(at, Pointer) else at
    stand_in.micropython = SimpleNamespace(**vars(_viper.micropython) | {"viper": viper})
    spec = importlib.util.spec_from_file_location("checked_steadystick", steadystick.__file__)
    package = importlib.util.module_from_spec(spec)
    sys.modules.update({spec.name: package, stand_in.__name__: stand_in})
    spec.loader.exec_module(package)
    return package


library = _load()
