"""The register reader, against a model of each chip's ADC and GPIO from its data sheet."""

import sys

import pytest

from steadystick import Mux, stages
from steadystick.inputs import channel, hardware, registers

CHIPS = {"RP2040": (0x4004C000, 7, 0x40054028), "RP2350": (0x400A0000, 10, 0x400B0028)}


class Chip:
    """A conversion gives 100 times its channel, plus the multiplexer's once that has settled."""

    def __init__(self, xor_word):
        self.control, self.result, self.gpio, self.settling = 0x4003, 0, 0, 0
        self.converted = []
        self.xor_word = xor_word
        self.interrupt = lambda: None
        chip = self

        class Adc:
            def __getitem__(self, word):
                return (chip.control | 0x100, chip.result)[word]

            def __setitem__(self, word, value):
                assert word == 0 and value & 7 == 7
                chip.convert(value & ~4)
                chip.interrupt()

        class Sio:
            def __getitem__(self, word):
                assert word == 4
                return chip.gpio

            def __setitem__(self, word, value):
                assert word == chip.xor_word
                chip.gpio, chip.settling = chip.gpio ^ value, 5

        self.adc, self.sio = Adc(), Sio()

    def convert(self, control):
        self.control = control
        self.converted.append(control >> 12)
        self.result = 4095 if self.settling else 100 * (control >> 12) + (self.gpio >> 2 & 7)
        self.settling = max(self.settling - 1, 0)


@pytest.fixture(params=CHIPS)
def chip(request, pico, monkeypatch):
    adc_address, xor_word, counter = CHIPS[request.param]
    model = Chip(xor_word)
    blocks = {adc_address: model.adc, 0xD0000000 - (1 << 32): model.sio}
    for step in (registers._convert, registers.keep_selection):
        monkeypatch.setitem(
            step.__globals__, "ptr32", lambda at: blocks[at] if type(at) is int else at
        )
    monkeypatch.setattr(hardware, "open_adc", lambda pin: pico.machine.ADC(26))
    board = type(sys.implementation)(_machine=f"A board with {request.param}")
    monkeypatch.setattr(hardware, "sys", type(board)(platform="rp2", implementation=board))
    assert hardware.microsecond_counter() == counter
    return model


def sample(*sources, oversample=4, settle_reads=0):
    frame = stages.new_frame([0] * len(sources))
    for step, state in channel.readers(channel.open_channels(sources, oversample, settle_reads)):
        step(frame, state)
    return [reading >> 4 for reading in stages.each_axis(frame, stages.RAW)]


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
            chip.gpio, chip.settling = 7 << 2, 0
            chip.convert(0x3003)

    chip.interrupt = interrupt
    mux = Mux(27, (2, 3, 4))
    assert sample(mux[5], mux[2]) == [105, 102]
    chip.converted.clear()
    chip.gpio = 7 << 2
    assert sample(26, 28) == [7, 207]
