"""Learning a gate, using it, and axis_snap."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steadystick
from checked import library as checked
from rig import EVEN, FULL, Source, drive, plain

ANGLES = np.radians(np.arange(0, 360, 0.5))


def polygon(sides, tilt_degrees):
    def reach(angle):
        wedge = 2 * np.pi / sides
        return np.cos(wedge / 2) / np.cos((angle - np.radians(tilt_degrees)) % wedge - wedge / 2)

    return reach


GATES = {
    "round": lambda angle: 1 + 0 * angle,
    "square": polygon(4, 45),
    "octagon": polygon(8, 0),
    "tilted octagon": polygon(8, 10),
    "tilted square": polygon(4, 33),
    "diamond": polygon(4, 0),
}


def rim(gate, angle):
    """In counts, with a different travel on each side."""
    x, y = gate(angle) * np.cos(angle), gate(angle) * np.sin(angle)
    return 34000 + x * np.where(x > 0, 25000, 30000), 31000 + y * np.where(y > 0, 29000, 22000)


def learn(pico, gate, angle_at=lambda seconds: 7 * seconds, reach_at=lambda seconds: 1):
    said, noise = [], Source(30000, 80)

    def level(seconds, axis):
        angle = angle_at(seconds)
        reach = reach_at(seconds) if len(said) > 1 else 0
        return rim(lambda angle: reach * gate(angle), angle)[axis] + noise.read_u16() - 30000

    pico.adc[26], pico.adc[27] = (
        lambda seconds, axis=axis: level(seconds, axis) for axis in (0, 1)
    )
    return steadystick.calibrate(26, 27, seconds=4, oversample=1, say=said.append), said


def outputs(calibration, levels, library=steadystick, **options):
    # The sources start in the middle, which is not this calibration's rest.
    options |= {"track_center": False, "smoothing": lambda: library.Median(1)}
    stick, *sources = plain(library, calibration=calibration.but(noise=0), **options)
    return drive(stick, sources, levels) / FULL


@pytest.mark.parametrize("name", GATES)
def test_the_rim_is_full_all_round_and_reaches_the_corners(pico, name):
    calibration, _ = learn(pico, GATES[name])
    assert calibration == steadystick.Stick(26, 27).calibration
    edge = np.transpose(rim(GATES[name], ANGLES))
    assert np.hypot(*outputs(calibration, edge).T).min() >= 0.99
    square = outputs(calibration, edge, shape="square", margin=3)
    assert np.abs(square).max(axis=1).min() == 1
    for corner in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        assert (square * corner).min(axis=1).max() == 1

    inside = np.transpose(rim(lambda angle: 0.6 * GATES[name](angle), ANGLES))
    shaped, unshaped = outputs(calibration, inside), outputs(calibration.but(gate=None), inside)
    # A corner between two of the 32 directions is cut, and so is full a little early.
    assert np.hypot(*shaped.T) == pytest.approx(0.6, rel=0.12 if "tilted" in name else 0.07)
    assert np.abs(np.angle((shaped @ [1, 1j]) / (unshaped @ [1, 1j]))).max() < 0.001
    steps, unshaped_steps = (np.abs(np.diff(each @ [1, 1j])) for each in (shaped, unshaped))
    assert (steps < 1.6 * unshaped_steps + 0.001).all()  # it adds no jump


def test_it_says_which_directions_it_has_not_seen_and_then_learns_no_gate(pico):
    def reach(seconds):
        return 0.3 if 1.8 < 7 * seconds % (2 * np.pi) < 2.9 else 1

    calibration, said = learn(pico, GATES["round"], reach_at=reach)
    assert "Not yet seen: " in said[2] and "up-left" in said[2] and "down" not in said[2]
    assert calibration.gate is None
    assert "left out" in said[-2]


@given(
    st.lists(st.sampled_from([500, 1000, 1415]), min_size=32, max_size=32),
    st.sampled_from(["circle", "square"]),
    st.sampled_from([0, 0.01, 40]),
    st.lists(
        st.tuples(*[st.integers(0, 65535) | st.sampled_from([0, 32768, 65535])] * 2),
        min_size=1,
        max_size=8,
    ),
)
def test_nothing_overflows(gate, shape, axis_snap, levels):
    calibration = checked.Calibration(EVEN, EVEN, gate=gate)
    found = outputs(calibration, levels, checked, shape=shape, axis_snap=axis_snap, snapback=True)
    assert np.abs(found).max() <= 1


@pytest.mark.parametrize("degrees", [2.5, 10, 40])
@pytest.mark.parametrize("radius", [0.4, 1])
def test_axis_snap_flattens_a_wedge_stretches_the_rest_and_keeps_the_length(degrees, radius):
    angles = np.radians(np.arange(0, 360, 0.2))
    circle = 32768 + FULL * radius * np.c_[np.cos(angles), np.sin(angles)]
    found = outputs(steadystick.Calibration(EVEN, EVEN), circle, axis_snap=degrees)
    off_axis = np.abs((np.degrees(angles) + 45) % 90 - 45)
    assert not np.abs(found[off_axis < degrees - 0.05]).min(axis=1).any()
    snap = np.tan(np.radians(degrees))
    slope = np.maximum(np.tan(np.radians(off_axis)) - snap, 0) / (1 - snap)
    assert np.abs(found).min(axis=1) / np.abs(found).max(axis=1) == pytest.approx(slope, abs=0.009)
    assert np.hypot(*found.T) == pytest.approx(radius, rel=0.006)
    assert (np.sign(found) * np.sign(circle - 32768) >= 0).all()
