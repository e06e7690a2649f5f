"""Whatever a program does, an interrupt may do anything else between any two of our lines."""

import contextlib
import random
import sys

import pytest

import steadystick
from rig import EVEN, FULL
from steadystick.support import viper

LIBRARY = steadystick.__path__[0]


class Pair:
    """Two sources that read alike, and notice if one sample begins inside another."""

    def __init__(self):
        self.level, self.error, self.is_open = 32768, None, False

    def x(self):
        assert not self.is_open, "a second sampler"
        if self.error:
            error, self.error = self.error, None
            raise error
        self.is_open, self.taken = True, self.level
        return self.taken

    def y(self):
        self.is_open = False
        return self.taken


class Program:
    def __init__(self, pico, seed, monkeypatch):
        self.pico, self.chance, self.pair = pico, random.Random(seed), Pair()
        x, y = (type("Source", (), {"read_u16": each})() for each in (self.pair.x, self.pair.y))
        known = steadystick.Calibration(EVEN, EVEN, 40)
        self.stick = steadystick.Stick(x, y, calibration=known, oversample=1, shape="square")
        self.is_hard = False
        monkeypatch.setattr(viper.micropython, "schedule", pico.clock.schedule)
        monkeypatch.setattr(viper.micropython, "heap_unlock", lambda: int(self.is_hard))

    def read(self):
        x, y = self.stick.position
        assert x == y

    def move(self):
        self.pair.level = self.chance.choice([0, 32768, 65535])

    def fail(self):
        self.pair.error = OSError(5)

    def tick(self):
        self.pico.advance_ms(self.chance.choice([1, 1, 30]))

    def set_an_option(self):
        self.stick.curve = self.chance.randrange(100)

    def start(self):
        self.stick.start(hard=self.chance.random() < 0.5)

    def do_something(self):
        deeds = [self.read, self.read, self.stick.update, self.stick.stop, self.move, self.fail]
        if not self.is_hard:  # these allocate
            deeds += [self.tick, self.tick, self.set_an_option, self.start]
        with contextlib.suppress(OSError):
            self.chance.choice(deeds)()

    def trace(self, frame, event, _argument):
        if not frame.f_code.co_filename.startswith(LIBRARY):
            return None
        if event == "line" and self.chance.random() < 0.01 and not self.pico.clock.held:
            self.is_hard = self.chance.random() < 0.5
            self.do_something()  # with no tracing, so it runs to its end as an interrupt does
            self.is_hard = False
        return self.trace


@pytest.mark.parametrize("seed", range(60))
def test_no_interrupt_finds_a_crash_a_mixed_position_or_a_second_sampler(pico, seed, monkeypatch):
    program = Program(pico, seed, monkeypatch)
    stick, pair = program.stick, program.pair
    for _ in range(40):
        sys.settrace(program.trace)
        try:
            program.do_something()
        finally:
            sys.settrace(None)

    pair.error, pair.level = None, 65535
    with contextlib.suppress(OSError):
        stick.stop()
    pico.advance_ms(50)
    assert (stick.position, pico.clock.alarms) == ((0, 0), [])
    stick.start()
    pair.level = 0
    pico.advance_ms(50)
    assert (stick.position, len(pico.clock.alarms)) == ((-FULL, -FULL), 1)
