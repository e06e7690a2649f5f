"""The radio examples on an emulated Pico.

Opening a UART hangs the emulator, so each gets a radio that prints its packets, and then ends it.
"""

import struct
from pathlib import Path

from rig import ROOT, under_a_pull
from steadystick_tools.device.board import Board

RADIO = """
import time

class UART:
    left = {packets}

    def __init__(self, *settings, **pins):
        pass

    def write(self, packet):
        print("sent", time.ticks_ms(), packet.hex())
        self.left -= 1
        if not self.left:
            raise SystemExit

    def flush(self):
        pass
"""


def run(pico, example, packets, levels):
    """Return each packet with its time in ms. `levels` takes the time since the first reading."""
    began = []

    def level(pin, seconds):
        began[:] = began or [seconds]
        return under_a_pull(levels(seconds - began[0])[pin - 26], pico.mcu.gpio[pin])

    pico.pins = level
    source = (ROOT / "firmware" / "examples" / example).read_text("utf-8")
    program = RADIO.format(packets=packets) + source.replace("import UART, ", "import ")
    Path(example).write_text(program, "utf-8")
    lines = [line.split() for line in Board(pico.port).mpremote("run", example).splitlines()]
    assert {line[0] for line in lines} == {"sent"}, lines
    return [(int(at_ms), bytes.fromhex(packet)) for _, at_ms, packet in lines]


def push(seconds):
    """From 0 to 1, between 0.7 and 0.9 s."""
    return min(max((seconds - 0.7) / 0.2, 0), 1)


def test_the_rc_transmitter_arms_and_follows(emulated):
    for pin in (10, 11, 12):
        emulated.mcu.gpio[pin].set_input_value(pin != 10)  # low rate
    sent = run(
        emulated, "rc_transmitter.py", 40, lambda at: (32768 + 32400 * push(at), 65000 * push(at))
    )
    first, last, at_exit = (struct.unpack("<16H", sent[n][1])[3:5] for n in (0, -2, -1))
    assert (first, last, at_exit) == ((1000, 1500), (2000, 1800), (1000, 1500))


def test_the_battery_remote_sleeps_for_its_whole_time(emulated):
    sent = run(emulated, "battery_remote.py", 10, lambda at: (32768 + 32400 * push(at), 32768))
    assert sent[-1][1] == bytes([255, 200, 100, 145])
    assert 50 <= (sent[-1][0] - sent[-5][0]) / 4 <= 60
