# Wiring: a 4051's common pin to GP26, and S0..S2 to GP2..GP4. Each fader's ends to 3V3 (never 5 V)
# and AGND, and its wiper to one of Y0..Y7. Tie any unused input to AGND.
"""Eight faders as USB MIDI controllers 20..27. It needs `mpremote mip install usb-device-midi`."""

import time

import usb.device
from usb.device.midi import MIDIInterface

from steadystick import Knob, Mux

faders = [Knob(source, steps=128) for source in Mux(26, select=(2, 3, 4))]
sent = [fader.value for fader in faders]
midi = MIDIInterface()
usb.device.get().init(midi, builtin_driver=True)  # without builtin_driver, the REPL is gone


def send(controller: int, value: int) -> bool:
    return midi.send_event(0x0B, 0xB0, controller, value)  # control_change() hides a full queue


while True:
    for number, fader in enumerate(faders):
        value = fader.value
        # A message that finds the queue full is tried again, so the last value always arrives.
        if value != sent[number] and midi.is_open() and send(20 + number, value):
            sent[number] = value
    time.sleep_ms(2)
