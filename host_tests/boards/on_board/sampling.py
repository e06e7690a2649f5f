"""What only real interrupts can show. GP26 is at code 1000, GP27 at 3000 and GP28 at 4095."""

import gc
import sys
import time

import machine
import micropython

from steadystick import Axis, Calibration, Mux, Stick

EVEN = (1, 32768, 65535)
HAS_HARD_TIMERS = sys.implementation.version >= (1, 26)
KNOWN = {"calibration": Calibration(EVEN, EVEN, 40)}


def run(controls, work):
    for control in controls:
        control.start()
    result = work()
    for control in controls:
        control.stop()
    return result


def hold_interrupts(duration_us):
    state, began = machine.disable_irq(), time.ticks_us()
    while time.ticks_diff(time.ticks_us(), began) < duration_us:  # a sleep would let them in
        pass
    machine.enable_irq(state)


def stall(controls):
    for duration_us in (3000, 20000):
        hold_interrupts(duration_us)
        time.sleep_ms(40)
    missed = controls[0].missed
    time.sleep_ms(20)
    return missed > 20, controls[0].missed - missed


fast = [Stick(26, 27, rate_hz=2500, **KNOWN), Axis(28, rate_hz=2500, **KNOWN)]
print("fast", *run(fast, lambda: stall(fast)))
many = [Stick(26, 27, rate_hz=1000, **KNOWN) for _ in range(12)]
print("four", *run(many[:4], lambda: stall(many)))
run(many, lambda: time.sleep_ms(200))
print("too many", many[0].missed > 10, sum(len(each.warnings) for each in many) == 1)
many.clear()


def read_our_own():
    adc = machine.ADC(28)
    return sum(adc.read_u16() != 65535 for _ in range(10000))


mux = Mux(27, (2, 3, 4))
for sources in ((26, 27), (machine.ADC(26), mux[3])):
    print("wrong", run([Stick(*sources, rate_hz=2000, **KNOWN)], read_our_own))


class Counting:
    reads = 0

    def read_u16(self):
        self.reads += 1
        return 0


class Allocating(Counting):
    def read_u16(self):
        self.reads += 1
        return int(3.5 * self.reads) % 7


def is_sampled(source, wait_ms=5):
    before = source.reads
    time.sleep_ms(wait_ms)
    return source.reads > before


source = Allocating()
axis = Axis(source, **KNOWN)
print(
    "allocating",
    run([axis], lambda: is_sampled(source) and axis.value),
    len(axis.warnings) == HAS_HARD_TIMERS,
)


def dive():
    """Wait for a few ticks at every depth, down to 7.3 of the stack's 8 kB."""
    time.sleep_ms(2)
    if micropython.stack_use() < 7300:
        dive()


def after_a_dive():
    dive()
    time.sleep_ms(150)
    value = axis.value  # which restarts a timer that the stack had no room for
    return is_sampled(source), value, axis.missed > 0


source = Counting()
axis = Axis(source, **KNOWN)
print("deep", *run([axis], after_a_dive))

stick = Stick(26, 27, failsafe=True, track_center=True, snapback=True, button=22, **KNOWN)


def allocated():
    gc.collect()
    before = gc.mem_alloc()
    time.sleep_ms(150)
    hold_interrupts(3000)
    time.sleep_ms(2)
    return gc.mem_alloc() - before


print("allocated", run([stick], allocated))

Axis(source, **KNOWN).start()
gc.collect()
print("unreferenced", is_sampled(source))
