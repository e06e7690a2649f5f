# Wiring: a serial radio, such as an HC-12: its TX to GP1. The steering servo's signal to GP2, and
# the speed controller's to GP3. Give them their own supply, and join its ground to the Pico's.
"""The vehicle's end of a radio remote. It stops when remote_sender.py's packets do."""

import time

from machine import PWM, UART, Pin

START = 255
REST = 100
LONGEST_SILENCE_MS = 200

radio = UART(0, 9600, tx=Pin(0), rx=Pin(1))
steering, throttle = PWM(Pin(2), freq=50), PWM(Pin(3), freq=50)


def drive(x: int, y: int) -> None:
    steering.duty_ns(1_000_000 + 5000 * x)  # 0..200 is a pulse of 1..2 ms
    throttle.duty_ns(1_000_000 + 5000 * y)


packet = bytes(4)
heard_at = time.ticks_ms()
try:
    drive(REST, REST)
    while True:
        for byte in radio.read() or b"":
            packet = packet[1:] + bytes([byte])
            start, x, y, check = packet
            if start == START and max(x, y) <= 2 * REST and check == (x + 2 * y) % START:
                drive(x, y)
                heard_at = time.ticks_ms()
        if time.ticks_diff(time.ticks_ms(), heard_at) > LONGEST_SILENCE_MS:
            drive(REST, REST)
        time.sleep_ms(5)
finally:
    drive(REST, REST)
