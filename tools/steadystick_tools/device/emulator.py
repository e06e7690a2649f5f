"""An emulated Pico or Pico W (rp2040py), with real MicroPython behind a port on loopback."""

import dataclasses
import os
import select
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from rp2040py.boards import BOARDS
from rp2040py.device.base_device import BaseDevice
from rp2040py.execute_batch import execute_batch
from rp2040py.external.cyw43.chip import Cyw43439
from rp2040py.memory_map import FLASH_START_ADDRESS

from ..console import UserError
from . import images

# Gives the voltage, in read_u16 counts, on a GPIO at a time in emulated seconds.
Pins = Callable[[int, float], float]

_BOOT_S = 120


def choose_image() -> Path:
    named = os.environ.get("STEADYSTICK_UF2")
    if named and not Path(named).is_file():
        raise UserError(f"STEADYSTICK_UF2 names {named}, which is not a file")
    image = Path(named) if named else images.download("pico", "set STEADYSTICK_UF2 to an image")
    images.check(image, "RP2040")
    return image


class EmulatedPico:
    """Use it in a `with` block. Set `pins` at any time to move the ADC's inputs."""

    def __init__(self, image: Path) -> None:
        self.pins: Pins = lambda pin, seconds: 32768
        self._device = BaseDevice(board=dataclasses.replace(BOARDS["pico"], image=image))
        self.mcu = self._device.mcu
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self._client: socket.socket | None = None
        self._to_board = bytearray()
        self._to_host = bytearray()
        self._open_read: tuple[int, int] | None = None
        self._booted = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._wire_adc()
        if images.is_for_a_pico_w(image):
            self._wire_radio()
        self._wire_usb()

    @property
    def seconds(self) -> float:
        """Emulated time."""
        return float(self._device.simulator.clock.nanos) / 1e9

    def __enter__(self) -> "EmulatedPico":
        self.mcu.core.pc = FLASH_START_ADDRESS
        self._device.simulator.stopped = False
        self._thread.start()
        if not self._booted.wait(_BOOT_S):
            self.close()
            raise UserError(
                "the image did not boot: use MicroPython's RPI_PICO or RPI_PICO_W build"
            )
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._device.stop()
        self._thread.join()
        self.unplug()
        self._listener.close()

    def _wire_adc(self) -> None:
        adc = self.mcu.adc
        convert = adc.on_adc_read

        def sample(channel: int) -> None:
            code = round(self.pins(26 + channel, self.seconds) * 4095 / 65535)
            adc.channel_values[channel] = max(0, min(code, 4095))
            convert(channel)

        adc.on_adc_read = sample

    def _wire_radio(self) -> None:
        radio = Cyw43439()
        radio.attach(self.mcu)
        radio.bus.nat_bridge = None  # which would put its packets on this computer's real sockets

    def _wire_usb(self) -> None:
        # rp2040py's host answers every read at once, even with nothing, and the interrupts
        # from that triple all timings. A real host stays silent until it has data. So do we.
        usb, cdc = self.mcu.usb_ctrl, self._device.cdc
        answer, forget = usb.on_endpoint_read, usb.on_reset
        assert answer and forget
        self._answer = answer

        def on_read(endpoint: int, size: int) -> None:
            if endpoint:
                self._open_read = (endpoint, size)
                self._feed_board()
            else:
                answer(endpoint, size)

        def on_reset() -> None:
            self._open_read = None
            forget()

        usb.on_endpoint_read, usb.on_reset = on_read, on_reset
        cdc.on_serial_data = self._to_host.extend
        cdc.on_device_connected = self._booted.set

    def _feed_board(self) -> None:
        if self._open_read and self._to_board:
            (endpoint, size), self._open_read = self._open_read, None
            for byte in self._to_board[:size]:
                self._device.cdc.send_serial_byte(byte)
            del self._to_board[:size]
            self._answer(endpoint, size)

    def unplug(self) -> None:
        """Drop the host's connection. The board runs on, and can be connected to again."""
        if self._client:
            self._client.close()
            self._client = None

    def _serve(self, wait_s: float) -> None:
        """Move bytes between the board and its one client. Others wait their turn."""
        client = self._client
        if not client:
            self._to_host.clear()
            if select.select([self._listener], [], [], wait_s)[0]:
                self._client = self._listener.accept()[0]
                self._client.setblocking(False)
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return
        try:
            readable, writable, _ = select.select(
                [client], [client] * bool(self._to_host), [], wait_s
            )
            if readable:
                data = client.recv(4096)
                self._to_board += data
                if not data:
                    self.unplug()
                    return
            if writable:
                del self._to_host[: client.send(self._to_host)]
        except OSError:
            self.unplug()

    def _run(self) -> None:
        simulator = self._device.simulator
        while not simulator.stopped:
            emulated, wall = self.seconds, time.monotonic()
            execute_batch(simulator, 1)
            # An idle board skips ahead. Waiting out the difference spares the host's processor.
            ahead_s = (self.seconds - emulated) - (time.monotonic() - wall)
            # Always wait a little, or Python's other threads starve.
            self._serve(min(max(ahead_s, 0.0002), 0.05))
            self._feed_board()
