"""The pretend `machine`'s UART, I2C and SPI. A test holds the far end of each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .arguments import checked_id
from .parts import Part, pin_number

_USUAL_BUFFER = 256
_FIFO = 32


def _check_pins(
    given: dict[str, Any], roles: tuple[str, ...], is_on_bus: Callable[[int], bool]
) -> None:
    """The chip gives a bus's `roles` to its pins in turn."""
    for place, role in enumerate(roles):
        if given.get(role) is not None:
            pin = pin_number(given[role])
            if pin % len(roles) != place or not is_on_bus(pin):
                raise ValueError(f"bad {role.upper()} pin")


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
        checked_id("UART", id, 2)
        self._id, self._far, self._timeout_ms = id, self.pico.uart[id], 0
        self.init(*settings, **more)

    def init(self, *_settings: Any, **more: Any) -> None:
        # UART0 has GP0..3, and then the two take turns, eight pins at a time.
        _check_pins(more, ("tx", "rx", "cts", "rts"), lambda pin: (pin + 4) // 8 % 2 == self._id)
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


class _Bus(Part):
    """Hands every call to the test's own stand-in. With none, what is written goes nowhere."""

    _name: str
    _writes: tuple[str, ...]
    _reads: tuple[str, ...]

    def __getattr__(self, method: str) -> Any:
        stand_in = getattr(self.pico, self._name)
        if stand_in is not None and (hasattr(stand_in, method) or method not in ("init", "deinit")):
            return getattr(stand_in, method)
        if method in self._reads:
            raise OSError(5, f"nothing is on the bus: set pico.{self._name} to a stand-in")
        if method not in self._writes:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{method}'")
        return lambda *_arguments, **_settings: [] if method == "scan" else None


class SoftI2C(_Bus):
    _name = "i2c"
    _writes = ("init", "scan", "start", "stop", "write", "writeto", "writeto_mem", "writevto")
    _reads = ("readinto", "readfrom", "readfrom_into", "readfrom_mem", "readfrom_mem_into")

    def __init__(self, scl: Any, sda: Any, *, freq: int = 0, timeout: int = 0) -> None:
        pin_number(scl)
        pin_number(sda)


class I2C(SoftI2C):
    def __init__(
        self, id: int = 0, freq: int = 0, *, scl: Any = None, sda: Any = None, timeout: int = 0
    ) -> None:
        checked_id("I2C", id, 2)
        for role, place, pin in (("SCL", 1, scl), ("SDA", 0, sda)):
            if pin is not None and pin_number(pin) % 4 != 2 * id + place:
                raise ValueError(f"bad {role} pin")


class SoftSPI(_Bus):
    MSB, LSB = 1, 0
    _name = "spi"
    _writes = ("init", "deinit", "write")
    _reads = ("read", "readinto", "write_readinto")

    def __init__(self, baudrate: int = 0, **settings: Any) -> None:
        if not {"sck", "mosi", "miso"} <= set(settings):
            raise ValueError("must specify all of sck/mosi/miso")


class SPI(SoftSPI):
    def __init__(self, id: int = 0, baudrate: int = 0, **settings: Any) -> None:
        checked_id("SPI", id, 2)
        _check_pins(settings, ("miso", "cs", "sck", "mosi"), lambda pin: pin // 8 % 2 == id)
        if "cs" in settings:  # a program drives that pin itself
            raise TypeError("extra keyword arguments given")
        if settings.get("firstbit") == self.LSB:
            raise NotImplementedError("LSB")
