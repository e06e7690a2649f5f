"""The pretend `usb.device`: enough of HID, mouse and MIDI to see what a program sends."""

import struct
import sys
from dataclasses import dataclass, field
from functools import partialmethod
from types import ModuleType, SimpleNamespace
from typing import Any


@dataclass
class Usb:
    connected: bool = True
    keeps_repl: bool = True
    descriptor: bytes = b""
    reports: list[bytes] = field(default_factory=list)
    midi: list[tuple[int, int, int]] = field(default_factory=list)


def _host() -> Usb:
    # Looked up each time, since a subclass may outlive the test that imported it.
    host: Usb = sys.modules["usb"].host
    return host


class _Interface:
    def is_open(self) -> bool:
        return _host().connected


class HIDInterface(_Interface):
    def __init__(self, report_descriptor: bytes, **_options: object) -> None:
        _host().descriptor = bytes(report_descriptor)

    def busy(self) -> bool:
        return False

    def send_report(self, report_data: bytes, timeout_ms: int = 100) -> bool:
        if self.is_open():
            _host().reports.append(bytes(report_data))
        return self.is_open()


class MouseInterface(HIDInterface):
    def __init__(self, interface_str: str = "") -> None:
        self._buttons = 0

    def _report(self, dx: int = 0, dy: int = 0) -> bool:
        return self.send_report(struct.pack("Bbb", self._buttons, dx, dy))

    def _click(self, bit: int, down: bool = True) -> bool:
        self._buttons = self._buttons & ~bit | bit * bool(down)
        return self._report()

    click_left, click_right, click_middle = (
        partialmethod(_click, 1),
        partialmethod(_click, 2),
        partialmethod(_click, 4),
    )

    def move_by(self, dx: int, dy: int) -> bool:
        for name, move in (("dx", dx), ("dy", dy)):
            if abs(move) > 127:
                raise ValueError(name)
        return self._report(dx, dy)


class MIDIInterface(_Interface):
    def note_off(self, channel: int, pitch: int, vel: int = 0x40) -> None:
        self.send_event(0x8, 0x80 | channel, pitch, vel)

    def note_on(self, channel: int, pitch: int, vel: int = 0x40) -> None:
        self.send_event(0x9, 0x90 | channel, pitch, vel)

    def control_change(self, channel: int, controller: int, value: int) -> None:
        self.send_event(0xB, 0xB0 | channel, controller, value)

    def send_event(self, cin: int, midi0: int, midi1: int = 0, midi2: int = 0) -> bool:
        _host().midi.append((midi0, midi1, midi2))
        return True


def _init(*_interfaces: object, builtin_driver: bool = False, **_options: object) -> None:
    _host().keeps_repl = builtin_driver


def usb_modules(host: Usb) -> dict[str, ModuleType]:
    modules: dict[str, Any] = {
        name: ModuleType(name)
        for name in ("usb", "usb.device", "usb.device.hid", "usb.device.midi", "usb.device.mouse")
    }
    top, device, hid, midi, mouse = modules.values()
    device.mouse, mouse.MouseInterface = mouse, MouseInterface
    top.host, top.device, device.hid, device.midi = host, device, hid, midi
    device.get = lambda: SimpleNamespace(init=_init)
    hid.HIDInterface, midi.MIDIInterface = HIDInterface, MIDIInterface
    return modules
