"""Finding a board, and talking to it through mpremote or its serial port."""

import errno
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import serial
from serial.tools import list_ports

from ..console import UserError

ON_BOARD = Path(__file__).parent.with_name("on_board")
OLDEST_MICROPYTHON = (1, 25)
_PICO_USB_ID = (0x2E8A, 0x0005)

_TRIES = 3
_FAILURE_STARTS = ("Traceback", "mpremote", "b'")
_RETURN_S = 10
# How mpremote ends when the board's USB goes away, or it gets no answer in time.
_is_slow = re.compile(r"timeout|timed out|could not enter raw repl", re.IGNORECASE).search
_is_dropped = re.compile(
    r"SerialException|termios|TransportError|disconnected|failed to access"
    r"|OSError: \[Errno (5|6|19)\] (?!E[A-Z])"
).search
# A watchdog outlives Ctrl-C and a soft reset, and boot.py may start it again. This clears its
# enable bit, which MicroPython has no call for.
_STOP_WATCHDOG = """import os, sys
if sys.platform == "rp2":
    import machine
    machine.mem32[0x400DB000 if "RP2350" in os.uname().machine else 0x4005B000] = 1 << 30"""

Settings = Mapping[str, object]


@dataclass(frozen=True)
class Identity:
    name: str
    version: tuple[int, int]
    machine: str
    platform: str
    mpy_format: int

    @property
    def is_too_old(self) -> bool:
        return self.name == "micropython" and self.version < OLDEST_MICROPYTHON

    @property
    def model(self) -> str | None:
        """Return its name for `--board`."""
        found = re.match(r"Raspberry Pi Pico ?2? ?(W)?\b", self.machine)
        if not found:
            return None
        plain = "pico2" if self.chip == "RP2350" else "pico"  # some builds leave the 2 out
        return plain + "_w" if found[1] else plain

    @property
    def chip(self) -> str:
        return "RP2350" if "RP2350" in self.machine else "RP2040"


def attached_ports() -> list[str]:
    return sorted(
        port.device
        for port in list_ports.comports()
        if (port.vid, port.pid) == _PICO_USB_ID or port.manufacturer == "MicroPython"
    )


def find_port() -> str:
    ports = attached_ports()
    if not ports:
        raise UserError(
            "no board found: plug in a Pico with a data cable "
            "(hold BOOTSEL if it has no MicroPython yet), or name it with --port "
            "(or make flash PORT=...)"
        )
    if len(ports) > 1:
        raise UserError(
            f"several boards found ({', '.join(ports)}): choose one with --port "
            "(or make flash PORT=...)"
        )
    return ports[0]


def _why_not_open(port: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # Windows reports a busy port as a denied one, and only in the message.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{port} is busy: close Thonny, or whatever else has it open"
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"no permission to open {port}: "
            "join the port's group (sudo usermod -aG dialout $USER), then log in again"
        )
    return f"cannot open {port}: check the name, and that the board is plugged in ({error})"


class Board:
    """A board at a serial port or a socket:// address. With no port, the only one attached."""

    def __init__(self, port: str | None = None) -> None:
        self.port = port if port and port != "auto" else find_port()
        # An emulator behind a socket runs tens of times slower than a board.
        self.is_remote = "://" in self.port
        self.patience_s = 600 if self.is_remote else 20
        device = os.path.realpath(self.port)
        ports = [each for each in list_ports.comports() if each.device in (self.port, device)]
        self._serial_number = getattr(ports[0], "serial_number", None) if ports else None

    def _find_again(self) -> bool:
        """Follow the board to its port, which may have a new name after USB reconnects."""
        if not self._serial_number:
            return True
        ports = [
            each.device
            for each in list_ports.comports()
            if each.serial_number == self._serial_number
        ]
        if ports and self.port not in ports:
            self.port = min(ports)
        return bool(ports)

    def open(self, wait_s: float = 0) -> serial.Serial:
        """Open the port. After a reset, wait up to `wait_s` for it to come back."""
        deadline = time.monotonic() + wait_s
        while True:
            try:
                if wait_s and not self._find_again():  # its old name may be another board's now
                    raise OSError("it has not come back")
                return serial.serial_for_url(self.port, 115200, timeout=0.05, exclusive=True)
            except (OSError, ValueError) as error:
                if time.monotonic() >= deadline:
                    raise UserError(_why_not_open(self.port, error)) from None
            time.sleep(0.1)

    def mpremote(
        self,
        *arguments: str,
        cwd: Path | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> str:
        """Run mpremote. If the link drops or stalls before `on_line` has heard anything, try again.

        A gamepad's USB always drops at the first try, because that makes a soft reset.
        """
        for tries_left in reversed(range(_TRIES)):
            succeeded, lines = self._try(arguments, cwd, on_line)
            if succeeded:
                break
            last_line = lines[-1] if lines else "mpremote failed"
            has_spoken = on_line and lines and not lines[0].startswith(_FAILURE_STARTS)
            may_pass = (_is_dropped(last_line) or _is_slow(last_line)) and not has_spoken
            if not (may_pass and tries_left):
                self.open().close()  # if the port is at fault, this says how
                raise UserError(self._explain(last_line))
            time.sleep(1)  # the old port lingers for a moment before it drops
            self.open(wait_s=_RETURN_S).close()
        return "\n".join(lines)

    def _try(
        self, arguments: tuple[str, ...], cwd: Path | None, on_line: Callable[[str], None] | None
    ) -> tuple[bool, list[str]]:
        command = [sys.executable, "-m", "mpremote", "connect", f"port:{self.port}"]
        command += [
            "resume",
            "exec",
            _STOP_WATCHDOG,
            "soft-reset",
            "exec",
            _STOP_WATCHDOG,
            *arguments,
        ]
        lines: list[str] = []
        failing = False
        with subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                if line.strip():
                    lines.append(line.rstrip())
                    failing = failing or line.startswith(_FAILURE_STARTS)
                    if on_line and not failing:  # an error's last line becomes our own error
                        on_line(lines[-1])
        return not process.returncode, lines

    def _explain(self, last_line: str) -> str:
        if "could not enter raw repl" in last_line:
            return f"{self.port} does not answer as MicroPython: replug it, or check the port"
        if _is_slow(last_line):
            return (
                f"{self.port} is too slow to answer, after {_TRIES} tries: plug it straight into "
                "this computer with a short cable, close what is busy, and try again"
            )
        if _is_dropped(last_line):
            return f"{self.port} keeps dropping its connection: replug it, or try another cable"
        if re.search(r"Errno 28|OSError: 28|No space left", last_line):
            return f"{self.port}: its disk is full: delete some files, and try again"
        if "no module named 'steadystick" in last_line:
            return "steadystick is not on the board: run `steadystick flash` first"
        return f"{self.port}: {last_line}"

    def run(
        self,
        script: str,
        settings: Settings | None = None,
        *,
        follow: bool = True,
        on_line: Callable[[str], None] | None = None,
    ) -> str:
        """Run a script from on_board/, with `settings` as its globals."""
        assignments = "; ".join(f"{name} = {value!a}" for name, value in (settings or {}).items())
        run = ["run", *([] if follow else ["--no-follow"]), str(ON_BOARD / script)]
        return self.mpremote("exec", assignments or "pass", *run, on_line=on_line)

    @cached_property
    def identity(self) -> Identity:
        self.open().close()
        *_, port, program = self.run("identify.py").splitlines()
        _, platform, mpy_format = port.split()
        name, major, minor, machine = program.split(maxsplit=3)
        return Identity(name, (int(major), int(minor)), machine, platform, int(mpy_format))

    def check_micropython(self, *, any_port: bool = False) -> str:
        """Return the board's description, if it is an rp2 and its MicroPython is new enough."""
        found = self.identity
        version = "{}.{}".format(*found.version)
        is_rp2 = found.platform.lower() in ("rp2", "rp2040", "rp2350")
        if not is_rp2:
            message = f"{self.port} is a {found.machine}, not an rp2 board such as the Pico"
            if not any_port:
                raise UserError(f"{message}: `flash --library-only` installs the filters anyway")
            print(f"{message}: the filters will work, but not pins or start().")
        if found.name != "micropython" or found.is_too_old:
            image = "" if found.model else " with --uf2 and this board's own image"
            advice = f"run `steadystick flash --upgrade`{image}, which keeps its files"
            if not found.is_too_old:
                advice = (
                    "copy its files, replug it with BOOTSEL held, "
                    "and run `steadystick flash --erase-circuitpython`"
                )
            raise UserError(
                f"{self.port} runs {found.name} {version}, and steadystick needs MicroPython "
                + "{}.{} or newer: ".format(*OLDEST_MICROPYTHON)
                + (advice if is_rp2 else "upgrade it")
            )
        return f"{found.machine}, MicroPython {version}"

    def reset(self) -> None:
        self.mpremote("reset")
        time.sleep(1)  # the old port lingers for a moment before it drops


def lines_from(link: serial.Serial, patience_s: float) -> Iterator[str]:
    """Yield whole lines as they come. Raise TimeoutError after `patience_s` with none."""
    pending = b""
    deadline = time.monotonic() + patience_s
    while time.monotonic() < deadline:
        *whole, pending = (pending + link.read(4096)).split(b"\n")
        for line in whole:
            yield line.decode(errors="replace").strip()
            deadline = time.monotonic() + patience_s
    raise TimeoutError


@contextmanager
def reset_afterwards(board: Board) -> Iterator[None]:
    """Start the board's own program again, however the work ends."""
    try:
        yield
    finally:
        try:
            board.reset()
        except UserError:
            print("Could not reset the board: replug it to start its program.", file=sys.stderr)
