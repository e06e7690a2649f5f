"""The members that load on demand, on a real MicroPython. Its sources are its own."""

import asyncio
import time

import steadystick
from steadystick import Cursor, Spring, Stick


class Switch:
    level = 1

    def value(self):
        return self.level


levels, switch = [32768, 32768], Switch()
stick = Stick(lambda: levels[0], lambda: levels[1], switch)
print(stick.angle, stick.magnitude, stick.was_pressed(), stick.held_ms)


async def wait():
    tasks = [
        asyncio.create_task(each) for each in (stick.wait_for_change(), stick.wait_for_press())
    ]
    levels[1], switch.level = 0, 0
    await asyncio.gather(*tasks)


asyncio.run(wait())
time.sleep_ms(100)
print(round(stick.angle), stick.magnitude, stick.was_pressed(), 100 <= stick.held_ms < 300)
print(stick)
for target in (stick, Cursor(stick), Spring(20)):
    try:
        target.sped = 5
    except AttributeError as error:
        print(error)


class Own(Stick):
    pass


own = Own(lambda: 32768, lambda: 32768)
own.sped = own.deadzone = 9
print(own.sped, own.deadzone, set(steadystick.__all__) < set(dir(steadystick)))
stick.stop()
