"""The pretend `machine`'s I2S. Sound goes nowhere and silence comes in, in the time each takes."""

from typing import Any

from .arguments import whole
from .clock import Alarm
from .parts import Part, pin_number


class I2S(Part):
    RX = MONO = 0
    TX = STEREO = 1

    def __init__(self, id: int, /, **settings: Any) -> None:
        if whole(id) not in range(2):
            raise ValueError("invalid id")
        self.init(**settings)

    def init(
        self, *, sck: Any, ws: Any, sd: Any, mode: int, bits: int, format: int, rate: int, ibuf: int
    ) -> None:
        pin_number(sd)
        for name, is_valid in (
            ("ws (must be sck+1)", pin_number(ws) == pin_number(sck) + 1),
            ("mode", whole(mode) in (self.RX, self.TX)),
            ("bits", whole(bits) in (16, 32)),
            ("format", whole(format) in (self.MONO, self.STEREO)),
            ("ibuf", whole(ibuf) > 0),
        ):
            if not is_valid:
                raise ValueError(f"invalid {name}")
        self._byte_us = 8e6 / (whole(rate) * bits * (2 if format == self.STEREO else 1))
        self._buffer_us = ibuf * self._byte_us
        self._done_us = float(self.pico.clock.now_us)  # when the last byte so far is on the wire
        self._handler: Any = None

    def deinit(self) -> None:
        self._handler = None

    def irq(self, handler: Any) -> None:
        """With a handler, a transfer returns at once, and calls it when it is done."""
        self._handler = handler

    def write(self, data: Any) -> int:
        count = memoryview(data).nbytes
        self._done_us = max(self._done_us, self.pico.clock.now_us) + count * self._byte_us
        self._finish_at(self._done_us - self._buffer_us)
        return count

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        view[:] = bytes(len(view))
        oldest_us = self.pico.clock.now_us - self._buffer_us
        self._done_us = max(self._done_us, oldest_us) + len(view) * self._byte_us
        self._finish_at(self._done_us)
        return len(view)

    @staticmethod
    def shift(*, buf: Any, bits: int, shift: int) -> None:
        if bits not in (16, 32):
            raise ValueError("invalid bits")
        samples, half = memoryview(buf).cast("B").cast("h" if bits == 16 else "i"), 1 << bits - 1
        for place, sample in enumerate(samples):
            shifted = sample << shift if shift > 0 else sample >> -shift
            samples[place] = (shifted + half) % (2 * half) - half

    def _finish_at(self, due_us: float) -> None:
        clock = self.pico.clock
        if self._handler:
            clock.alarms.append(Alarm(max(round(due_us), clock.now_us + 1), 0, self._tell, False))
        else:
            self.pico.wait_us(due_us - clock.now_us)

    def _tell(self) -> None:
        if self._handler:
            self._handler(self)
