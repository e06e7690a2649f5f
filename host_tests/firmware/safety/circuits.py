"""Circuits, chips and hands to try the wire check on. All of them are simulated."""

import math
import random

import pytest

from steadystick_tools.fake_pico.circuit import Chip, measured_pull

PF, NF = 1e-12, 1e-9

# Only one chip's pull has been measured, and the data sheet gives 50 to 80 kΩ.
PULLS = {
    "weak": lambda across: measured_pull(across) / 0.6,
    "measured": measured_pull,
    "strong": lambda across: measured_pull(across) / 1.4,
    "50k": 50e3,
    "80k": 80e3,
}
# Between them, every extreme of capacitance and offset, each with the noise of one read.
CHIPS = [
    (Chip(5 * PF, 1 * PF, 0.18, 19), 400),
    (Chip(5 * PF, 1 * PF, None, 15), 160),
    (Chip(15 * PF, 0.2 * PF, 0.5, 12), 40),
    (Chip(30 * PF, 0, None, 12), 400),
]


def hall(margin):
    """An amplifier, which is stiff and saturates short of the rails."""
    return lambda hand: (min(max(1.2 * hand - 0.1, margin), 1 - margin), 5)


def keypad(hand):
    """Released, it is 10 kΩ to 3V3, and each key adds a resistor to ground."""
    level = round(5 * hand) / 5
    return level, level * 10e3


def light_sensor(ohms):
    """It has 10 MΩ in the dark and 1 kΩ in the sun, over a resistor to ground."""

    def source(hand):
        level = ohms / (ohms + 10 ** (7 - 4 * hand))
        return level, (1 - level) * ohms

    return source


def ky_023(hand):
    """It gets to the end of its track at 0.6 of the throw."""
    return min(max(0.5 + (hand - 0.5) / 0.6, 0), 1)


SOUND = {
    "1k": {"ohms": 1e3},
    "5k": {"ohms": 5e3},
    "10k": {},
    "KY-023": {"track": ky_023},
    "200R ends": {"ohms": 10.4e3, "track": lambda hand: (200 + 10e3 * hand) / 10.4e3},
    "100k": {"ohms": 100e3},
    "1M": {"ohms": 1e6},
    "10k,1nF": {"farads": 1 * NF},
    "5k,100nF": {"ohms": 5e3, "farads": 100 * NF},
    "10k,100nF": {"farads": 100 * NF},
    "100k,100nF": {"ohms": 100e3, "farads": 100 * NF},
    "1M,3nF": {"ohms": 1e6, "farads": 3 * NF},
    "1M,100nF": {"ohms": 1e6, "farads": 100 * NF},
    "10k,1uF": {"farads": 1000 * NF},
    "1k+100nF": {"series_ohms": 1e3, "farads": 100 * NF},
    "10k+10nF": {"series_ohms": 10e3, "farads": 10 * NF},
    "5V": {"volts": 5},
    "fed by a GPIO": {"feed_ohms": 50},
    "digital+1k": {"track": lambda hand: round(2 * hand) / 2, "series_ohms": 1e3},
    "Hall": {"sensor": hall(0.06)},
    "Hall+1k": {"sensor": hall(0.01), "series_ohms": 1e3},
    "two keypads": {"sensor": keypad},
    "one 10k": {"axes": 1},
    "one 100k,100nF": {"axes": 1, "ohms": 100e3, "farads": 100 * NF},
    "one slider+4.7k": {"axes": 1, "series_ohms": 4.7e3},
    "one Hall+1.5k": {"axes": 1, "sensor": hall(0.005), "series_ohms": 1.5e3},
    "keypad": {"axes": 1, "sensor": keypad},
    "keypad,100nF": {"axes": 1, "sensor": keypad, "farads": 100 * NF},
    "light sensor": {"axes": 1, "sensor": light_sensor(10e3)},
    "light sensor,1M": {"axes": 1, "sensor": light_sensor(1e6)},
}


def build(pico, rig, pull="measured", chip=None, at=(0, 0), seed=0):
    """Wire a rig to GP26, or GP26 and GP27, and let it settle. Return its wires and its pins."""
    parts = {"noise": 160, "pull_ohms": PULLS[pull], "seed": seed} | rig
    if chip is not None:
        model, parts["noise"] = CHIPS[chip % len(CHIPS)]
        vars(pico.circuit.chip).update(vars(model))
    pins = (26, 27)[: parts.pop("axes", 2)]
    wires = pico.stick(*pins, **parts)
    wires.move(*at[: len(pins)])
    pico.advance_ms(400)
    return wires, pins


def started(pico, kind, rig, pull="measured", chip=None, **options):
    """Return a control that has been sampled for a moment, and its wires."""
    wires, pins = build(pico, rig, pull, chip)
    control = kind(*pins, **options)
    control.start()
    pico.advance_ms(30)
    return control, wires


def output(control):
    return control.position if hasattr(control, "x") else (control.value,)


def outputs(pico, control, duration_ms):
    return [(pico.advance_ms(1), output(control))[1] for _ in range(duration_ms)]


def each(name, keys):
    return pytest.mark.parametrize(name, list(keys))


def hard_use(seed, axes, quickest_ms=10):
    """Yield (positions, the ms to get there, the ms until the next): flicks, rolls and holds."""
    choose = random.Random(seed)
    while True:
        to = [choose.choice([-1, 1, 0, -0.98, 0.98, choose.uniform(-1, 1)]) for _ in range(axes)]
        ms = choose.choice([quickest_ms, 10, 10, 20, 40, 80, 400])
        yield (
            [to[0]] * axes if choose.random() < 0.4 else to,
            ms,
            ms + choose.choice([0, 5, 30, 150]),
        )
        for step in range(15 if choose.random() < 0.1 else 0):
            around = [1.4 * wave(step / 2.4) for wave in (math.cos, math.sin)[:axes]]
            yield [min(max(each, -1), 1) for each in around], 10, 10
