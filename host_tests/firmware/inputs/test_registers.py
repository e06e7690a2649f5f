"""The register reader, against a model of each chip's ADC and GPIO from its data sheet."""

import sys

import pytest

from steadystick import Mux
from steadystick.inputs import channel, chips, objects, registers
from steadystick.support.steps import records

CHIPS = {
    "RP2040": (0x4004C000, 0xD000001C, 0x40054028),
    "RP2350": (0x400A0000, 0xD0000028, 0x400B0028),
}


class Register:
    def __init__(self, read=None, write=None):
        self.read, self.write = read, write

    def __getitem__(self, word):
        return self.read(word)

    def __setitem__(self, word, value):
        assert word == 0
        self.write(value)


class Chip:
    """A conversion gives 100 times its channel, plus the multiplexer's once that has settled."""

    def __init__(self):
        self.control, self.result, self.gpio, self.polls = 0x4003, 0, 0, 0
        self.now_us = self.settled_us = 0
        self.converted = []
        self.interrupt = lambda: None

    def start(self, control):
        assert control & 3 == 3
        self.control = control & ~4
        if control & 4:
            self.convert(control & ~4)
            self.interrupt()

    def convert(self, control):
        self.control = control
        self.converted.append(control >> 12)
        is_settled = self.now_us >= self.settled_us
        self.result = 100 * (control >> 12) + (self.gpio >> 2 & 7) if is_settled else 4095
        self.now_us += 2

    def status(self):
        """It is never ready while it runs free."""
        self.polls += 1
        assert self.polls < 10_000
        return self.control | (0 if self.control & 8 else 0x100)

    def toggle(self, pins):
        if pins:
            self.gpio, self.settled_us = self.gpio ^ pins, self.now_us + 10

    def count(self, _word):
        self.now_us += 0.3
        return int(self.now_us)


@pytest.fixture(params=CHIPS)
def chip(request, pico, monkeypatch):
    adc, gpio_xor, counter = CHIPS[request.param]
    model = Chip()
    blocks = {
        adc: Register(lambda word: (model.status(), model.result)[word], model.start),
        0xD0000010: Register(lambda word: [model.gpio][word]),
        gpio_xor: Register(write=model.toggle),
        counter: Register(model.count),
    }
    for step in (registers.convert, objects._read):
        monkeypatch.setitem(
            step.__globals__, "ptr32", lambda at: blocks[at % 2**32] if type(at) is int else at
        )
    monkeypatch.setattr(channel, "open_adc", lambda pin: (pico.machine.ADC(26), pin))
    board = type(sys.implementation)(name="micropython", _machine=f"A board with {request.param}")
    monkeypatch.setattr(chips, "sys", type(board)(platform="rp2", implementation=board))
    return model


def sample(*sources, oversample=4, settle_reads=0):
    frame = records(len(sources), 2)
    step, state, _ = channel.reader(channel.open_channels(sources), oversample, settle_reads)
    step(frame[0], state)
    return [axis[1] >> 4 for axis in frame]


@pytest.mark.parametrize(("pin", "number"), [(26, 0), (28, 2), (40, 0), (47, 7)])
def test_a_pin_reads_its_own_channel(chip, pin, number):
    assert sample(pin) == [100 * number]


@pytest.mark.parametrize(
    ("options", "order"),
    [
        ({}, [2, 1] * 4),
        ({"oversample": 1}, [2, 1]),
        ({"oversample": 2, "settle_reads": 1}, [2, 2, 2, 4, 1, 1, 1]),
    ],
)
def test_two_pins_take_turns_and_the_programs_own_channel_is_put_back(chip, options, order):
    assert sample(28, 27, **options) == [200, 100]
    assert chip.converted == [*order, 4]


def test_an_adc_that_runs_free_hangs_nothing_and_is_left_running(chip):
    chip.control = free_running = 0x3_100B
    assert sample(28, 27, settle_reads=1) == [200, 100]
    assert chip.control == free_running


def test_another_source_that_uses_the_adc_puts_it_back_too(chip):
    class Wrapped:
        def read_u16(self):
            chip.convert(0x1003)
            return 0

    sample(Wrapped())
    assert chip.converted[-1] == 4


@pytest.mark.parametrize("when", range(1, 20))
def test_an_interrupt_that_reads_something_else_spoils_nothing(chip, when):
    def interrupt():
        if len(chip.converted) == when:
            chip.gpio = 7 << 2
            chip.convert(0x3003)

    chip.interrupt = interrupt
    mux = Mux(27, (2, 3, 4))
    assert sample(mux[5], mux[2]) == [105, 102]
    chip.converted.clear()
    chip.gpio = 7 << 2
    assert sample(26, 28) == [7, 207]
