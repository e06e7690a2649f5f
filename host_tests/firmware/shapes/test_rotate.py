"""`rotate`: a stick that is mounted askew."""

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import FULL, drive, glide, plain

PUSHES = np.exp(1j * np.radians(np.arange(0, 360, 23)))


def held(stick, sources, push):
    place = (32768 + FULL * push.real, 32768 + FULL * push.imag)
    drive(stick, sources, glide([each.level for each in sources], place, 25))
    x, y = drive(stick, sources, [place] * 25)[-1]
    return complex(x, y) / FULL


def degrees_between(first, second):
    return abs(np.degrees(np.angle(first / second)))


def on_the_square(push):
    return push / max(abs(push.real), abs(push.imag))


@pytest.mark.parametrize("degrees", [15, -15, 45, 90, 200.5, 360])
@pytest.mark.parametrize("shape", ["circle", "square"])
def test_it_is_within_a_degree_and_full_all_round(degrees, shape):
    stick, *sources = plain(
        steadystick, rotate=degrees, shape=shape, snapback=False, deadzone=5, margin=3
    )
    mounted = np.exp(-1j * np.radians(degrees))
    for push in PUSHES:
        rim = on_the_square(push * mounted) if shape == "square" else push * mounted
        assert degrees_between(held(stick, sources, 0.6 * rim), push) < 0.3
        seen = held(stick, sources, rim)
        # In the margin, a square takes a push that is near a corner into it.
        assert degrees_between(seen, push) < (1.5 if shape == "square" else 1)
        assert abs(seen) == pytest.approx(
            abs(on_the_square(seen)) if shape == "square" else 1, 1e-3
        )


def test_a_corner_does_not_overflow_and_a_right_angle_is_exact():
    stick, *sources = plain(checked, rotate=45, snapback=False)
    assert held(stick, sources, 1 + 1j) == 1j
    stick.rotate = 90
    assert drive(stick, sources, [(42768, 32768)] * 300)[-1].tolist() == [0, 10000]


@pytest.mark.parametrize("inverted", [["invert_x"], ["invert_y"], ["invert_x", "invert_y"]])
def test_it_turns_what_the_program_sees_anticlockwise(inverted):
    stick, *sources = plain(steadystick, snapback=False, **dict.fromkeys(inverted, True))
    before = held(stick, sources, 0.3 + 0.4j)
    stick.rotate = 30
    assert held(stick, sources, 0.3 + 0.4j) / before == pytest.approx(
        np.exp(1j * np.pi / 6), abs=1e-3
    )
