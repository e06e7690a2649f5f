"""Counts the Ctrl-Cs that are lost, when one is typed at each moment of a look's callback."""

import time

import micropython
from machine import Timer

from steadystick import Axis, Calibration
from steadystick.control import hand_back_ctrl_c as type_ctrl_c

axis = Axis(26, check_wires=False, calibration=Calibration((1, 32768, 65535), noise=40))
axis.start()
job, timer = axis._job, Timer()


@micropython.viper  # so that it does not take the key itself
def on_time(_timer):
    type_ctrl_c()


lost = 0
for delay_us in range(20, 1000, 3):
    try:
        timer.init(
            mode=Timer.ONE_SHOT, period=delay_us, tick_hz=1_000_000, callback=on_time, hard=True
        )
        micropython.schedule(type(job).in_a_callback, job)
        for _ in range(5):
            time.sleep_ms(1)
        lost += 1
    except KeyboardInterrupt:
        pass
print("lost", lost, axis.running)
