"""Broken wires are noticed in time, and named. The circuits are the fixture's model."""

import builtins
import random

import pytest
from circuits import NF, PULLS, build, each, output, outputs, started

from checked import library as checked
from rig import FULL
from steadystick import Axis, Knob, Mux, Stick, calibrate
from steadystick_tools.device.board import ON_BOARD
from steadystick_tools.device.install import main_program

WORDS = {"ground": "ground wire", "supply": "3V3 wire", "x": "x (GP26) is floating"}
WORDS["y"] = "y (GP27) is floating"
HALF = FULL * (50 - 5) / (100 - 5 - 3)  # less the deadzone and the margin


def ms_until(pico, condition, most_ms=1000):
    """Return infinity if it takes longer than `most_ms`."""
    for ms in range(most_ms + 1):
        if condition():
            return ms
        pico.advance_ms(1)
    return float("inf")


def ms_until_rest(pico, control, wire):
    """Return the ms until it stays at rest. Its fault must name `wire` within a second."""
    seen = []
    while not control.fault and len(seen) < 1000:
        seen += outputs(pico, control, 1)
    seen += outputs(pico, control, 40)
    assert WORDS[wire] in str(control.fault) and not control.armed
    return max((ms + 1 for ms, each in enumerate(seen, 1) if any(each)), default=0)


def assert_follows_after_repair(pico, control, wires):
    axes = len(output(control))
    wires.move(*(0.5, 0)[:axes])
    wires.mend()
    assert ms_until(pico, lambda: control.armed) < 1000 and control.fault is None
    assert outputs(pico, control, 30)[-1] == pytest.approx((HALF, 0)[:axes], abs=600)


@each("pull", PULLS)
@pytest.mark.parametrize("ohms", [10e3, 20e3, 100e3])
@pytest.mark.parametrize(("wire", "push"), [("ground", 0), ("supply", 0), ("supply", 0.5)])
def test_a_stick_loses_a_supply_wire(pico, pull, ohms, wire, push):
    stick, wires = started(pico, Stick, {"ohms": ohms}, pull)
    wires.move(push, 0, ms=60)
    pico.advance_ms(random.Random(f"{pull}{ohms}").uniform(100, 500))
    wires.cut(wire)
    assert ms_until_rest(pico, stick, wire) <= 10


@each("pull", PULLS)
@pytest.mark.parametrize(("ohms", "wire"), [(10e3, "ground"), (100e3, "supply")])
def test_a_supply_wire_is_off_at_power_on(pico, pull, ohms, wire):
    wires, pins = build(pico, {"ohms": ohms}, pull)
    wires.cut(wire)
    assert ms_until_rest(pico, Stick(*pins), wire) == 0


@each("pull", PULLS)
def test_a_knob_keeps_its_value(pico, pull):
    knob, wires = started(pico, Knob, {"axes": 1, "hum": 9000}, pull)
    wires.move(0.52, ms=60)
    pico.advance_ms(350)
    wires.cut("x")
    step = int(128 * (0.76 - 0.02) / 0.96)
    assert set(outputs(pico, knob, 300)[150:]) == {(step,)}
    assert "GP26 is floating" in knob.fault


@each("pull", PULLS)
@pytest.mark.parametrize("wire", ["x", "y"])
def test_a_muxs_channels_are_asked_without_disturbing_each_other(pico, pull, wire):
    parts = {"select": (2, 3, 4), "noise": 160, "pull_ohms": PULLS[pull]}
    wires = pico.stick("26:1", "26:6", **parts)
    pico.stick("26:2", ohms=100e3, **parts).move(0.5)
    mux = Mux(26, (2, 3, 4))
    stick, fader = Stick(mux[1], mux[6]), Knob(mux[2])
    stick.start()
    steady = outputs(pico, fader, 50)[-1]
    wires.cut(wire)
    assert set(outputs(pico, stick, 200)[150:]) == {(0, 0)}
    assert ("GP26:6" if wire == "y" else "GP26:1") in stick.fault
    assert set(outputs(pico, fader, 60)) == {steady} and not fader.warnings


@each("pull", PULLS)
@pytest.mark.parametrize("chip", range(4))
def test_a_bare_wiper_comes_off_whatever_each_conversion_leaves_on_it(pico, pull, chip):
    stick, wires = started(pico, Stick, {"hum": 20000 * (chip % 2)}, pull, chip)
    pico.advance_ms(131 * chip)
    wires.cut("y")
    assert ms_until(pico, lambda: stick.fault) <= 150
    assert set(outputs(pico, stick, 280)) == {(0, 0)} and WORDS["y"] in stick.fault


@each("pull", PULLS)
def test_nothing_is_connected(pico, pull):
    wires, pins = build(pico, {}, pull)
    wires.cut("x")
    wires.cut("y")
    stick = Stick(*pins)
    assert stick.position == (0, 0) and stick.warnings == [stick.fault]
    assert WORDS["x"] in stick.fault
    wires.mend("x")
    assert set(outputs(pico, stick, 450)) == {(0, 0)} and WORDS["y"] in stick.fault


@pytest.mark.parametrize("wire", ["ground", "supply", "y"])
def test_it_follows_after_a_repair_and_notices_a_second_break(pico, wire):
    control, wires = started(pico, checked.Stick, {})
    for _ in range(2):
        wires.cut(wire)
        assert ms_until_rest(pico, control, wire) <= (150 if wire == "y" else 10)
        assert_follows_after_repair(pico, control, wires)
        wires.move(0, 0)
        pico.advance_ms(150)


def test_a_cut_at_full_push_is_noticed_as_the_hand_lets_go_and_no_hand_hides_it_again(pico):
    stick, wires = started(pico, Stick, {})
    wires.move(1, 1, ms=60)
    pico.advance_ms(100)
    wires.cut("ground")
    pico.advance_ms(100)
    wires.move(0, 0, ms=30)
    assert ms_until_rest(pico, stick, "ground") <= 150
    wires.move(1, 1, ms=30)
    assert set(outputs(pico, stick, 500)) == {(0, 0)}


def test_a_wire_that_chatters_is_told_once(pico, capsys):
    stick, wires = started(pico, Stick, {})
    chance = random.Random(1)
    for _ in range(10):
        wires.mend()
        outputs(pico, stick, chance.randint(1, 160))
        wires.cut("ground")
        assert outputs(pico, stick, 12)[-1] == (0, 0)
    assert capsys.readouterr().out == f"steadystick: {stick.fault}\n"


def test_a_read_gives_rest_before_it_risks_a_print(pico, capsys):
    stick, wires = started(pico, Stick, {})
    wires.cut("ground")
    pico.advance_ms(100)
    assert (stick.x, stick.y, capsys.readouterr().out) == (0, 0, "")
    pico.advance_ms(5)
    assert stick.x == 0 and "ground wire" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("loop_ms", "wire", "calls"), [(1, "ground", 1), (20, "supply", 1), (100, "y", 1), (5, "x", 20)]
)
def test_a_loop_of_updates_notices_too(pico, loop_ms, wire, calls):
    wires, pins = build(pico, {})
    stick = Stick(*pins)

    def loop(count):
        for _ in range(count):
            pico.advance_ms(loop_ms)
            stick.update()
            assert not any(pico.circuit.pads.values())
        return stick.position

    assert loop(40) == (0, 0) and not stick.warnings
    wires.cut(wire)
    loop(calls - 1)
    assert {loop(1) for _ in range(50)} == {(0, 0)} and WORDS[wire] in stick.fault
    wires.move(1, 0)
    wires.mend()
    assert loop(900 // loop_ms) == (FULL, 0)


def test_with_failsafe_a_mended_wire_waits_for_rest(pico):
    stick, wires = started(pico, Stick, {}, failsafe=True)
    assert outputs(pico, stick, 30) and stick.armed
    wires.cut("ground")
    pico.advance_ms(60)
    wires.move(0.5, 0)
    wires.mend()
    assert set(outputs(pico, stick, 600)) == {(0, 0)} and not stick.armed
    wires.move(0, 0, ms=30)
    pico.advance_ms(200)
    assert stick.armed and stick.fault is None


def test_check_wires_false_never_pulls(pico):
    stick, wires = started(pico, Stick, {}, check_wires=False)
    wires.cut("ground")
    pico.advance_ms(100)
    assert stick.x > 0 and stick.fault is None and not pico.circuit.pads


@pytest.mark.parametrize("wire", ["y", "ground"])
def test_the_guided_calibration_names_the_wire(pico, wire):
    pico.stick(26, 27).cut(wire)
    with pytest.raises(ValueError) as refusal:
        calibrate(26, 27)
    assert WORDS[wire] in str(refusal.value)


@pytest.mark.parametrize(
    "program", [main_program(), ON_BOARD / "wires.py"], ids=["main", "monitor"]
)
def test_what_flash_and_monitor_run_names_the_wire_first(pico, capsys, monkeypatch, program):
    monkeypatch.setattr(builtins, "PINS", (26, 27), raising=False)
    pico.stick(26, 27).cut("x")
    pico.run(program)
    pico.advance_ms(300)
    first, *others = capsys.readouterr().out.splitlines()
    assert WORDS["x"] in first and set(others) <= {"x: 0 y: 0"}


@each("pull", PULLS)
@pytest.mark.parametrize("farads", [0, 10 * NF, 100 * NF])
@pytest.mark.parametrize("wire", ["ground", "supply"])
@pytest.mark.parametrize("axes", [1, 2])
def test_failsafe_finds_a_cut_on_one_axis_or_behind_a_capacitor(pico, pull, farads, wire, axes):
    kind = Stick if axes == 2 else Axis
    control, wires = started(pico, kind, {"axes": axes, "farads": farads}, pull, failsafe=True)
    pico.advance_ms(random.Random(pull).uniform(100, 500))
    wires.cut(wire)
    assert ms_until_rest(pico, control, wire) <= 10


def test_failsafe_finds_a_cut_on_a_muxs_channel(pico):
    wires = pico.stick("26:3", select=(2, 3, 4), noise=160)
    pedal = Axis(Mux(26, (2, 3, 4))[3], failsafe=True)
    outputs(pico, pedal, 300)
    wires.cut("ground")
    assert ms_until_rest(pico, pedal, "ground") <= 10


@each("pull", PULLS)
@pytest.mark.parametrize("push", [0.8, 0.95, 1])
@pytest.mark.parametrize("wait_ms", [5, 300])
def test_failsafe_finds_a_cut_near_the_rail_as_the_hand_lets_go(pico, pull, push, wait_ms):
    axis, wires = started(pico, Axis, {"axes": 1}, pull, failsafe=True)
    pico.advance_ms(200)
    wires.move(push, ms=100)
    pico.advance_ms(300)
    wires.cut("ground")
    pico.advance_ms(wait_ms)
    wires.move(0, ms=30)
    assert ms_until_rest(pico, axis, "ground") <= 150


@pytest.mark.parametrize(
    "rig", [{}, {"ohms": 100e3}, {"series_ohms": 4.7e3}, {"farads": 100 * NF}], ids=str
)
def test_failsafe_lets_a_hand_go_to_an_end_and_linger_there(pico, rig):
    axis, wires = started(pico, Axis, rig | {"axes": 1}, "strong", failsafe=True)
    pico.advance_ms(200)
    for push in (1, 0.98, 0.95, 1, -1, -0.96, -1):
        wires.move(push, ms=25)
        assert outputs(pico, axis, 250)[-1][0] * push > 0.9 * FULL
    assert not axis.warnings
