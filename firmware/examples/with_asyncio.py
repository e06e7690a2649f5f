# Wiring: the stick's + to 3V3 (never 5 V), GND to AGND, VRx to GP26, VRy to GP27, SW to GP22.
"""Share a stick between asyncio tasks. The timer samples, however busy the tasks are."""

import asyncio

from steadystick import Stick


async def report_moves(stick: Stick) -> None:
    shown = None
    while True:
        position = stick.position
        if position != shown:
            print("moved to", position)
            shown = position
        await asyncio.sleep(0.05)


async def wait_for_click(stick: Stick) -> None:
    before = stick.presses
    while stick.presses == before:
        await asyncio.sleep(0.02)


async def main() -> None:
    stick = Stick(26, 27, button=22)
    reporter = asyncio.create_task(report_moves(stick))
    await wait_for_click(stick)
    print("clicked at", stick.position)
    reporter.cancel()


asyncio.run(main())
