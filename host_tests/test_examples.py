"""Every example, and main.py, run on a stand-in board."""

import asyncio
import runpy
import sys
from contextlib import suppress
from types import SimpleNamespace

import hid_parser
import pytest

from rig import FULL, ROOT

EXAMPLES = ROOT / "firmware" / "examples"


def perform(board, program, *scenes):
    """Run a program, moving on to the next scene each 0.5 s, and end with Ctrl-C."""
    seen = []

    def direct():
        scene = board.now_us // 500_000
        if len(seen) < scene:
            seen.append(dict(board.duties))
        if scene > len(scenes):
            raise KeyboardInterrupt
        for pin, level in scenes[scene - 1].items() if scene else ():
            if pin in board.adcs:
                board.adcs[pin].level = level
            else:
                board.levels[pin] = level

    board.on_sleep = direct
    with suppress(KeyboardInterrupt):
        runpy.run_path(str(program))
    assert not board.timers
    return seen


def changes(capsys):
    return list(dict.fromkeys(line.strip() for line in capsys.readouterr().out.splitlines()))


def test_each_example_starts_with_its_wiring_and_has_a_test():
    for example in EXAMPLES.glob("*.py"):
        assert example.read_text().startswith("# Wiring:")
        assert f"test_{example.stem}" in globals()


def test_main(board, capsys):
    perform(board, ROOT / "firmware" / "main.py", {26: 65535}, {26: 32768, 27: 0})
    assert changes(capsys) == ["x: 0 y: 0", "x: 32767 y: 0", "x: 0 y: -32767"]


def test_print_stick(board, capsys):
    perform(board, EXAMPLES / "print_stick.py", {26: 0}, {22: 0})
    assert changes(capsys) == ["x: 0 y: 0", "x: -32767 y: 0", "x: -32767 y: 0 pressed"]


def test_knob(board, capsys):
    board.adcs[28].noise = 100
    perform(board, EXAMPLES / "knob.py", {}, {28: 65535}, {28: 0})
    assert capsys.readouterr().out == "volume: 50\nvolume: 100\nvolume: 0\n"


def test_two_motors(board):
    duties = perform(
        board, EXAMPLES / "two_motors.py", {27: 65535}, {27: 0}, {26: 65535, 27: 32768}
    )
    on = 2 * FULL
    rest, ahead, back, turning = ([each[pin] for pin in (2, 3, 4, 5)] for each in duties)
    assert (rest, ahead, back, turning) == ([0] * 4, [on, 0, on, 0], [0, on, 0, on], [on, 0, 0, on])
    assert set(board.duties.values()) == {0}


def test_with_asyncio(board, capsys, monkeypatch):
    real_sleep = asyncio.sleep

    async def sleep(seconds):
        board.sleep_us(round(seconds * 1e6))
        await real_sleep(0)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    perform(board, EXAMPLES / "with_asyncio.py", {27: 65535}, {22: 0})
    assert changes(capsys) == ["moved to (0, 0)", "moved to (0, 32767)", "clicked at (0, 32767)"]


@pytest.fixture
def usb(monkeypatch):
    seen = SimpleNamespace(reports=[])

    class HIDInterface:
        def __init__(self, descriptor, interface_str):
            seen.descriptor = descriptor
            self.polls = 0

        def is_open(self):
            return True

        def busy(self):
            self.polls += 1
            return self.polls % 2

        def send_report(self, report, timeout_ms):
            assert not self.polls % 2
            seen.reports.append(bytes(report))

    def init(interface, builtin_driver=False):
        seen.keeps_repl = builtin_driver

    device = SimpleNamespace(get=lambda: SimpleNamespace(init=init))
    monkeypatch.setitem(sys.modules, "usb", SimpleNamespace(device=device))
    monkeypatch.setitem(sys.modules, "usb.device", device)
    monkeypatch.setitem(sys.modules, "usb.device.hid", SimpleNamespace(HIDInterface=HIDInterface))
    return seen


def test_gamepad(board, usb):
    perform(board, EXAMPLES / "gamepad.py", {26: 0}, {26: 32768, 27: 65535}, {22: 0})
    assert usb.keeps_repl
    descriptor = hid_parser.ReportDescriptor(list(usb.descriptor))
    x, y, button = (item for item in descriptor.get_input_items() if hasattr(item, "usage"))
    assert [(item.usage.page, item.usage.usage) for item in (x, y, button)] == [
        (1, 0x30),
        (1, 0x31),
        (9, 1),
    ]

    def signed(value, bits):  # the parser gives limits unsigned
        return value - (value >> (bits - 1) << bits) if bits > 1 and value > 0 else value

    def field(report, item):
        return signed(
            int.from_bytes(report, "little") >> item.offset & (1 << item.size) - 1, item.size
        )

    for axis in (x, y):
        assert (signed(axis.logical_min, 16), axis.logical_max, axis.absolute) == (
            -FULL,
            FULL,
            True,
        )
    assert {8 * len(report) for report in usb.reports} == {int(descriptor.get_input_report_size())}
    decoded = [tuple(field(report, item) for item in (x, y, button)) for report in usb.reports]
    assert list(dict.fromkeys(decoded)) == [(0, 0, 0), (-FULL, 0, 0), (0, FULL, 0), (0, FULL, 1)]
