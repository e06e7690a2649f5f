"""Gamepad, read back through an independent HID parser."""

import importlib
import sys

import hid_parser
import pytest

from rig import FULL
from steadystick import Axis, Button, Stick

NAMES = {0x30: "x", 0x31: "y", 0x32: "z", 0x33: "rx", 0x34: "ry", 0x35: "rz", 0x39: "hat"}


def decode(descriptor, report):
    """Return each field by name, with buttons by number, having checked it against its limits."""
    parsed = hid_parser.ReportDescriptor(list(descriptor))
    assert 8 * len(report) == int(parsed.get_input_report_size())
    fields = {}
    for item in parsed.get_input_items():
        if hasattr(item, "usage"):
            size = int(item.size)
            value = int.from_bytes(report, "little") >> int(item.offset) & (1 << size) - 1
            lowest = item.logical_min
            if size == 16:  # the parser gives limits unsigned
                value, lowest = (
                    each - (each >> 15 << 16) if each > 0 else each for each in (value, lowest)
                )
            name = item.usage.usage if item.usage.page == 9 else NAMES[item.usage.usage]
            assert item.absolute and name not in fields
            is_null = name == "hat" and item.null_state and value > item.logical_max
            assert is_null or lowest <= value <= item.logical_max
            fields[name] = None if is_null else value
    return fields


@pytest.fixture
def make(pico):
    def started(**parts):
        pad = importlib.import_module("steadystick.gamepad").Gamepad(**parts)
        pad.start()
        return pad

    return started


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
    expected = dict([("x", -FULL), ("y", 0), ("rx", 0), ("ry", -FULL)][: 2 * sticks])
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


def test_it_sends_only_on_change_and_misses_no_short_click(pico, make):
    stick = Stick(26, 27, button=5)
    pad = make(sticks=[stick], buttons=[stick])
    assert len(poll(pico, pad, 100)) == 1
    for pico.pins[5] in (0, 1, 0, 1):  # while the program is busy elsewhere
        pico.advance_ms(15)
    assert [report[1] for report in poll(pico, pad)] == [0, 1, 0, 1, 0]


@pytest.mark.parametrize("error", [RuntimeError("Not open"), KeyError(0x83)])
def test_it_survives_a_bus_reset_and_tells_the_host_again(pico, make, monkeypatch, error):
    pad = make(buttons=[Button(5)])
    poll(pico, pad)

    def resetting(*_arguments, **_options):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(sys.modules["usb.device.hid"].HIDInterface, "send_report", resetting)
        for pico.pins[5] in (0, 1, 0):
            poll(pico, pad)
    assert [report[1] for report in poll(pico, pad)] == [0, 1, 0, 1]
    pico.usb.connected = False
    for pico.pins[5] in (1, 0):  # a click that no host was there for
        poll(pico, pad)
    pico.usb.connected = True
    assert [report[1] for report in poll(pico, pad)][4:] == [1]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda: {}, "got none"),
        (lambda: {"sticks": [Stick(26, 27)] * 3}, "sticks must be a list of up to 2"),
        (lambda: {"sticks": Stick(26, 27)}, "sticks must be a list"),
        (lambda: {"buttons": [5]}, "each a Button"),
        (lambda: {"buttons": [Button(1)] * 33}, "up to 32"),
        (lambda: {"buttons": [Stick(26, 27)]}, "its own button="),
        (lambda: {"dpad": [Button(1)]}, "up, down, left, right"),
    ],
)
def test_a_mistake_is_named(make, parts, message):
    with pytest.raises(ValueError, match=message):
        make(**parts())
