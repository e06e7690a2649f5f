"""The pretend `usb.device`: enough of HID, mouse and MIDI to see what a program sends."""

import struct
import sys
from collections.abc import Callable
from functools import partialmethod
from types import ModuleType, SimpleNamespace
from typing import Any

from .clock import Clock

_IDLE_US = 100


class Usb:
    """The computer at the other end. While it is `polling`, it takes a report in each interval."""

    def __init__(self, clock: Clock, wait_us: Callable[[float], None]) -> None:
        self._is_connected = self.keeps_repl = True
        self.descriptor, self.name = b"", "Board in FS mode"
        self.reports: list[bytes] = []
        self.midi: list[tuple[int, int, int]] = []
        self.interfaces: tuple[Any, ...] = ()
        self.clock, self.wait_us = clock, wait_us
        self._is_polling = True
        self._untaken: list[bytes] = []

    @property
    def connected(self) -> bool:
        return self._is_connected

    @connected.setter
    def connected(self, is_connected: bool) -> None:
        was_connected, self._is_connected = self._is_connected, is_connected
        for interface in self.interfaces if is_connected and not was_connected else ():
            interface.on_open()

    @property
    def polling(self) -> bool:
        return self._is_polling

    @polling.setter
    def polling(self, is_polling: bool) -> None:
        self._is_polling = is_polling
        self.offer()

    def offer(self, *reports: bytes) -> None:
        self._untaken += reports
        if self._is_polling:
            self.reports += self._untaken
            self._untaken.clear()

    def has_untaken(self) -> bool:
        return bool(self._untaken)


def _host() -> Usb:
    # Looked up each time, since a subclass may outlive the test that imported it.
    host: Usb = sys.modules["usb"].host
    return host


class _Interface:
    def on_open(self) -> None:
        """A subclass hears of each new connection here."""

    def is_open(self) -> bool:
        return _host().connected and self in _host().interfaces


class HIDInterface(_Interface):
    def __init__(self, report_descriptor: bytes, interval_ms: int = 8, **_options: object) -> None:
        _host().descriptor = bytes(report_descriptor)
        self.interval_ms, self._free_at_us = interval_ms, 0

    def busy(self) -> bool:
        host = _host()
        return self.is_open() and (host.has_untaken() or host.clock.now_us < self._free_at_us)

    def send_report(self, report_data: bytes, timeout_ms: float = 100) -> bool:
        host = _host()
        deadline_us = host.clock.now_us + 1000 * timeout_ms
        while self.busy() and host.clock.now_us < deadline_us:
            host.wait_us(_IDLE_US)
        if self.busy() or not self.is_open():
            return False
        host.offer(bytes(report_data))
        self._free_at_us = host.clock.now_us + 1000 * self.interval_ms
        return True


class MouseInterface(HIDInterface):
    def __init__(self, interface_str: str = "") -> None:
        super().__init__(b"")
        self._buttons = 0

    def _report(self, dx: int = 0, dy: int = 0) -> bool:
        return self.send_report(struct.pack("Bbb", self._buttons, dx, dy), float("inf"))

    def _click(self, bit: int, down: bool = True) -> bool:
        self._buttons = self._buttons & ~bit | bit * bool(down)
        return self._report()

    click_left = partialmethod(_click, 1)
    click_right = partialmethod(_click, 2)
    click_middle = partialmethod(_click, 4)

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
        if self.is_open():
            _host().midi.append((midi0, midi1, midi2))
        return self.is_open()


def _init(
    *interfaces: object, builtin_driver: bool = False, product_str: str = "", **_options: object
) -> None:
    host = _host()
    host.interfaces, host.keeps_repl = interfaces, builtin_driver
    host.name = product_str or host.name


def usb_modules(host: Usb) -> dict[str, ModuleType]:
    names = ("usb", "usb.device", "usb.device.hid", "usb.device.midi", "usb.device.mouse")
    modules: dict[str, Any] = {name: ModuleType(name) for name in names}
    top, device, hid, midi, mouse = modules.values()
    top.host, top.device, device.hid, device.midi, device.mouse = host, device, hid, midi, mouse
    device.get = lambda: SimpleNamespace(init=_init)
    hid.HIDInterface, midi.MIDIInterface = HIDInterface, MIDIInterface
    mouse.MouseInterface = MouseInterface
    return modules
