"""A USB gamepad. It needs `mpremote mip install usb-device-hid`, so it is imported on its own."""

import struct
import time

from ._viper import const, micropython, object, ptr32, uint
from .button import Button
from .stick import Axis, Stick

try:
    import usb.device
    from usb.device.hid import HIDInterface
except ImportError:
    raise ImportError("a Gamepad needs `mpremote mip install usb-device-hid`")  # noqa: B904

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The hat's 0..7, clockwise from up, for each state of (up, down, left, right). 8 is none.
_HAT = b"\x08\x00\x04\x08\x06\x07\x05\x06\x02\x01\x03\x02\x08\x00\x04\x08"
_PACKET_BYTES = const(32)

# The frame's words, as stages/core.py has them, and where each axis is in the output.
_OUTPUT = const(38)
_NEEDS_CONTROL = const(43)
_X_BIT = const(16)
_Y_BIT = const(0)


@micropython.viper
def full_scale(control: object, first_bit: int) -> int:
    """Read one axis, whatever the control's range."""
    frame = ptr32(uint(control._frame_at))
    if frame[_NEEDS_CONTROL]:
        control._before_output()
    return ((frame[_OUTPUT] >> first_bit & 0xFFFF) ^ 0x8000) - 0x8000


def descriptor(sticks: int, triggers: int, has_dpad: bool, buttons: int) -> bytes:
    """Return the HID report descriptor. A report has the same parts, in the same order."""
    items = b"\x05\x01\x09\x05\xa1\x01"  # generic desktop, gamepad, application collection
    if sticks:  # X and Y, then Rx and Ry, from -32767
        items += b"\x09\x30\x09\x31\x09\x33\x09\x34"[: 4 * sticks] + b"\x16\x01\x80"
        items += b"\x26\xff\x7f\x75\x10\x95" + bytes([2 * sticks]) + b"\x81\x02"
    if triggers:  # Z, then Rz, from 0
        items += b"\x09\x32\x09\x35"[: 2 * triggers] + b"\x15\x00"
        items += b"\x26\xff\x7f\x75\x10\x95" + bytes([triggers]) + b"\x81\x02"
    if has_dpad:  # a hat switch: 0..7 for 0..315 degrees, in 4 bits with a null state
        items += b"\x09\x39\x15\x00\x25\x07\x35\x00\x46\x3b\x01\x65\x14\x75\x04\x95\x01\x81\x42"
        items += b"\x45\x00\x65\x00\x81\x03"  # no units from here on, and 4 bits of padding
    if buttons:  # buttons 1 and up, a bit each
        items += b"\x05\x09\x19\x01\x29" + bytes([buttons]) + b"\x15\x00\x25\x01"
        items += b"\x75\x01\x95" + bytes([buttons]) + b"\x81\x02"
        if buttons % 8:
            items += b"\x95" + bytes([-buttons % 8]) + b"\x81\x03"
    return items + b"\xc0"


class _Interface(HIDInterface):
    host_is_new = True  # so it has heard nothing yet

    def on_open(self) -> None:
        super().on_open()
        self.host_is_new = True

    def desc_cfg(self, desc: "Any", *others: "Any") -> None:
        super().desc_cfg(desc, *others)
        desc.pack_into("<H", desc.o - 3, _PACKET_BYTES)  # its own 8 would take 3 ms for a report


def _listed(name: str, given: "Sequence[Any]", most: int, kinds: "Any") -> "tuple[Any, ...]":
    is_list = isinstance(given, (list, tuple))
    if not (is_list and len(given) <= most and all(isinstance(each, kinds) for each in given)):
        raise ValueError(
            f"{name} must be a list of up to {most}, each a {kinds[0].__name__}, got {repr(given)}"
        )
    return tuple(given)


def _button_of(switch: "Any") -> "Any":
    button = switch if isinstance(switch, Button) else switch._switch
    if not button:
        raise ValueError("a Stick or an Axis in buttons needs its own button=, and one has none")
    return button


class Gamepad:
    """`dpad` is four Buttons: up, down, left and right. A Stick in `buttons` gives its own."""

    def __init__(
        self,
        sticks: "Sequence[Stick]" = (),
        triggers: "Sequence[Axis]" = (),
        buttons: "Sequence[Button | Stick | Axis]" = (),
        dpad: "Sequence[Button]" = (),
    ) -> None:
        self._sticks = _listed("sticks", sticks, 2, (Stick,))
        self._triggers = _listed("triggers", triggers, 2, (Axis,))
        self._dpad = _listed("dpad", dpad, 4, (Button,))
        self._switches = self._dpad + _listed("buttons", buttons, 32, (Button, Stick, Axis))
        if len(dpad) not in (0, 4):
            raise ValueError(f"dpad must be four Buttons: up, down, left, right, got {len(dpad)}")
        self._analog_bytes = 4 * len(sticks) + 2 * len(triggers)
        size = self._analog_bytes + len(dpad) // 4 + (len(buttons) + 7) // 8
        if not size:
            raise ValueError("a Gamepad needs sticks, triggers, buttons or a dpad, got none")
        self.descriptor = descriptor(len(sticks), len(triggers), bool(dpad), len(buttons))
        # send_report() does not copy its buffer, so two take turns.
        self._draft, self._sent = bytearray(size), bytearray(size)
        self._is_waiting = False
        self._edges = [0] * len(self._switches)  # that the host has been told of; odd while down
        self._counters = [_button_of(each).edges for each in self._switches]
        self._interface: Any = None

    def start(self) -> None:
        """Start the controls, and join USB. That reconnects it, so a console has to as well."""
        for control in self._sticks + self._triggers + self._switches:
            if not control.running:
                control.start()
        if not self._interface:
            self._interface = _Interface(self.descriptor, interface_str="steadystick")
            self._interface.interval_ms = 1
            usb.device.get().init(self._interface, builtin_driver=True)  # which keeps the REPL

    def stop(self) -> None:
        """Stop the controls, and raise the first error that any of them met."""
        errors = []
        for control in self._sticks + self._triggers + self._switches:
            try:
                control.stop()
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def run(self) -> None:
        """Be a gamepad until Ctrl-C."""
        try:
            self.start()
            while True:
                self.update()
                time.sleep_ms(1)
        finally:
            self.stop()

    def update(self) -> None:
        """Send a report if anything has changed. It never waits, and allocates nothing."""
        interface = self._interface
        if not interface:
            raise RuntimeError("call start() before update(), or just run()")
        if not interface.is_open():
            self._is_waiting, interface.host_is_new = False, True
        elif self._is_free(interface):
            if not self._is_waiting:  # or else a report that could not go has a click in it
                self._pack_analog(self._draft)
                self._pack_switches(self._draft)
                self._is_waiting = interface.host_is_new or self._draft != self._sent
            if self._is_waiting and self._send(interface):
                self._draft, self._sent = self._sent, self._draft
                self._is_waiting = interface.host_is_new = False

    def _is_free(self, interface: "Any") -> bool:
        try:
            return not interface.busy()
        except KeyError:  # the bus was reset a moment ago
            return False

    def _send(self, interface: "Any") -> bool:
        try:
            return interface.send_report(self._draft, timeout_ms=0) is not False
        except (KeyError, OSError, RuntimeError, ValueError):  # likewise
            return False

    @micropython.native  # bytecode keeps this many variables on the heap
    def _pack_analog(self, report: bytearray) -> None:
        place = 0
        for stick in self._sticks:
            struct.pack_into(
                "<hh", report, place, full_scale(stick, _X_BIT), full_scale(stick, _Y_BIT)
            )
            place += 4
        for trigger in self._triggers:
            struct.pack_into("<h", report, place, max(full_scale(trigger, _X_BIT), 0))
            place += 2

    @micropython.native
    def _pack_switches(self, report: bytearray) -> None:
        """Tell of one press or release a report, so that no click is too short to be seen."""
        first = self._analog_bytes
        for place in range(first, len(report)):
            report[place] = 0
        told, counters, host_is_new = self._edges, self._counters, self._interface.host_is_new
        skip = 4 if self._dpad else 0  # the hat has a byte to itself
        for place in range(len(told)):
            edges = counters[place]()
            if host_is_new:  # clicks from before it came mean nothing to it
                told[place] = edges
            elif edges > told[place]:
                told[place] += 1
            bit = place + skip if place >= 4 else place
            report[first + (bit >> 3)] |= (told[place] & 1) << (bit & 7)
        if skip:
            report[first] = _HAT[report[first]]
