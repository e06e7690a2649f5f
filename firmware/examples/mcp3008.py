# Wiring: the MCP3008's VDD and VREF to 3V3, both grounds to GND, DOUT to GP16, CS to GP17, CLK to
# GP18 and DIN to GP19. The stick's + to 3V3 (never 5 V), VRx to CH0 and VRy to CH1.
"""A stick on an MCP3008. To save its travel, call `stick.calibrate()` once."""

import time

from machine import SPI, Pin

from steadystick import Stick

spi = SPI(0, baudrate=1_000_000, sck=Pin(18), mosi=Pin(19), miso=Pin(16))
chip_select = Pin(17, Pin.OUT, value=1)


class Mcp3008Input:
    """It allocates nothing, so `start()` can read it from a hard timer.

    SPI's `read` and I2C's `writeto_mem` would allocate. `writeto` and `readfrom_mem_into` do not.
    """

    def __init__(self, channel: int) -> None:
        self.request = bytes((1, 0x80 | channel << 4, 0))  # start, single-ended, and the channel
        self.reply = bytearray(3)

    def read_u16(self) -> int:
        chip_select(0)
        spi.write_readinto(self.request, self.reply)
        chip_select(1)
        code = (self.reply[1] & 3) << 8 | self.reply[2]
        return code << 6 | code >> 4


stick = Stick(Mcp3008Input(0), Mcp3008Input(1), name="mcp3008")
while True:
    print("x:", stick.x, "y:", stick.y)
    time.sleep(0.1)
