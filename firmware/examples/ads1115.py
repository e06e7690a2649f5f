# Wiring: the ADS1115's VDD to 3V3, GND and ADDR to GND, SDA to GP4 and SCL to GP5.
# The stick's + to 3V3 (never 5 V), VRx to A0 and VRy to A1.
"""A stick on an ADS1115. To save its travel, call `stick.calibrate()` once."""

import time

from machine import I2C, Pin

from steadystick import Stick

ADDRESS = 0x48
CODE_AT_3V3 = 26400  # of 32768, which is 4.096 V
i2c = I2C(0, sda=Pin(4), scl=Pin(5), freq=400_000)


class Ads1115Input:
    def __init__(self, channel: int) -> None:
        # To the config register: start one conversion of this input, to 4.096 V, at 860 a second.
        self.request = bytes((1, 0xC3 | channel << 4, 0xE3))
        self.reply = bytearray(2)

    def read_u16(self) -> int:
        i2c.writeto(ADDRESS, self.request)
        time.sleep_us(1350)  # its clock may be 10% slow, and it takes 25 us to wake
        i2c.readfrom_mem_into(ADDRESS, 0, self.reply)
        code = self.reply[0] << 8 | self.reply[1]
        return 0 if code & 0x8000 else min(code, CODE_AT_3V3) * 32767 // (CODE_AT_3V3 // 2)


x, y = Ads1115Input(0), Ads1115Input(1)
stick = Stick(x, y, name="ads1115", failsafe=True)
while True:
    print("x:", stick.x, "y:", stick.y)
    time.sleep(0.1)
