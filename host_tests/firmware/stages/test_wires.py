"""check_wires, on the fixture's potentiometers."""

import builtins
import math
import random

import pytest

import steadystick
from checked import library as lib
from rig import FULL
from steadystick_tools.device.board import ON_BOARD
from steadystick_tools.device.install import main_program

NF, UF = 1e-9, 1e-6
NOISE = 160  # in each conversion, so 80 in a sample
SOUND_RIGS = {
    "10k": {},
    "1k": {"ohms": 1e3},
    "100k": {"ohms": 100e3},
    "1M": {"ohms": 1e6},
    "100nF": {"farads": 100 * NF},
    "1uF": {"farads": 1 * UF},
    "1k+100nF": {"series_ohms": 1e3, "farads": 100 * NF},
    "10k+10nF": {"series_ohms": 10e3, "farads": 10 * NF},
    "10k+100nF": {"series_ohms": 10e3, "farads": 100 * NF},
    "10k+1uF": {"series_ohms": 10e3, "farads": 1 * UF},
    "1k track+10k": {"ohms": 1e3, "series_ohms": 10e3},
    "100k,100nF": {"ohms": 100e3, "farads": 100 * NF},
    "1M,100nF": {"ohms": 1e6, "farads": 100 * NF},
    "1M,1uF": {"ohms": 1e6, "farads": 1 * UF},
    "op-amp": {"ohms": 1},
    "Hall+1k": {"ohms": 1, "series_ohms": 1e3},
    "5V": {"volts": 5},
    "no pulls": {"pull_ohms": math.inf},
}


def weakening(across):
    """A transistor that is nearly a current source, as a real pull may be."""
    return 30e3 / (1 - min(across, 0.8) / 1.6) * max(across / 0.8, 1)


PULLS = {"30k": 30e3, "60k": 60e3, "120k": 120e3, "weakening": weakening}


def each(name, table, keys=None):
    keys = keys or list(table)
    return pytest.mark.parametrize(name, [table[key] for key in keys], ids=keys)


def started(pico, kind="Stick", rig=(), library=lib, **options):
    pins = (26, 27) if kind == "Stick" else (26,)
    wires = pico.stick(*pins, **{"noise": NOISE, **dict(rig)})
    control = getattr(library, kind)(*pins, **options)
    control.start()
    pico.advance_ms(150)
    return control, wires


def output(control):
    return control.position if hasattr(control, "x") else (control.value,)


def outputs(pico, control, duration_ms):
    return [(pico.advance_ms(1), output(control))[1] for _ in range(duration_ms)]


def ms_until(pico, condition, most_ms=1500):
    began = pico.seconds
    while not condition() and pico.seconds - began < most_ms / 1000:
        pico.advance_ms(1)
    return 1000 * (pico.seconds - began)


@pytest.mark.parametrize(("wire", "words"), [("ground", "ground wire"), ("supply", "3V3 wire")])
@pytest.mark.parametrize(
    ("rig", "within_ms"),
    [
        ({}, 10),
        ({"ohms": 1e6}, 10),
        ({"pull_ohms": 30e3}, 10),
        ({"pull_ohms": 120e3}, 10),
        ({"farads": 100 * NF}, 10),
        ({"farads": 100 * NF, "series_ohms": 1e3}, 10),
        ({"farads": 10 * NF, "series_ohms": 10e3, "noise": 40}, 10),
        ({"farads": 1 * UF}, 30),
    ],
    ids=str,
)
def test_a_broken_supply_wire_is_a_fault_until_it_is_mended(pico, rig, within_ms, wire, words):
    stick, wires = started(pico, rig=rig)
    wires.cut(wire)
    assert ms_until(pico, lambda: stick.fault) <= within_ms
    wires.move(0.9, -0.9, ms=100)
    assert set(outputs(pico, stick, 300)) == {(0, 0)}
    assert words in stick.fault and "GP2" in stick.fault and not stick.armed
    wires.move(0.5, 0)
    wires.mend()
    pico.advance_ms(200)
    assert stick.position == pytest.approx((FULL * (50 - 5) / 92, 0), abs=300)
    assert stick.fault is None and stick.armed


@pytest.mark.parametrize("farads", [0, 100 * NF])
def test_a_wire_that_chatters_is_one_fault(pico, capsys, farads):
    stick, wires = started(pico, rig={"farads": farads})
    chance, seen = random.Random(1), []
    for _ in range(40):
        wires.cut("ground")
        seen += outputs(pico, stick, chance.randint(3, 12))
        wires.mend()
        seen += outputs(pico, stick, chance.randint(1, 30))
    assert set(seen[10:]) == {(0, 0)}
    assert capsys.readouterr().out == f"steadystick: {stick.fault}\n"


def test_a_read_gives_rest_before_it_risks_a_print(pico, capsys):
    stick, wires = started(pico)
    wires.cut("ground")
    pico.advance_ms(100)
    assert (stick.x, stick.y, capsys.readouterr().out) == (0, 0, "")
    pico.advance_ms(1)
    assert stick.x == 0 and "ground wire" in capsys.readouterr().out


def test_with_both_wipers_off_each_is_named_and_both_must_be_mended(pico):
    wires = pico.stick(26, 27, noise=NOISE)
    wires.cut("x")
    wires.cut("y")
    stick = lib.Stick(26, 27)
    assert [each[:8] for each in stick.warnings] == ["x (GP26)", "y (GP27)"]
    wires.mend("x")
    assert set(outputs(pico, stick, 400)) == {(0, 0)} and "GP27" in stick.fault
    wires.mend()
    pico.advance_ms(200)
    assert stick.armed


@pytest.mark.parametrize("farads", [0, 100 * NF])
@pytest.mark.parametrize("kind", ["Stick", "Axis"])
def test_a_cut_during_a_push_is_noticed_once_it_has_been_further_out(pico, kind, farads):
    control, wires = started(pico, kind, {"farads": farads})
    for push in (0.9, 0.6):
        wires.move(*[push] * len(output(control)), ms=100)
        pico.advance_ms(300)
    wires.cut("ground")
    assert ms_until(pico, lambda: control.fault) <= 10


@pytest.mark.parametrize("push", [0.5, 0.8])
def test_a_throttle_that_is_cut_near_full_is_a_fault_as_it_is_closed(pico, push):
    throttle, wires = started(pico, "Axis", centered=False)
    wires.move(push, ms=100)
    pico.advance_ms(200)
    wires.cut("ground")
    pico.advance_ms(200)
    wires.move(-1, ms=300)
    pico.advance_ms(200)
    assert throttle.value == 0 and "ground" in throttle.fault


@pytest.mark.parametrize("push", [(1, 0), (0.8, 0.1), (-1, -1)])
def test_either_axis_can_tell(pico, push):
    stick, wires = started(pico)
    wires.move(*push, ms=50)
    pico.advance_ms(100)
    wires.cut("ground")
    pico.advance_ms(10)
    assert stick.position == (0, 0) and "ground wire" in stick.fault


def test_a_cut_at_full_push_is_noticed_as_the_hand_lets_go(pico):
    axis, wires = started(pico, "Axis")
    wires.move(1, ms=50)
    pico.advance_ms(100)
    wires.cut("ground")
    wires.move(0)
    pico.advance_ms(30)
    assert axis.value == 0 and "ground wire" in axis.fault
    wires.move(1)
    wires.mend()
    pico.advance_ms(200)
    assert axis.value == FULL


def test_a_pull_that_weakens_tells_once_that_end_has_been_stiff(pico):
    stick, wires = started(pico, rig={"pull_ohms": weakening})
    for push in (1, 0):
        wires.move(push, 0, ms=30)
        pico.advance_ms(100)
    wires.cut("ground")
    assert ms_until(pico, lambda: stick.fault) <= 10


@each("pull_ohms", PULLS)
@pytest.mark.parametrize("at_power_on", [False, True])
@pytest.mark.parametrize(
    ("rig", "within_ms"),
    [({}, 50), ({"hum": 20000}, 50), ({"ohms": 1e6}, 50), ({"farads": 100 * NF}, 1000)],
    ids=str,
)
def test_a_loose_wiper_is_a_fault_until_it_is_mended(pico, rig, within_ms, at_power_on, pull_ohms):
    wires = pico.stick(26, 27, noise=NOISE, pull_ohms=pull_ohms, **rig)
    if at_power_on:
        wires.cut("y")
    stick = lib.Stick(26, 27)
    if not at_power_on:
        assert set(outputs(pico, stick, 133)) == {(0, 0)}
        wires.cut("y")
    seen = outputs(pico, stick, within_ms + 300)
    assert set(seen[0 if at_power_on or "farads" in rig else within_ms :]) == {(0, 0)}
    assert stick.warnings == [stick.fault] and "y (GP27)" in stick.fault and "wiper" in stick.fault
    wires.move(0, -0.5)
    wires.mend()
    pico.advance_ms(200)
    assert stick.position == pytest.approx((0, -FULL * (50 - 5) / 92), abs=300)


@pytest.mark.parametrize("push", [-1, -0.8, 0.3, 1])
@pytest.mark.parametrize("rig", ["100nF", "100k,100nF", "1k+100nF"])
def test_a_loose_wiper_with_a_capacitor_never_creeps(pico, rig, push):
    axis, wires = started(pico, "Axis", SOUND_RIGS[rig])
    wires.move(push, ms=50)
    pico.advance_ms(400)
    before = axis.value
    wires.cut("x")
    seen = outputs(pico, axis, 1600 if abs(push) > 0.5 else 1000)
    assert all(each == 0 or abs(each - before) < 400 for (each,) in seen)
    assert seen[-1] == (0,) and "wiper" in axis.fault


@pytest.mark.parametrize("farads", [0, 100 * NF])
@pytest.mark.parametrize("wire", ["ground", "supply"])
def test_a_wire_that_is_off_at_power_on_is_named_and_is_noticed_again_later(pico, wire, farads):
    wires = pico.stick(26, 27, farads=farads, noise=NOISE)
    wires.cut(wire)
    stick = lib.Stick(26, 27)
    assert set(outputs(pico, stick, 300)) == {(0, 0)}
    assert stick.warnings == [stick.fault] and wire in stick.fault
    wires.mend()
    pico.advance_ms(2000)
    assert stick.fault is None
    wires.cut(wire)
    assert ms_until(pico, lambda: stick.fault) <= 10


def test_a_knob_keeps_its_value_while_its_pedal_is_unplugged(pico):
    wires = pico.stick(26, noise=NOISE, hum=9000)
    wires.cut("x")
    knob = lib.Knob(26)
    assert set(outputs(pico, knob, 500)) == {(0,)} and knob.fault
    wires.move(0.52)
    wires.mend()
    pico.advance_ms(200)
    step = int(128 * (0.76 - 0.02) / 0.96)
    assert knob.value == step and not knob.fault
    wires.cut("x")
    assert set(outputs(pico, knob, 500)[25:]) == {(step,)}


@pytest.mark.parametrize("start", [-1, 0])
@pytest.mark.parametrize("farads", [0, 100 * NF])
def test_a_throttle_that_loses_its_ground_does_not_go_to_full(pico, start, farads):
    wires = pico.stick(26, farads=farads, noise=NOISE)
    wires.move(start)
    pico.advance_ms(10)
    throttle = lib.Axis(26, centered=False)
    outputs(pico, throttle, 200)
    wires.cut("ground")
    assert set(outputs(pico, throttle, 200)[10:]) == {(0,)} and "ground" in throttle.fault


@pytest.mark.parametrize("fade_ms", [50, 1000])
@pytest.mark.parametrize("gone", ["ground", "supply"])
def test_a_sensor_in_a_divider_may_fade_to_a_rail(pico, monkeypatch, gone, fade_ms):
    sensor, wires = started(pico, "Axis", centered=False)
    began = pico.seconds

    def divider(_axis, now):  # a fixed 10 kΩ to one rail, and a sensor that goes open to the other
        near = min(0.5 + 500 * (now - began) / fade_ms, 1)
        return near if gone == "ground" else 1 - near, near * 10e3

    monkeypatch.setattr(wires, "_source", divider)
    pico.advance_ms(fade_ms + 1000)
    assert sensor.value == (FULL if gone == "ground" else 0) and not sensor.warnings


@pytest.mark.parametrize(("wire", "within_ms"), [("ground", 10), ("x", 50), ("y", 50)])
def test_a_muxs_channels_are_asked_without_disturbing_each_other(pico, wire, within_ms):
    wires = pico.stick("26:1", "26:6", select=(2, 3, 4), noise=NOISE)
    pico.stick("26:2", select=(2, 3, 4), ohms=100e3).move(0.5)
    mux = lib.Mux(26, (2, 3, 4))
    stick, knob = lib.Stick(mux[1], mux[6]), lib.Knob(mux[2], 4096)
    assert stick.position == (0, 0)
    steady = outputs(pico, knob, 400)[-1]
    wires.cut(wire)
    assert ms_until(pico, lambda: stick.fault) <= within_ms
    assert "GP26:" in stick.fault and stick.position == (0, 0)
    assert set(outputs(pico, knob, 300)) == {steady} and not knob.warnings


@pytest.mark.parametrize("farads", [0, 100 * NF])
@pytest.mark.parametrize(("wire", "calls"), [("ground", 1), ("y", 12)])
def test_a_slow_loop_of_updates_notices_too(pico, wire, calls, farads):
    wires = pico.stick(26, 27, farads=farads, noise=NOISE)
    stick = lib.Stick(26, 27)

    def loop(count):
        for _ in range(count):
            pico.advance_ms(100)
            stick.update()
            assert not any(pico.circuit.pads.values())

    loop(20)
    assert not stick.warnings
    wires.cut(wire)
    loop(calls if farads else 1)
    assert stick.fault and stick.position == (0, 0)
    wires.move(1, 0)
    wires.mend()
    loop(2)
    assert stick.position == (FULL, 0)


def test_with_failsafe_a_mended_wire_waits_for_rest(pico):
    stick, wires = started(pico, failsafe=True)
    assert stick.armed
    wires.cut("ground")
    pico.advance_ms(20)
    wires.move(0.5, 0)
    wires.mend()
    assert set(outputs(pico, stick, 500)) == {(0, 0)}
    assert stick.warnings == [stick.fault] and not stick.armed
    wires.move(0, 0, ms=30)
    pico.advance_ms(200)
    assert stick.armed and stick.fault is None


@pytest.mark.parametrize("return_ms", [None, 6, 0])
def test_with_failsafe_a_sound_throttle_is_not_accused(pico, return_ms):
    wires = pico.stick(26, noise=NOISE)
    wires.move(-1)
    throttle = lib.Axis(26, centered=False, failsafe=True)
    outputs(pico, throttle, 100)
    wires.move(0.9, ms=100)
    assert outputs(pico, throttle, 200)[-1] > (0,)
    if return_ms is None:
        throttle.stop()
    wires.move(-1, ms=return_ms or 0)
    pico.advance_ms(100)
    throttle.start()
    pico.advance_ms(200)
    assert throttle.armed and not throttle.warnings


def test_with_failsafe_a_digital_stick_is_not_accused(pico):
    stick, wires = started(pico, failsafe=True)
    for push in (1, 0, -1, 1):
        wires.move(push, 0)
        assert outputs(pico, stick, 40)[-1] == (push * FULL, 0)
    assert not stick.warnings


def test_with_failsafe_a_cut_that_the_pulls_leave_in_doubt_is_still_a_fault(pico):
    stick, wires = started(pico, rig={"pull_ohms": weakening}, failsafe=True)
    wires.cut("ground")
    assert set(outputs(pico, stick, 100)) == {(0, 0)} and "likely" in stick.fault


def use_hard(pico, wires, control, seconds, seed=0):
    """Jumps, flicks and slow moves to the very ends and back, with holds between."""
    chance, end = random.Random(seed), pico.seconds + seconds
    while pico.seconds < end:
        places = [chance.choice([-1, 1, 0, 0.99, chance.uniform(-1, 1)]) for _ in output(control)]
        wires.move(*places, ms=chance.choice([0, 0, 6, 15, 80, 400]))
        pico.advance_ms(chance.choice([2, 20, 100, 300, 800]))


@each("rig", SOUND_RIGS)
def test_hard_use_of_a_sound_rig_is_no_fault(pico, rig):
    chance = random.Random(str(sorted(rig)))
    rig = {"pull_ohms": chance.choice(list(PULLS.values())), **rig}
    stick, wires = started(pico, rig=rig, library=steadystick)
    use_hard(pico, wires, stick, 8)
    assert stick.armed and all("far from the middle" in each for each in stick.warnings)


@each("rig", SOUND_RIGS, ["10k+100nF", "Hall+1k", "1k track+10k", "1M,100nF"])
@pytest.mark.parametrize("leave_ms", [15, 80])
def test_a_hand_that_leaves_a_soft_end_during_a_question_is_no_fault(pico, rig, leave_ms):
    axis, wires = started(pico, "Axis", {**rig, "pull_ohms": 30e3}, steadystick)
    wires.move(1)
    pico.advance_ms(300)
    stage = next(each for each in axis._pipeline.stages if hasattr(each, "ask"))
    for wait_us in range(0, 300 * leave_ms, 10 * leave_ms):
        wires.move(0, ms=leave_ms)
        pico.advance_us(wait_us)
        pico.clock.call(lambda: stage.ask(0, True))
        wires.move(1)
        pico.advance_ms(200)
    assert axis.fault is None and not axis.warnings


@pytest.mark.parametrize("noise", [0, NOISE])
@each("rig", SOUND_RIGS, ["10k", "1M", "100nF", "1uF", "10k+10nF", "100k,100nF"])
def test_asking_shows_in_neither_the_output_nor_the_noise(pico, rig, noise):
    axis, wires = started(pico, "Axis", {**rig, "noise": noise}, steadystick)
    wires.move(0.41)
    pico.advance_ms(1500)
    values = [each for (each,) in outputs(pico, axis, 2000)]
    assert max(values) - min(values) <= noise // 2
    assert axis.noise == pytest.approx(noise / 2, abs=8 + noise / 10)


def test_the_programs_own_reads_of_the_same_pin_see_no_pull(pico):
    started(pico, rig={"ohms": 100e3, "noise": 0})
    adc = pico.machine.ADC(26)
    assert {(pico.advance_us(337), adc.read_u16())[1] >> 4 for _ in range(3000)} == {2048}


@each("rig", SOUND_RIGS, ["10k", "100nF", "op-amp"])
def test_asking_delays_no_move_by_over_2_ms(pico, rig):
    axis, wires = started(pico, "Axis", rig, steadystick)
    for step in range(150):
        push = (0.5, 1, -1, 0)[step % 4]
        wires.move(push)
        wanted = FULL * min(max((100 * abs(push) - 5) / 92, 0), 1) * (1 if push > 0 else -1)
        assert ms_until(pico, lambda wanted=wanted: abs(axis.value - wanted) < FULL / 20) < 2 + 2.3
        pico.advance_ms(67)


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_the_pad_is_as_it_was_after_an_error_in_a_question(pico, error):
    pad = 0x4001C06C

    def source(_seconds):
        if pico.machine.mem32[pad] & 12 and is_armed:
            raise error
        return 32768

    is_armed, pico.adc[26], pico.machine.mem32[pad] = False, source, 0x90
    axis = lib.Axis(26)
    is_armed = True
    with pytest.raises(error):
        for _ in range(100):
            axis.update()
    assert pico.machine.mem32[pad] == 0x90 and not pico.clock.held


def test_check_wires_false_never_pulls(pico):
    stick, wires = started(pico, check_wires=False)
    wires.cut("ground")
    pico.advance_ms(100)
    assert stick.x > 0 and stick.fault is None and not pico.circuit.pads


@pytest.mark.parametrize(
    ("wire", "words"), [("y", r"y \(GP27\) is floating"), ("ground", "ground")]
)
def test_the_guided_calibration_names_the_wire(pico, wire, words):
    pico.stick(26, 27).cut(wire)
    with pytest.raises(ValueError, match=words):
        lib.calibrate(26, 27)


@pytest.mark.parametrize(
    "program", [main_program(), ON_BOARD / "wires.py"], ids=["main", "monitor"]
)
def test_what_flash_and_monitor_run_names_the_wire_first(pico, capsys, monkeypatch, program):
    for name, value in {"PINS": (26, 27), "CENTERED": True}.items():
        monkeypatch.setattr(builtins, name, value, raising=False)
    pico.stick(26, 27).cut("x")
    pico.run(program)
    pico.advance_ms(300)
    first, *others = capsys.readouterr().out.splitlines()
    assert "x (GP26) is floating" in first and set(others) <= {"x: 0 y: 0"}
