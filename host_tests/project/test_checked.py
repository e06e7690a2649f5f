"""The 32-bit check catches what it claims to."""

from array import array
from pathlib import Path

import pytest

import checked
from checked import Pointer, ViperError, viper
from steadystick.filters import averages


def test_a_planted_overflow_in_a_real_filter_is_caught():
    source = Path(averages.__file__).read_text()
    # Right on CPython, since the shift is undone, and wrong on a Pico.
    planted = source.replace(
        "(state[TOTAL] + (size >> 1))", "((state[TOTAL] << 4 >> 4) + (size >> 1))"
    )
    assert planted != source
    names = {"__package__": "checked_steadystick.filters", "__name__": "planted"}
    exec(planted, names)
    assert checked.library.SlidingAverage(4096).update(65535) == 65535
    with pytest.raises(ViperError, match="32 bits"):
        names["SlidingAverage"](4096).update(65535)


def test_words_are_signed():
    def halved(state: Pointer):
        state[0] = -7
        return state[0] >> 1

    assert viper(halved)(array("i", [0])) == -4


def negation(state: Pointer):
    return -state[0]


def stray_index(state: Pointer):
    return state[-1]


def large_result(state: Pointer):
    return state[0] + (1 << 30)


@pytest.mark.parametrize("trap", [negation, stray_index, large_result])
def test_the_other_viper_traps_are_caught(trap):
    with pytest.raises(ViperError):
        viper(trap)(array("i", [0]))
