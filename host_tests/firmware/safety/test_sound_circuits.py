"""The wire check does no harm to a sound circuit. The circuits are the fixture's model."""

import itertools
import math
import random

import pytest
from circuits import (
    NF,
    PULLS,
    SOUND,
    build,
    each,
    hard_use,
    keypad,
    light_sensor,
    outputs,
    started,
)

from checked import library as checked
from rig import FULL
from steadystick import Axis, Knob, Stick

GP26_PAD = 0x4001C06C
# The samples in a second, and the ms between calls of update(), or 0 for the timer.
PACES = [(1000, 0), (2000, 0), (500, 0), (250, 0), (1000, 1), (1000, 20), (1000, 100)]


def control_on(pins, library=None, **options):
    if len(pins) == 2:
        return (library.Stick if library else Stick)(*pins, **options)
    return (library.Axis if library else Axis)(*pins, centered=False, **options)


def faults(control):
    return [each for each in control.warnings if "loose" in each]


@each("name", SOUND)
@pytest.mark.parametrize("turn", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_hard_use_is_no_fault(pico, name, turn):
    """Each rig has the usual pace once, and takes turns at the other paces, pulls and chips."""
    seed = 3 * list(SOUND).index(name) + turn
    rate_hz, loop_ms = PACES[turn and seed % len(PACES)]
    is_keypad = SOUND[name].get("sensor") is keypad
    corner = [1 if is_keypad or seed % 2 else -1] * 2
    wires, pins = build(pico, SOUND[name], list(PULLS)[seed % 5], seed, corner, seed)
    control = control_on(pins, checked if seed % 10 == 0 else None, rate_hz=rate_hz)
    moves = hard_use(seed, len(pins), 1 if is_keypad else 10)
    end = pico.seconds + (1 + loop_ms / 10) * min(1, 1000 / rate_hz)
    control.update() if loop_ms else control.start()
    for to, move_ms, stay_ms in itertools.chain([(corner[: len(pins)], 0, 200)], moves):
        wires.move(*to, ms=move_ms)
        for _ in range(-(-stay_ms // (loop_ms or 10))):
            pico.advance_ms(loop_ms or 10)
            if loop_ms:
                control.update()
                assert not any(pico.circuit.pads.values())
            assert control.fault is None
        if pico.seconds > end:
            break
    assert not faults(control)


@each("name", ["1k+100nF", "10k+10nF", "digital+1k", "Hall+1k", "two keypads", "100k"])
@pytest.mark.parametrize("push", [-1, 0.94, 0.98, 1])
def test_a_soft_corner_may_be_held(pico, name, push):
    stick, wires = started(pico, Stick, SOUND[name], "strong")
    wires.move(push, push, ms=40)
    assert (0, 0) not in outputs(pico, stick, 300)[40:] and not faults(stick)


@pytest.mark.parametrize("farads", [0, 100 * NF])
@each("pull", ["weak", "strong"])
def test_a_keypads_key_is_released(pico, farads, pull):
    wires, pins = build(pico, {"axes": 1, "sensor": keypad, "farads": farads}, pull, at=[1])
    keys = Knob(*pins, steps=5)
    outputs(pico, keys, 100)
    for position, step in [(-1, 0), (1, 4), (0.2, 3), (1, 4)]:
        wires.move(position)
        assert set(outputs(pico, keys, 200)[20:]) <= {(step,), (step - (step == 3),)}
    assert not keys.warnings


@each("name", ["one slider+4.7k", "one Hall+1.5k"])
@pytest.mark.parametrize(("end", "centered"), [(-1, True), (1, True), (1, False)])
def test_a_soft_end_at_power_on_reads_its_position(pico, name, end, centered):
    _, pins = build(pico, SOUND[name], at=[end])
    axis = Axis(*pins, centered=centered)
    assert set(outputs(pico, axis, 200)) == {(end * FULL,)} and not faults(axis)


@pytest.mark.parametrize("seed", range(246, 250))
def test_noise_in_a_corner_at_power_on_does_not_hold_it_at_rest(pico, seed):
    _, pins = build(pico, SOUND["200R ends"], "50k", 0, (1, 1), seed)
    stick = Stick(*pins)
    seen = [(stick.update(), pico.advance_ms(3), stick.position)[2] for _ in range(50)]
    assert (0, 0) not in seen[30:]


@pytest.mark.parametrize(("name", "move_ms"), [("100k,100nF", 10), ("1M", 0)])
def test_a_large_track_is_soft_near_its_end_however_fast_it_got_there(pico, name, move_ms):
    axis, wires = started(pico, Axis, SOUND[name] | {"axes": 1, "noise": 40}, "strong")
    for start in (0.9, 0.8, 0.7, 0.95):
        wires.move(start, ms=100)
        pico.advance_ms(300)
        wires.move(-0.973, ms=move_ms)
        seen = outputs(pico, axis, 80)
        assert seen[-1][0] < -0.99 * FULL and not faults(axis)
        assert not move_ms or (0,) not in seen[15:]


@pytest.mark.parametrize(("hertz", "peak"), [(50, 3200), (143, 600), (200, 2600), (1000, 800)])
def test_a_tone_in_a_soft_corner_is_no_fault(pico, monkeypatch, hertz, peak):
    stick, wires = started(pico, Stick, SOUND["10k+10nF"], "strong")
    counts = wires.counts

    def with_tone(axis):
        tone = round(peak * math.sin(2 * math.pi * hertz * pico.seconds))
        return min(max(counts(axis) + tone, 0), 65535)

    monkeypatch.setattr(wires, "counts", with_tone)
    wires.move(1, 1, ms=50)
    assert (0, 0) not in outputs(pico, stick, 800)[50:] and not faults(stick)


def test_with_failsafe_a_digital_stick_is_not_accused(pico):
    stick, wires = started(pico, Stick, {}, failsafe=True)
    pico.advance_ms(50)
    for push in (1, 0, -1, 1):
        wires.move(push, 0)
        assert outputs(pico, stick, 40)[-1] == (push * FULL, 0)
    assert not stick.warnings


def twins(pico, name, **more):
    """Return two axes on circuits that are alike, with the check and without, and their wires."""
    rig = SOUND[name] | {"noise": 160} | more
    rig.pop("axes", None)
    wires = [pico.stick(pin, pull_ohms=PULLS["strong"], **rig) for pin in (26, 28)]
    axes = [Axis(26), Axis(28, check_wires=False)]
    for axis in axes:
        axis.start()
    return axes, wires


@each("name", ["10k", "1M", "10k,100nF", "10k,1uF", "100k,100nF", "1M,3nF", "1M,100nF", "10k+10nF"])
@pytest.mark.parametrize("noise", [40, 160])
def test_a_held_output_moves_no_more_than_without_the_check(pico, name, noise):
    axes, wires = twins(pico, name, noise=noise)
    for each_wires in wires:
        each_wires.move(0.41, ms=50)
    pico.advance_ms(800)
    seen = [(pico.advance_ms(2), [axis.value for axis in axes])[1] for _ in range(350)]
    asked, plain = (max(values) - min(values) for values in zip(*seen, strict=True))
    assert asked <= plain + 50


@each("name", ["10k", "100k", "10k,100nF", "100k,100nF", "10k+10nF", "Hall"])
def test_a_hands_move_is_delayed_by_2_ms_at_most(pico, name):
    axes, wires = twins(pico, name, noise=40)
    for step in range(24):
        start, push = [(0, 0.6), (0.6, 1), (1, -1), (-1, 0)][step % 4]
        before = [axis.value for axis in axes]
        for each_wires in wires:
            each_wires.move(push, ms=20)
        seen = [(pico.advance_ms(1), [axis.value for axis in axes])[1] for _ in range(41 + step)]
        asked, plain = (
            next(ms for ms, value in enumerate(values) if abs(value - first) > FULL / 20)
            for values, first in zip(zip(*seen, strict=True), before, strict=True)
        )
        assert asked <= plain + 2, (step, start)


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_the_pad_is_as_it_was_after_an_error_during_a_pull(pico, error):
    def source(_seconds):
        if pico.machine.mem32[GP26_PAD] & 12 and is_armed:
            raise error
        return 0

    is_armed, pico.adc[26], pico.adc[27], pico.machine.mem32[GP26_PAD] = False, source, 0, 0x90
    stick = Stick(26, 27)
    is_armed = True
    with pytest.raises(error):
        for _ in range(400):
            pico.advance_ms(1)
            stick.update()
    assert pico.machine.mem32[GP26_PAD] == 0x90 and not pico.clock.held


@pytest.mark.parametrize("push", [0, 0.5, -0.9, 1])
@pytest.mark.parametrize(("ohms", "farads"), [(20e3, 0), (100e3, 10 * NF), (100e3, 100 * NF)])
def test_the_programs_own_reads_of_the_same_pin_are_within_1_percent(pico, push, ohms, farads):
    _, wires = started(pico, Stick, {"ohms": ohms, "farads": farads, "noise": 0}, "strong")
    wires.move(push, push)
    pico.advance_ms(50)
    adc = pico.machine.ADC(26)
    readings = [(pico.advance_us(137), adc.read_u16())[1] for _ in range(3000)]
    assert readings == pytest.approx([32768 * (1 + push)] * len(readings), abs=655)


def test_a_three_way_rocker_with_a_resistor_reads_full(pico):
    rocker, wires = started(pico, Axis, SOUND["digital+1k"] | {"axes": 1})
    for push in (1, 0, -1, 0, 1):
        wires.move(push)
        assert set(outputs(pico, rocker, 250)[8:]) == {(push * FULL,)}
    assert not rocker.warnings


def test_a_digital_stick_never_blinks_in_a_corner(pico):
    stick, wires = started(pico, Stick, SOUND["digital+1k"], shape="square")
    for push in (1, 0, -1, 0, 1):
        wires.move(push, push)
        assert set(outputs(pico, stick, 250)[8:]) == {(push * FULL,) * 2}


KNOBS = {
    "a pot with an end switch": lambda hand: (hand, 2.5e3) if hand > 0.3 else (0, 2e3),
    "a light sensor": light_sensor(10e3),
    "a force sensor": lambda hand: (hand, 10e3 * (1 - hand)),
}


@each("name", KNOBS)
def test_a_knob_that_drops_to_a_soft_end_reads_that_end(pico, name):
    knob, wires = started(pico, Knob, {"axes": 1, "sensor": KNOBS[name]})
    for _ in range(4):
        wires.move(0.6, ms=50)
        assert outputs(pico, knob, 330)[-1] > (64,)
        wires.move(-1, ms=3)
        assert set(outputs(pico, knob, 150)[30:]) == {(0,)}
    assert not knob.warnings


@pytest.mark.parametrize("seed", range(150))
def test_no_resistance_capacitor_hand_or_loop_gives_a_fault(pico, seed):
    chance = random.Random(seed)
    rig = {
        "ohms": 10 ** chance.uniform(chance.choice([2, 5]), 6),
        "series_ohms": chance.choice([0, 10 ** chance.uniform(2, 5.4)]),
        "farads": chance.choice([0, 10 ** chance.uniform(-11, -9), 10 ** chance.uniform(-9, -6)]),
        "axes": chance.choice([1, 2, 2]),
    }
    wires, pins = build(pico, rig, chance.choice(list(PULLS)), seed, seed=seed)
    control, gap_ms = control_on(pins), chance.randint(1, chance.choice([10, 100]))
    for to, move_ms, _ in itertools.islice(hard_use(seed, len(pins), quickest_ms=0), 6):
        wires.move(*to, ms=move_ms)
        for _ in range(160 // gap_ms + 1):
            pico.advance_ms(gap_ms)
            control.update()
            assert control.armed
