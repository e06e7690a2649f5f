"""When to send a report, so that the host ends up with the present state whatever it does.

Linux takes reports only while a program has the device open, and drops those of the first 50 ms.
So a host that leaves a report waiting has gone away, and is to be told afresh when it is back. And
the last report is always repeated, until it can no longer be dropped.
"""

import time
from typing import Any

from ..inputs.hardware import machine
from ..support.viper import micropython

try:
    import usb.device
    from usb.device.hid import HIDInterface
except ImportError:
    raise ImportError(  # noqa: B904  # MicroPython cannot chain errors
        "a Gamepad needs `mpremote mip install usb-device-hid`, or in a test, the pico fixture"
    )

_PACKET_BYTES = 32  # HIDInterface's own 8 would take 3 ms for a report
_AWAY_MS = 40  # a host that leaves a report waiting for so long has gone away
_REPEAT_MS = 30
_REPEATS = 3  # the first shows that the host is back, and the last is 60 ms after that
_LAST_WAIT_MS = 100  # how long stop() waits to send the report of rest
_CHECK_HZ = 2
_MOST_IDLE_CHECKS = 3  # so that a loop may take up to 1.5 s
_RESTS = 2  # reports of rest for an idle program, since the host may drop the first
_PACKET_SIZE_FROM_END = 3  # where an endpoint's descriptor has wMaxPacketSize
_BUS_ERRORS = (KeyError, OSError, RuntimeError, ValueError)  # while the bus is being reset
_GET_REPORT = b"\xa1\x01"  # a request's type and number


class Link(HIDInterface):
    """Fill in `draft`, and `offer()` it. While it `is_unsent`, leave its buttons alone."""

    def __init__(self, descriptor: bytes, at_rest: bytes, name: str) -> None:
        super().__init__(descriptor, interface_str=name)
        self.interval_ms = 1
        self.host_is_new = True  # it needs the present state, and none of the earlier clicks
        self._at_rest = at_rest
        # send_report() does not copy its buffer, so two take turns.
        self.draft, self._sent = bytearray(at_rest), bytearray(at_rest)
        self._sent_ms: Any = time.ticks_ms()
        self.is_unsent = False
        self._repeats_left = self._idle_checks = 0
        self._timer = machine().Timer(-1)
        usb.device.get().init(self, builtin_driver=True, product_str=name)  # with the REPL

    def on_open(self) -> None:
        super().on_open()
        self.host_is_new = True

    def desc_cfg(self, desc: Any, *others: Any) -> None:
        super().desc_cfg(desc, *others)
        desc.pack_into("<H", desc.o - _PACKET_SIZE_FROM_END, _PACKET_BYTES)

    def on_interface_control_xfer(self, stage: int, request: Any) -> Any:
        if bytes(request[:2]) == _GET_REPORT:  # which HIDInterface would stall, and print
            return bytes(self._sent)
        return super().on_interface_control_xfer(stage, request)

    def start(self) -> None:
        self.host_is_new, self.is_unsent, self._idle_checks = True, False, 0
        self._timer.init(freq=_CHECK_HZ, callback=self._check_program)

    def stop(self) -> None:
        self._idle_checks = _MOST_IDLE_CHECKS
        if self._send_rest(_LAST_WAIT_MS) or not self.is_open():  # or else the timer keeps trying
            self._timer.deinit()

    @micropython.native
    def offer(self) -> None:
        """Send the draft if it is news, or if a repeat is due. This never waits."""
        self._idle_checks = 0
        draft, sent, now_ms = self.draft, self._sent, time.ticks_ms()
        is_news = draft != sent or self.host_is_new
        if not (is_news or (self._repeats_left and self._has_waited(now_ms, _REPEAT_MS))):
            self.is_unsent = False
            return
        try:
            is_sent = self.send_report(draft, 0) is not False  # early releases return None
        except _BUS_ERRORS:
            self.is_unsent = True
            return
        self.is_unsent = not is_sent
        if is_sent:
            self.draft, self._sent, self._sent_ms = sent, draft, now_ms
            self._repeats_left = _REPEATS if is_news else self._repeats_left - 1
            self.host_is_new = False
        elif self._has_waited(now_ms, _AWAY_MS):
            self.host_is_new, self.is_unsent = True, False

    def _has_waited(self, now_ms: Any, duration_ms: int) -> bool:
        return not 0 <= time.ticks_diff(now_ms, self._sent_ms) < duration_ms

    @micropython.native
    def _send_rest(self, timeout_ms: int) -> bool:
        try:
            if self.send_report(self._at_rest, timeout_ms) is False:
                return False
        except _BUS_ERRORS:
            return False
        self._sent[:], self._sent_ms, self._repeats_left = self._at_rest, time.ticks_ms(), 0
        return True

    @micropython.native  # bytecode would take a pending Ctrl-C away from the program
    def _check_program(self, _timer: object) -> None:
        """Let go of everything if `update()` is no longer called, as after Ctrl-C or an error."""
        # `_idle_checks` counts ticks with no offer(), and after that the reports of rest sent.
        is_idle = self._idle_checks >= _MOST_IDLE_CHECKS
        is_owed = self._idle_checks < _MOST_IDLE_CHECKS + _RESTS
        if not is_idle or (is_owed and self._send_rest(0)):
            self._idle_checks += 1
