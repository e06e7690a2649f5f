"""Finding a board, and talking to it through mpremote or its serial port."""

import errno
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import serial
from serial.tools import list_ports

from .console import UserError

ON_BOARD = Path(__file__).with_name("on_board")
OLDEST_MICROPYTHON = (1, 25)
_PICO_USB_ID = (0x2E8A, 0x0005)

Settings = Mapping[str, int | tuple[int, ...]]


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
            "(hold BOOTSEL if it has no MicroPython yet), or name it with --port (make: PORT=)"
        )
    if len(ports) > 1:
        raise UserError(
            f"several boards found ({', '.join(ports)}): choose one with --port (make: PORT=)"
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
        self.patience_s = 600 if "://" in self.port else 20

    def open(self, wait_s: float = 0) -> serial.Serial:
        """Open the port. After a reset, wait up to `wait_s` for it to come back."""
        deadline = time.monotonic() + wait_s
        while True:
            try:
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
        command = [sys.executable, "-m", "mpremote", "connect", f"port:{self.port}", *arguments]
        lines = []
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
                    if on_line:
                        on_line(lines[-1])
        if process.returncode:
            self.open().close()  # if the port is at fault, this says how
            raise UserError(self._explain(lines[-1] if lines else "mpremote failed"))
        return "\n".join(lines)

    def _explain(self, last_line: str) -> str:
        if "could not enter raw repl" in last_line:
            return f"{self.port} does not answer as MicroPython: replug it, or check the port"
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
        assignments = "; ".join(f"{name} = {value!r}" for name, value in (settings or {}).items())
        run = ["run", *([] if follow else ["--no-follow"]), str(ON_BOARD / script)]
        return self.mpremote("exec", assignments or "pass", *run, on_line=on_line)

    def check_micropython(self) -> str:
        """Return the board's description, if its MicroPython is new enough."""
        self.open().close()
        name, major, minor, machine = self.run("identify.py").splitlines()[-1].split(maxsplit=3)
        if name != "micropython" or (int(major), int(minor)) < OLDEST_MICROPYTHON:
            raise UserError(
                f"{self.port} runs {name} {major}.{minor}, and steadystick needs MicroPython "
                "{}.{} or newer: ".format(*OLDEST_MICROPYTHON)
                + "replug it with BOOTSEL held, and flash again"
            )
        return f"{machine}, MicroPython {major}.{minor}"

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
