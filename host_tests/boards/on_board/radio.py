"""A stick beside a Pico W's radio."""

import socket
import time

import network
from machine import ADC, Pin

from steadystick import Axis, Stick

for source in (29, Pin(29), ADC(3)):
    try:
        Axis(source)
    except ValueError as error:
        print("refused", "radio" in str(error))

stick = Stick(26, 27, rate_hz=1000)
stick.start()
radio = network.WLAN(network.STA_IF)
radio.active(True)
radio.connect("network", "password")
radio.ifconfig(("192.0.2.2", "255.255.255.0", "192.0.2.1", "192.0.2.1"))  # kept for examples
time.sleep_ms(300)
link, sent = socket.socket(socket.AF_INET, socket.SOCK_DGRAM), 0
for _ in range(20):
    sent += link.sendto(bytes(100), ("192.0.2.255", 9))
    time.sleep_ms(5)
print("sent", sent, stick.position, stick.missed, stick.fault)
stick.stop()
