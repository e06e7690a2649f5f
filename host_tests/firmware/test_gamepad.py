"""Gamepad, read back through an independent HID parser."""

import itertools
import sys
from pathlib import Path

import numpy as np
import pytest
from hosts import SDL_BUTTONS, Linux, decode, fields_of, in_sdl

from rig import FULL
from steadystick import Axis, Button, Dpad, Knob, Stick
from steadystick.gamepad import Gamepad


@pytest.fixture
def make(pico):
    def started(**parts):
        pad = Gamepad(**parts)
        pad.start()
        return pad

    return started


def changes(reports, name):
    return [value for value, _ in itertools.groupby(report[name] for report in reports)]


def poll(pico, pad, duration_ms=20):
    for _ in range(duration_ms):
        pico.advance_ms(1)
        pad.update()
    return [decode(pico.usb.descriptor, report) for report in pico.usb.reports]


class Switch:
    level = 1

    def value(self):
        return self.level


@pytest.mark.parametrize(
    ("sticks", "triggers", "has_dpad", "buttons"),
    [
        (1, 0, False, 0),
        (0, 1, False, 1),
        (0, 0, True, 0),
        (0, 0, False, 8),
        (1, 2, True, 13),
        (2, 2, True, 32),
    ],
)
def test_the_descriptor_and_the_report_agree_for_any_parts(
    pico, make, sticks, triggers, has_dpad, buttons
):
    switches = [Switch() for _ in range(buttons)]
    pad = make(
        sticks=[Stick(26, 27), Stick(27, 26)][:sticks],
        triggers=[Axis(28, centered=False), Axis(28, centered=False, invert=True)][:triggers],
        dpad=[Button(pin) for pin in range(4 * has_dpad)],
        buttons=[Button(switch) for switch in switches],
    )
    pico.adc[26], pico.adc[28], pico.pins[1] = 0, 65535, 0
    for switch in switches[::3]:
        switch.level = 0
    expected = dict.fromkeys([1, "x", "y", "rx", "ry"][: 5 if triggers else 3], 0)
    expected |= dict([("x", -FULL), ("y", 0), ("rx", 0), ("ry", FULL)][: 2 * sticks])
    expected |= dict([("z", FULL), ("rz", 0)][:triggers]) | ({"hat": 4} if has_dpad else {})
    expected |= {number + 1: int(number % 3 == 0) for number in range(buttons)}
    assert poll(pico, pad)[-1] == expected
    assert pico.usb.keeps_repl


def test_the_hat_points_as_the_dpad_does(pico, make):
    pad = make(dpad=[Button(pin) for pin in range(4)])
    compass = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
    for state in range(16):
        up, down, left, right = (state >> bit & 1 for bit in range(4))
        for pin, is_down in enumerate((up, down, left, right)):
            pico.pins[pin] = 1 - is_down
        way = (up - down, right - left)
        assert poll(pico, pad)[-1]["hat"] == (compass.index(way) if any(way) else None)


def test_it_falls_silent_while_nothing_changes_and_misses_no_short_click(pico, make):
    stick = Stick(26, 27, button=5)
    pad = make(sticks=[stick], buttons=[stick])
    assert len(poll(pico, pad, 100)) == len(poll(pico, pad, 1000)) == 4
    for pico.pins[5] in (0, 1, 0, 1):  # while the program is busy elsewhere
        pico.advance_ms(15)
    assert changes(poll(pico, pad), 1) == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("error", [RuntimeError("Not open"), KeyError(0x83)])
def test_it_survives_a_bus_reset_and_tells_the_host_again(pico, make, monkeypatch, error):
    pad = make(buttons=[Button(5)])
    poll(pico, pad)

    def resetting(*_arguments, **_options):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(sys.modules["steadystick.hid.link"].Link, "send_report", resetting)
        for pico.pins[5] in (0, 1, 0):
            poll(pico, pad)
    assert changes(poll(pico, pad), 1) == [0, 1, 0, 1]
    pico.usb.connected = False
    for pico.pins[5] in (1, 0):  # a click that no host was there for
        poll(pico, pad)
    pico.usb.connected = True
    pico.usb.reports.clear()
    assert changes(poll(pico, pad), 1) == [1]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda: {}, "got none"),
        (lambda: {"sticks": [Stick(26, 27)] * 3}, "sticks must be a list of up to 2"),
        (lambda: {"sticks": Stick(26, 27)}, "sticks must be a list"),
        (lambda: {"buttons": [5]}, "each of class Button"),
        (lambda: {"buttons": [Button(1)] * 33}, "up to 32"),
        (lambda: {"buttons": [Stick(26, 27)]}, "its own button="),
        (lambda: {"dpad": [Button(1)]}, "up, down, left, right"),
        (lambda: {"triggers": [8]}, "triggers must be .* each of class Axis or Button"),
        (lambda: {"triggers": [Axis(28)]}, "centred Axis in axes"),
        (lambda: {"sticks": [Stick(26, 27)] * 2, "axes": [Axis(28)] * 5}, "8 values in all, got 9"),
        (lambda: {"buttons": {"A": Button(1)}}, "one of a, b, home, .* got 'A'"),
        (lambda: {"buttons": {"a": 1}}, "each of class Button"),
        (lambda: {"buttons": [Button(1)], "name": "Pédale"}, "ASCII"),
    ],
)
def test_a_mistake_is_named(make, parts, message):
    with pytest.raises(ValueError, match=message):
        make(**parts())


def at_rest(pico):
    return not any(decode(pico.usb.descriptor, pico.usb.reports[-1]).values())


@pytest.mark.parametrize(
    ("ending", "within_ms"),
    [("pad.run()", 2), ("pad.start()\nwhile True: pad.update(); time.sleep(0.9)", 2100)],
)
def test_after_ctrl_c_the_host_is_left_at_rest(pico, ending, within_ms):
    Path("main.py").write_text(
        "import time\nfrom steadystick import *\nfrom steadystick.gamepad import Gamepad\n"
        "pad = Gamepad([Stick(26, 27)], [], [Button(5)], [Button(n) for n in range(4)])\n" + ending
    )
    pico.run("main.py")
    pico.advance_ms(500)
    pico.adc[26] = pico.pins[5] = pico.pins[3] = 0
    pico.advance_ms(1000)
    for _ in range(30):
        pico.advance_ms(100)
        assert not at_rest(pico)
    pico.ctrl_c()
    pico.advance_ms(within_ms)
    assert at_rest(pico)


def test_stop_leaves_rest_and_start_goes_on(pico, make):
    pad = make(sticks=[Stick(26, 27)], buttons=[Button(5)])
    pico.adc[26] = pico.pins[5] = 0
    poll(pico, pad)
    pad.stop()
    poll(pico, pad)
    assert at_rest(pico) and not pico.clock.alarms
    pad.start()
    assert poll(pico, pad)[-1] == {"x": -FULL, "y": 0, 1: 1}


def play(pico, pad, linux, duration_ms, loop_ms=1):
    for now_ms in range(duration_ms):
        pico.advance_ms(1)
        if now_ms % loop_ms == 0:
            pad.update()
        linux.listen()


@pytest.mark.parametrize("loop_ms", [1, 16])
@pytest.mark.parametrize(("clicks", "release_at_ms"), [(60, 0), (0, 0), (0, 20)])
def test_a_game_that_is_opened_again_gets_the_present_state(
    pico, make, loop_ms, clicks, release_at_ms
):
    pad, linux = make(buttons=[Button(5)]), Linux(pico)
    linux.open()
    pico.pins[5] = 0
    play(pico, pad, linux, 200, loop_ms)
    linux.close()
    assert linux.state[1] == 1
    for pico.pins[5] in [1, 0] * clicks + [0 if release_at_ms else 1]:
        play(pico, pad, linux, 32, loop_ms)
    linux.open()
    play(pico, pad, linux, release_at_ms, loop_ms)
    pico.pins[5] = 1
    play(pico, pad, linux, 100, loop_ms)
    assert (linux.state[1], linux.presses) == (0, 1)
    play(pico, pad, linux, 300, loop_ms)
    assert linux.presses == 1


def test_a_slow_move_reaches_rest_and_full_through_linuxs_fuzz(pico, make):
    pico.adc[28] = 0
    pad, linux = make(sticks=[Stick(26, 27)], triggers=[Axis(28, centered=False)]), Linux(pico)
    linux.open()
    for stick, trigger, expected in (
        ((37000, 33000), (6000, 2000), 0),
        ((62000, 65000), (61000, 64500), FULL),
    ):
        for pico.adc[26], pico.adc[28] in np.linspace(*zip(stick, trigger, strict=True), 200):
            play(pico, pad, linux, 3)
        assert (linux.state["x"], linux.state["z"]) == (expected, expected)


@pytest.mark.parametrize("sticks", [0, 1])
@pytest.mark.parametrize(("triggers", "pedals"), [(2, 0), (1, 0), (2, 2), (0, 4)])
def test_sdl_sees_a_gamepad_whose_sticks_are_at_rest(pico, make, sticks, triggers, pedals):
    pico.adc[28] = 0
    pedal = Axis(28, centered=False)
    poll(
        pico,
        make(sticks=[Stick(26, 27)] * sticks, triggers=[pedal] * triggers, axes=[pedal] * pedals),
    )
    assert in_sdl(pico.usb.descriptor, pico.usb.reports[-1]) == ((0, 0), (0, 0), set())


def test_each_named_button_is_where_sdl_looks(pico, make):
    names = sorted(SDL_BUTTONS.values())
    pad = make(buttons={name: Button(pin) for pin, name in enumerate(names)}, name="My pad")
    for pin, name in enumerate(names):
        pico.pins[pin] = 0
        poll(pico, pad)
        assert in_sdl(pico.usb.descriptor, pico.usb.reports[-1])[2] == {name}
        pico.pins[pin] = 1
    assert pico.usb.name == "My pad"


def test_eight_values_are_at_full_scale_whatever_their_ranges(pico, make):
    twist, knob = Axis(28, range=(0, 10)), Knob(28)
    stick = Stick(26, 27, range=(5, 1), shape="square")
    pad = make(sticks=[stick], axes=[twist, knob, knob, twist, twist, knob])
    pico.adc.update({26: 65535, 27: 0, 28: 65535})
    high = poll(pico, pad)[-1]
    pico.adc[28] = 0
    low = poll(pico, pad)[-1]
    assert high == dict.fromkeys(high, FULL) | {1: 0} and len(high) == 9
    assert [name for name in low if low[name] == -FULL] == ["slider", "rx", "ry"]
    fields = fields_of(pico.usb.descriptor)[0]
    assert [name for name in low if not fields[name].logical_min] == ["dial", "z", "rz", 1]


def test_a_dpad_is_a_hat_that_misses_no_flick_and_keeps_its_pushes(pico, make):
    wires = pico.stick(26, 27)
    dpad = Dpad(Stick(26, 27), ways=8)
    pad = make(dpad=dpad)
    for hat in range(8):
        wires.move(0.9 * np.sin(hat * np.pi / 4), 0.9 * np.cos(hat * np.pi / 4), ms=30)
        assert poll(pico, pad, 90)[-1]["hat"] == hat
    wires.move(0, 0, ms=30)
    poll(pico, pad, 200)
    pico.usb.reports.clear()
    for x in (1, 0, -1, 0):  # while the program is busy
        wires.move(x, 0, ms=30)
        pico.advance_ms(70)
    assert changes(poll(pico, pad), "hat") == [2, 6, None]
    assert len(dpad.pushes()) == 10


def test_a_button_that_is_stopped_lets_go(pico, make):
    button = Button(5)
    pad = make(buttons=[button])
    pico.pins[5] = 0
    poll(pico, pad)
    button.stop()
    assert changes(poll(pico, pad), 1) == [0, 1, 0]


def test_a_computer_that_was_away_at_the_stop_is_told_when_it_is_back(pico, make):
    pad, linux = make(buttons=[Button(5)]), Linux(pico)
    linux.open()
    pico.pins[5] = 0
    play(pico, pad, linux, 70)
    linux.close()
    play(pico, pad, linux, 50)
    pad.stop()
    pico.advance_ms(3370)
    linux.open()
    play(pico, pad, linux, 1100)
    assert (linux.state[1], linux.presses) == (0, 1)


def test_a_click_during_a_long_pause_is_kept(pico, make):
    pad = make(buttons=[Button(5)])
    poll(pico, pad)
    for pico.pins[5] in (0, 1):
        pico.advance_ms(1490)
    assert changes(poll(pico, pad), 1) == [0, 1, 0]


def test_a_button_is_a_trigger_at_rest_or_full_that_misses_no_click(pico, make):
    pico.adc[28] = 65535
    pad = make(triggers=[Button(8), Axis(28, centered=False)], buttons=[Button(5)])
    poll(pico, pad)
    for pico.pins[8] in (0, 1, 0):  # while the program is busy
        pico.advance_ms(15)
    reports = poll(pico, pad)
    assert changes(reports, "z") == [0, FULL, 0, FULL]
    assert reports[-1] == {"x": 0, "y": 0, "rx": 0, "ry": 0, "z": FULL, "rz": FULL, 1: 0}
    assert fields_of(pico.usb.descriptor)[0]["z"].logical_min == 0


def run_loop(pico, pad, loop_ms, loops, each_ms=lambda now_ms: None):
    for now_ms in range(loop_ms * loops):
        each_ms(now_ms)
        pico.advance_ms(1)
        if now_ms % loop_ms == 0:
            pad.update()
    return poll(pico, pad, 0)


@pytest.mark.parametrize("ends_down", [False, True])
@pytest.mark.parametrize(("loop_ms", "keeps_all"), [(1, True), (33, True), (200, False)])
def test_clicks_build_no_backlog_and_an_ordinary_loop_loses_none(
    pico, make, loop_ms, keeps_all, ends_down
):
    def click_at_10_hz(now_ms):
        pico.pins[5] = now_ms // 50 % 2

    pad = make(buttons=[Button(5)])
    poll(pico, pad)
    run_loop(pico, pad, loop_ms, 3000 // loop_ms, click_at_10_hz)
    pico.pins[5] = 1 - ends_down
    pico.advance_ms(15)
    told = changes(run_loop(pico, pad, loop_ms, 6), 1)
    assert changes(run_loop(pico, pad, loop_ms, 10), 1) == told and told[-1] == ends_down
    assert (sum(told) == 30 + ends_down) == keeps_all


def test_nor_do_a_hats_pushes(pico, make):
    def flick_at_10_hz(now_ms):
        pico.adc[26] = (0, 32768, 65535, 32768)[now_ms // 50 % 4]

    pad = make(dpad=Dpad(Stick(26, 27)))
    run_loop(pico, pad, 200, 15, flick_at_10_hz)
    assert run_loop(pico, pad, 200, 4)[-1]["hat"] is None
