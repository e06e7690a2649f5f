"""Viper, and the arrays that it works on. docs/architecture.md has its rules, and their reasons."""

import sys

object = object  # so that _viper.pyi can tell mypy that viper's `object` is anything

if sys.implementation.name == "micropython":
    from array import array

    import micropython
    from micropython import const
    from uctypes import addressof as address

    ptr8 = ptr32 = uint = None  # the compiler knows these names; this only lets modules import them
else:
    from ._cpython import address, array, const, micropython, ptr8, ptr32, uint

_NEXT = const(0)
_WORD_BYTES = const(4)


def words(count: int) -> array:
    """Return `count` 32-bit words, all zero. Whoever passes on its address must keep it alive."""
    return array("i", bytearray(_WORD_BYTES * count))


def records(axes: int, size: int, spare: int = 0) -> list:
    """Return a record of `size` words for each of one or two axes, with `spare` words after them.

    A record's first word is the distance in bytes to the next record, or 0 in the last.
    """
    first = words(axes * size + spare)
    if axes == 1:
        return [first]
    first[_NEXT] = _WORD_BYTES * size
    return [first, memoryview(first)[size:]]


def shortcut(instance: object, kind: type, update: object) -> None:
    """Let `update` be called with no method in between, unless a subclass has its own."""
    if type(instance).update is kind.update:
        instance.update = update
