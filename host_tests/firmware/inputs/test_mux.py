"""Mux, against a model that takes time to settle."""

import math

import pytest

from rig import FULL
from steadystick import Axis, Calibration, Mux, Stick


def wire(pico, pin, select, levels, time_constant_us=1):
    """The common pin moves toward the selected input, from when the selection last changed."""
    state = {"level": 0, "from": 0, "since": 0}

    def on_select(_level):
        state.update({"from": state["level"], "since": pico.clock.now_us})

    def common(_seconds):
        goal = levels[sum(pico.pins[each] << bit for bit, each in enumerate(select))]
        left = math.exp((state["since"] - pico.clock.now_us) / time_constant_us)
        state["level"] = goal + (state["from"] - goal) * left
        return state["level"]

    for each in select:
        earlier = pico.pins.on_edge.get(each, lambda level: None)
        pico.pins.on_edge[each] = lambda level, earlier=earlier: (earlier(level), on_select(level))
    pico.adc[pin] = common


@pytest.mark.parametrize("select", [(2, 3, 4), (9, 5, 7, 6)])
@pytest.mark.parametrize(("settle_us", "is_enough"), [(40, True), (2, False)])
def test_each_channel_reads_its_own_input_given_time_to_settle(pico, select, settle_us, is_enough):
    levels = [65535 * (n % 2) + (-1) ** n * 100 * n for n in range(1 << len(select))]
    wire(pico, 26, select, levels, time_constant_us=3)
    readings = [source.read_u16() for source in Mux(26, select, settle_us=settle_us)]
    assert (readings == levels) == is_enough


def test_muxes_share_select_pins_while_some_sample_and_others_start(pico):
    first, second = [32768] * 8, [11000 + 5000 * n for n in range(8)]
    wire(pico, 26, (2, 3, 4), first)
    wire(pico, 27, (2, 3, 4), second)
    left, right = (Mux(pin, (2, 3, 4), settle_us=20) for pin in (26, 27))
    stick = Stick(left[0], left[7])
    stick.start()
    axis = Axis(right[5])
    assert (axis.calibration.x[1], axis.calibration.noise) == (second[5], 0)
    first[7] = 0
    pico.advance_ms(10)
    assert stick.position == (0, -FULL)


def test_each_channel_has_its_own_saved_calibration(pico):
    saved = Calibration((1, 2, 3), (4, 5, 6), 7)
    pico.save(saved, "26:2,26:3")
    mux = Mux(26, (2, 3, 4))
    assert Stick(mux[2], mux[3]).calibration == saved != Stick(mux[0], mux[1]).calibration


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mux(5, (2, 3)), "26, 27 or 28"),
        (lambda: Mux(26, (2, 2)), "different GPIOs"),
        (lambda: Mux(26, (2, 26)), "none of them 26"),
        (lambda: Mux(26, 2), "select must be"),
        (lambda: Mux(26, (2, 3, 4))[8], r"0\.\.7, got 8"),
        (lambda: Stick(*[Mux(26, (2,))[1]] * 2), "different pins"),
    ],
)
def test_a_mistake_is_named(pico, make, message):
    with pytest.raises(ValueError, match=message):
        make()
