"""Prints the outputs for extreme inputs and settings. Every interpreter must print the same.

On MicroPython the heap is locked throughout each run, so an allocation is a MemoryError.
"""

import sys
from array import array

from steadystick import (
    AdaptiveSpring,
    Axis,
    Calibration,
    Chain,
    Cursor,
    Dpad,
    Knob,
    Median,
    SlidingAverage,
    Spring,
    Stick,
    WeightedAverage,
)

try:
    from micropython import heap_lock, heap_unlock
except ImportError:
    heap_lock = heap_unlock = int


# The clock is the test's own, so that every interpreter sees the same gaps.
NOW_US = array("i", [0])


class Clock:
    ticks_us = staticmethod(lambda: NOW_US[0])


sys.modules["time"] = Clock
for module in list(sys.modules.values()):
    if hasattr(module, "time") and module.__name__.startswith("steadystick"):
        module.time = Clock


def make_samples():
    samples = [65535, -65535] * 4 + [65535] * 6 + [-65535] * 6 + [65535, -65535, 60000, 0, 0]
    seed = 1
    for step in range(95):
        seed = seed * 75 % 65537
        if step < 20:
            samples.append(2 * seed - 65537)  # anywhere
        else:  # a noisy rest, and then a curve
            samples.append(-900 + seed % 300 + max(step - 55, 0) ** 2 * 40)
    return samples


SAMPLES = make_samples()
OUTPUTS = array("i", [0] * len(SAMPLES))


def show(name, step, *controls):
    for control in controls:
        control.update()  # the first call loads what it needs
    heap_lock()
    try:
        for place in range(len(SAMPLES)):
            OUTPUTS[place] = step(SAMPLES[place])
    finally:
        heap_unlock()
    print(name, *OUTPUTS)


def show_steps(smoothing_ms):
    spring = Spring(smoothing_ms)
    rates = (0, 1_000_000, -(1 << 40), 12345, -77)
    times = (0, 1, 997, 33333, 1_500_000, 1 << 29, 250)
    turn = [0]

    def step(sample):
        turn[0] += 1
        value = spring.step(sample, rates[turn[0] % 5], times[turn[0] % 7])
        return value if turn[0] % 2 else spring.rate

    show(f"step {smoothing_ms}", step)


class Source:
    level = 33000

    def read_u16(self):
        return self.level

    def value(self):
        return self.level > 5000


def show_stick(name, **options):
    x, y = Source(), Source()
    x.level = y.level = 33000
    stick = Stick(x, y, button=x, **options)

    def step(sample):
        y.level, x.level = x.level, sample
        stick.update()
        return stick.x * 16384 + stick.y // 4 + stick.presses

    show(name, step, stick)


for size in (1, 3, 4096):
    show(f"sliding {size}", SlidingAverage(size).update)
for weights in ([32767], [16383, 0, 16384]):
    show(f"weighted {len(weights)}", WeightedAverage(weights).update)
show("median", Median(9).update)
for smoothing_ms, rate_hz in ((0, 10000), (0.3, 1), (12.7, 1000), (2000, 10000)):
    show(f"spring {rate_hz}", Spring(smoothing_ms, rate_hz).update)
for smoothing_ms in (0, 1, 2000):
    show_steps(smoothing_ms)
for noise, rate_hz, steadiness in ((0, 1, 25), (86.6, 1000, 100), (8000, 10000, 400)):
    show(f"adaptive {rate_hz}", AdaptiveSpring(noise, rate_hz, steadiness=steadiness).update)
show("chain", Chain(Median(), SlidingAverage(5), Spring(3)).update)
show_stick("default stick")
show_stick(
    "narrow stick",
    calibration=Calibration((0, 1, 65535), (65533, 65534, 65535), 8000),
    deadzone=0,
    margin=99,
    shape="square",
    invert_y=True,
    settle_reads=1,
)
show_stick(
    "curved stick",
    calibration=Calibration((900, 30000, 64000), (0, 20000, 65535), 0),
    smoothing=lambda: Chain(Spring(20, 100)),
    deadzone=2.5,
    curve=100,
    rate_hz=100,
)
everything = Calibration(
    (900, 33000, 64000), (0, 33000, 65535), 80, gate=[700 + n % 5 * 170 for n in range(32)]
)
show_stick("shaped stick", calibration=everything, snapback=True, axis_snap=9, anti_deadzone=20)


def show_a_life(name, rate_hz, noise, hum, gaps_us=(0,) * 7):
    """Rest, drift, a release and a broken wire, for long enough that the slow work decides."""
    x, y = Source(), Source()
    x.level = y.level = 33000
    options = {"failsafe": True, "track_center": True, "snapback": True, "oversample": 1}
    stick = Stick(x, y, calibration=everything, rate_hz=rate_hz, deadzone=1, **options)
    stick._warn = len  # with the heap locked, a fault would be printed later than on CPython
    knob = Knob(x, 1000, calibration=everything, rate_hz=rate_hz, oversample=1)
    swings = (20000, 20000, 9000, -8000, -12000, -5000, 4000, 6000, 1000, -2000, 0, 0)
    parts = (x, y, stick, knob, swings, [0], [1], rate_hz, noise, hum, gaps_us)

    def step(_sample):  # a closure over more than four names would allocate
        x, y, stick, knob, swings, count, seed, rate_hz, noise, hum, gaps_us = parts
        total = 0
        for _ in range(rate_hz // 30):
            now = count[0] = count[0] + 1
            seed[0] = seed[0] * 75 % 65537
            x.level = 33000 + now // 20 + seed[0] % noise + hum * (now // 9 % 2)
            y.level = 33000 + seed[0] // 7 % noise
            if now > 3 * rate_hz:
                x.level += swings[now // 2 % 12]
            if now > 15 * rate_hz // 4:
                y.level = 65535
            if now % 50 < 4 and now % 200 > 90:  # bursts
                x.level -= 3000
            NOW_US[0] += gaps_us[now % 7]
            stick.update()
            knob.update()
            total = (total * 3 + stick.x + stick.y + knob.value + stick.changed()) % 1000003
        return total

    show(name, step, stick, knob)
    print(stick.noise, stick.fault)


show_a_life("noisy life", 700, 900, 0)
show_a_life("humming life", 120, 40, 400)
show_a_life("slow life", 240, 200, 0, (4000, 100, 9000, 30000, 4000, 700000, 8000))
retold = AdaptiveSpring(5)


def retell(sample):
    retold.noise = sample % 8000
    return retold.update(sample)


show("retold", retell)
wiper = Source()
wiper.level = 0
knob = Axis(wiper, centered=False, invert=True, calibration=Calibration((5, 6, 60000), noise=9))


def turn_knob(sample):
    wiper.level = sample
    knob.update()
    return knob.value


show("knob", turn_knob, knob)

show("limited spring", Spring(7, max_rate=3_000_000, wrap=50000).update)
show("slewing spring", Spring(0, 50, max_rate=0.7).update)
show("long spring", Spring(3_600_000, 1).update)


def show_followers():
    x, y = Source(), Source()
    x.level = y.level = 33000
    marked = Calibration((900, 33000, 64000), noise=80, marks=(2000, 9000, 30000))
    stick = Stick(x, y, calibration=everything, rate_hz=50, rotate=15, range=(500_000_000, -7))
    fader = Knob(x, 65536, calibration=marked, rate_hz=50)
    parts = (x, y, stick, fader, Dpad(stick, ways=8), Cursor(stick, 54321.5, y=(63, 0)))

    def step(sample):
        x, y, stick, fader, pad, cursor = parts
        y.level, x.level = x.level, abs(sample)
        stick.update()
        fader.update()
        return stick.x // 2 + fader.value + len(pad.direction or "") + cursor.x + cursor.y

    show("followers", step, stick, fader)
    print(*parts[4].pushes(), parts[5].moved())


show_followers()
