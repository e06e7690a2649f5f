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
@pytest.mark.parametrize(
    ("ohms", "farads", "wire", "push", "within_ms"),
    [
        (10e3, 0, "ground", 0, 10),
        (10e3, 0, "supply", -0.5, 10),
        (10e3, 100 * NF, "ground", 0.5, 10),
        (20e3, 0, "supply", 0, 10),
        (20e3, 100 * NF, "supply", 0.5, 10),
        (5e3, 0, "ground", 0.5, 1000),
        (5e3, 100 * NF, "supply", 0, 1000),
        (100e3, 0, "ground", 0, 1000),
        (100e3, 100 * NF, "supply", 0.5, 1000),
    ],
)
def test_a_stick_loses_a_supply_wire(pico, pull, ohms, farads, wire, push, within_ms):
    stick, wires = started(pico, Stick, {"ohms": ohms, "farads": farads}, pull)
    wires.move(push, 0, ms=60)
    pico.advance_ms(random.Random(f"{pull}{ohms}").uniform(100, 120))
    wires.cut(wire)
    assert ms_until_rest(pico, stick, wire) <= within_ms


@each("pull", PULLS)
@pytest.mark.parametrize(
    ("ohms", "farads", "wire"),
    [
        (5e3, 0, "ground"),
        (10e3, 100 * NF, "supply"),
        (100e3, 0, "supply"),
        (100e3, 100 * NF, "ground"),
    ],
)
def test_a_supply_wire_is_off_at_power_on(pico, pull, ohms, farads, wire):
    wires, pins = build(pico, {"ohms": ohms, "farads": farads}, pull)
    wires.cut(wire)
    pico.advance_ms(400)
    stick = Stick(*pins)
    assert ms_until_rest(pico, stick, wire) <= (0 if ohms == 10e3 else 1000)


@each("pull", PULLS)
@pytest.mark.parametrize(("wire", "farads"), [("ground", 0), ("supply", 100 * NF)])
def test_a_still_pedal_loses_a_supply_wire(pico, pull, wire, farads):
    pedal, wires = started(pico, Axis, {"axes": 1, "farads": farads}, pull, centered=False)
    wires.cut(wire)
    assert ms_until_rest(pico, pedal, wire) <= 10


@each("pull", PULLS)
@pytest.mark.parametrize("wire", ["ground", "supply", "x"])
def test_a_knob_keeps_its_value(pico, pull, wire):
    knob, wires = started(pico, Knob, {"axes": 1, "hum": 9000}, pull)
    wires.move(0.52, ms=60)
    pico.advance_ms(150)
    wires.cut(wire)
    step = int(128 * (0.76 - 0.02) / 0.96)
    assert set(outputs(pico, knob, 150)[70 if wire == "x" else 10 :]) == {(step,)}
    assert WORDS[wire] in knob.fault


@each("pull", PULLS)
@pytest.mark.parametrize(("wire", "within_ms"), [("ground", 10), ("x", 70), ("y", 70)])
def test_a_muxs_channels_are_asked_without_disturbing_each_other(pico, pull, wire, within_ms):
    parts = {"select": (2, 3, 4), "noise": 160, "pull_ohms": PULLS[pull]}
    wires = pico.stick("26:1", "26:6", **parts)
    pico.stick("26:2", ohms=100e3, **parts).move(0.5)
    mux = Mux(26, (2, 3, 4))
    stick, fader = Stick(mux[1], mux[6]), Knob(mux[2])
    stick.start()
    steady = outputs(pico, fader, 50)[-1]
    wires.cut(wire)
    assert set(outputs(pico, stick, 90)[within_ms:]) == {(0, 0)}
    assert ("GP26:6" if wire == "y" else "GP26:1") in stick.fault
    assert set(outputs(pico, fader, 60)) == {steady} and not fader.warnings


@each("pull", PULLS)
@pytest.mark.parametrize("chip", range(4))
def test_a_bare_wiper_comes_off_whatever_each_conversion_leaves_on_it(pico, pull, chip):
    stick, wires = started(pico, Stick, {"hum": 20000 * (chip % 2)}, pull, chip)
    pico.advance_ms(11 * chip)
    wires.cut("y")
    assert ms_until(pico, lambda: stick.fault) <= 70
    assert set(outputs(pico, stick, 80)) == {(0, 0)} and WORDS["y"] in stick.fault


@each("pull", PULLS)
@pytest.mark.parametrize(("push", "farads"), [(0, 100 * NF), (1, 100 * NF), (-0.6, 3 * NF)])
def test_a_wiper_with_a_capacitor_comes_off(pico, pull, push, farads):
    stick, wires = started(pico, Stick, {"farads": farads}, pull)
    wires.move(push, 0, ms=60)
    pico.advance_ms(100)
    wires.cut("x")
    assert ms_until_rest(pico, stick, "x") <= 1000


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


@pytest.mark.parametrize(
    ("rig", "wire"),
    [
        ({}, "ground"),
        ({"farads": 100 * NF}, "supply"),
        ({"axes": 1}, "supply"),
        ({}, "y"),
        ({"farads": 100 * NF}, "x"),
    ],
    ids=str,
)
def test_it_follows_after_a_repair_and_notices_a_second_break(pico, rig, wire):
    control, wires = started(pico, checked.Axis if "axes" in rig else checked.Stick, rig)
    for _ in range(2):
        wires.cut(wire)
        assert ms_until_rest(pico, control, wire) <= (10 if len(wire) > 1 else 1000)
        assert_follows_after_repair(pico, control, wires)
        pico.advance_ms(150)


@pytest.mark.parametrize(
    ("rig", "at"), [({}, (-0.4, -0.4)), ({}, (0.3, 0.3)), ({"ohms": 5e3, "noise": 400}, (0, 0))]
)
@pytest.mark.parametrize("wire", ["ground", "supply"])
def test_a_small_sag_is_enough(pico, rig, at, wire):
    stick, wires = started(pico, Stick, rig)
    wires.move(*at, ms=60)
    pico.advance_ms(150)
    wires.cut(wire)
    assert ms_until_rest(pico, stick, wire) <= 10


def test_a_cut_at_full_push_is_noticed_as_the_hand_lets_go_and_no_hand_hides_it_again(pico):
    stick, wires = started(pico, Stick, {})
    wires.move(1, 1, ms=60)
    pico.advance_ms(100)
    wires.cut("ground")
    pico.advance_ms(100)
    wires.move(0, 0, ms=30)
    assert ms_until_rest(pico, stick, "ground") <= 100
    wires.move(1, 1, ms=30)
    assert set(outputs(pico, stick, 500)) == {(0, 0)}


def test_a_throttle_that_is_mended_at_its_other_end_follows(pico):
    throttle, wires = started(pico, Axis, {"axes": 1}, centered=False)
    wires.move(-1, ms=60)
    pico.advance_ms(200)
    wires.cut("ground")
    assert ms_until_rest(pico, throttle, "ground") <= 10
    wires.mend()
    assert ms_until(pico, lambda: throttle.armed) < 1000


@pytest.mark.parametrize("farads", [0, 100 * NF])
def test_a_wire_that_chatters_is_one_fault(pico, capsys, farads):
    stick, wires = started(pico, Stick, {"farads": farads})
    wires.cut("ground")
    chance, seen = random.Random(1), outputs(pico, stick, 60)
    for _ in range(20):
        wires.mend()
        seen += outputs(pico, stick, chance.randint(1, 60))
        wires.cut("ground")
        seen += outputs(pico, stick, chance.randint(3, 12))
    pico.advance_ms(60)
    assert set(seen[10:]) == {(0, 0)}
    assert capsys.readouterr().out == f"steadystick: {stick.fault}\n"


def test_a_read_gives_rest_before_it_risks_a_print(pico, capsys):
    stick, wires = started(pico, Stick, {})
    wires.cut("ground")
    pico.advance_ms(100)
    assert (stick.x, stick.y, capsys.readouterr().out) == (0, 0, "")
    pico.advance_ms(1)
    assert stick.x == 0 and "ground wire" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("loop_ms", "farads", "wire", "calls"),
    [(1, 0, "ground", 10), (1, 100 * NF, "ground", 10), (20, 0, "supply", 5), (100, 0, "y", 5)],
)
def test_a_loop_of_updates_notices_too(pico, loop_ms, farads, wire, calls):
    wires, pins = build(pico, {"farads": farads})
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


@pytest.mark.parametrize(("wire", "farads"), [("y", 0), ("x", 100 * NF), ("ground", 0)])
def test_the_guided_calibration_names_the_wire(pico, wire, farads):
    pico.stick(26, 27, farads=farads).cut(wire)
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
