# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27, SW to GP22.
"""Share a stick between asyncio tasks. The timer samples, however busy the tasks are."""

import asyncio

from steadystick import Stick


async def report_moves(stick: Stick) -> None:
    while True:
        print("moved to", stick.position)
        await stick.wait_for_change()


async def main() -> None:
    stick = Stick(26, 27, button=22)
    reporter = asyncio.create_task(report_moves(stick))
    await stick.wait_for_press()
    print("clicked at", stick.position)
    reporter.cancel()


asyncio.run(main())
