"""The pretend `machine.UART`, and the far end of its wires, which a test holds."""

from dataclasses import dataclass, field
from typing import Any

from .machine import Part, Pin

_USUAL_BUFFER = 256
_FIFO = 32


@dataclass
class Serial:
    sent: bytearray = field(default_factory=bytearray)
    waiting: bytearray = field(default_factory=bytearray)
    room: int = _USUAL_BUFFER + _FIFO

    def feed(self, data: bytes) -> None:
        """Send bytes to the board. Those that it has no room for are lost."""
        self.waiting += data[: self.room - len(self.waiting)]


class UART(Part):
    INV_TX = CTS = 1
    INV_RX = RTS = 2

    def __init__(self, id: int = 0, *settings: Any, **more: Any) -> None:
        if id not in (0, 1):
            raise ValueError(f"UART({id}) doesn't exist")
        self._id, self._far, self._timeout_ms = id, self.pico.uart[id], 0
        self.init(*settings, **more)

    def init(self, *_settings: Any, **more: Any) -> None:
        for role, name in enumerate(("tx", "rx", "cts", "rts")):
            if more.get(name) is not None:
                pin = Pin(more[name]).number
                if pin % 4 != role or (pin + 4) // 8 % 2 != self._id:
                    raise ValueError(f"bad {name.upper()} pin")
        self._timeout_ms = more.get("timeout", self._timeout_ms)
        self._far.room = more.get("rxbuf", _USUAL_BUFFER) + _FIFO

    def write(self, data: Any) -> int:
        data = data.encode() if isinstance(data, str) else bytes(memoryview(data))
        self._far.sent += data
        return len(data)

    def any(self) -> int:
        return len(self._far.waiting)

    def read(self, count: int = -1) -> bytes | None:
        for _ in range(self._timeout_ms):
            if not self.any():
                self.pico.wait_us(1000)
        waiting = self._far.waiting
        data = bytes(waiting if count < 0 else waiting[:count])
        del waiting[: len(data)]
        return data or None

    def readline(self) -> bytes | None:
        line = b""
        while not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
            if not self.any():
                break
        return line or None

    def readinto(self, buffer: Any, count: int | None = None) -> int | None:
        data = self.read(len(buffer) if count is None else count) or b""
        buffer[: len(data)] = data
        return len(data) or None

    def txdone(self) -> bool:
        return True

    def flush(self) -> None:
        """Writing takes no time here."""

    deinit = flush
