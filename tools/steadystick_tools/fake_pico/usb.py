"""The pretend `usb.device`: enough of its HID and MIDI classes to see what a program sends."""

import sys
from dataclasses import dataclass, field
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
        for name in ("usb", "usb.device", "usb.device.hid", "usb.device.midi")
    }
    top, device, hid, midi = modules.values()
    top.host, top.device, device.hid, device.midi = host, device, hid, midi
    device.get = lambda: SimpleNamespace(init=_init)
    hid.HIDInterface, midi.MIDIInterface = HIDInterface, MIDIInterface
    return modules
