"""Every example, and main.py, run unchanged on the `pico` fixture."""

import math
import struct
import time

import pytest
from hosts import decode, in_sdl

from rig import FULL, ROOT, Source
from steadystick import Stick

EXAMPLES = ROOT / "firmware" / "examples"


def perform(pico, program, *scenes, then=lambda: None):
    """Run a program, moving on to the next scene each 0.5 s, and end with Ctrl-C."""
    pico.run(program)
    seen = []
    for scene in ({}, *scenes):
        for pin, level in scene.items():
            (pico.adc if pin in pico.adc else pico.pins)[pin] = level
        pico.advance_ms(500)
        seen.append(then())
    pico.ctrl_c()
    assert not pico.running
    return seen


def changes(capsys):
    return list(dict.fromkeys(line.strip() for line in capsys.readouterr().out.splitlines()))


def behind_a_mux(pico, levels):
    pico.adc[26] = lambda _: levels[pico.pins[2] + 2 * pico.pins[3] + 4 * pico.pins[4]]


def test_each_example_starts_with_its_wiring_and_has_a_test():
    for example in EXAMPLES.glob("*.py"):
        assert example.read_text().startswith("# Wiring:")
        assert f"test_{example.stem}" in globals()


def test_main(pico, capsys):
    perform(pico, ROOT / "firmware" / "main.py", {26: 65535}, {26: 32768, 27: 0})
    assert changes(capsys) == ["x: 0 y: 0", "x: 32767 y: 0", "x: 0 y: -32767"]


def test_after_ctrl_c_in_main_the_stick_can_still_be_read(pico, monkeypatch):
    made = []
    monkeypatch.setattr(
        "steadystick.Stick",
        lambda *pins, **options: made.append(Stick(*pins, **options)) or made[0],
    )
    perform(pico, ROOT / "firmware" / "main.py", {26: 65535})
    assert made[0].x == FULL


def test_print_stick(pico, capsys):
    perform(pico, EXAMPLES / "print_stick.py", {26: 0}, {22: 0})
    assert changes(capsys) == ["x: 0 y: 0", "x: -32767 y: 0", "x: -32767 y: 0 pressed"]


def test_knob(pico, capsys):
    pico.adc[28] = Source(noise=100)
    perform(pico, EXAMPLES / "knob.py", {}, {28: 65535}, {28: 0})
    assert capsys.readouterr().out == "volume: 50\nvolume: 100\nvolume: 0\n"


def test_two_motors(pico, capsys):
    scenes = {27: 64000}, {27: 1400}, {26: 64000, 27: 32768}, {26: 65535, 27: 65535}
    duties = perform(pico, EXAMPLES / "two_motors.py", *scenes, then=lambda: [*pico.pwm.values()])
    on, off = 2 * FULL, [0] * 4
    assert duties[1:4] == [
        pytest.approx(each, rel=0.04) for each in ([on, 0, on, 0], [0, on, 0, on], [on, 0, 0, on])
    ]
    assert duties[0] == duties[4] == off
    assert "ground wire" in capsys.readouterr().out


def test_with_asyncio(pico, capsys):
    perform(pico, EXAMPLES / "with_asyncio.py", {27: 65535}, {22: 0})
    assert changes(capsys) == ["moved to (0, 0)", "moved to (0, 32767)", "clicked at (0, 32767)"]


def test_menu(pico, capsys):
    wires = pico.stick(26, 27, noise=100)
    pico.run(EXAMPLES / "menu.py")
    for x, y, held_ms in ((0, 0, 0), (0, -1, 60), (1, 0, 60), (0, 1, 60), (-1, 0, 650)):
        wires.move(x, y, ms=30)
        pico.advance_ms(held_ms)
        wires.move(0, 0, ms=10)
        pico.advance_ms(250)
    assert capsys.readouterr().out.split("\n") == [
        *("brightness 5", "brightness 6", "volume 5"),
        *("volume 4", "volume 3", "volume 2", "volume 1", ""),
    ]


def pulses_us(pico):
    return [round(pico.pwm[pin] * 20000 / 65535) for pin in (2, 3)]


def test_pan_tilt(pico):
    scenes = {26: 65535}, {26: 32768}, {27: 0}, {}, {}
    seen = perform(pico, EXAMPLES / "pan_tilt.py", *scenes, then=lambda: pulses_us(pico))
    expected = (1500, 1500), (1750, 1500), (1750, 1500), (1750, 1250), (1750, 1000), (1750, 1000)
    assert seen == [pytest.approx(each, abs=11) for each in expected]


def test_pan_tilt_turns_both_at_full_speed_in_a_corner(pico):
    wires = pico.stick(26, 27)
    pico.run(EXAMPLES / "pan_tilt.py")
    pico.advance_ms(500)
    wires.move(1, -1, ms=40)
    pico.advance_ms(530)
    assert pulses_us(pico) == pytest.approx([1750, 1250], abs=15)


def test_usb_mouse(pico):
    def sent():
        reports = [struct.unpack("Bbb", each) for each in pico.usb.reports]
        return [sum(column) for column in zip((0, 0, 0), *reports, strict=True)]

    scenes = {27: 65535}, {27: 32768}, {26: 38000}, {26: 27536}, {26: 32768}, {22: 0}, {22: 1}
    seen = perform(pico, EXAMPLES / "usb_mouse.py", *scenes, then=sent)
    assert seen[2] == pytest.approx([0, 0, -400], abs=4)
    assert seen[3][1] > 10 and seen[-1][:2] == [1, pytest.approx(0, abs=1)]
    assert pico.usb.reports[-1] == bytes(3) and pico.usb.keeps_repl


def packets(pico):
    """Return the last packet that the sender gives at rest, pushed, and with a broken wire."""
    wires, sent = pico.stick(26, 27), []
    pico.run(EXAMPLES / "remote_sender.py")
    for change in (wires.mend, lambda: wires.move(0, 1, ms=200), lambda: wires.cut("y")):
        change()
        pico.advance_ms(600)
        sent.append(bytes(pico.uart[0].sent[-4:]))
    return sent


def test_remote_sender(pico):
    assert [tuple(each[1:3]) for each in packets(pico)] == [(100, 100), (100, 200), (100, 100)]


def test_remote_sender_reaches_both_ends_at_once(pico):
    wires = pico.stick(26, 27)
    pico.run(EXAMPLES / "remote_sender.py")
    pico.advance_ms(500)
    wires.move(1, -1, ms=200)
    pico.advance_ms(400)
    assert list(pico.uart[0].sent[-3:-1]) == [200, 0]


def test_battery_remote(pico):
    wires, sent = pico.stick(26, 27, noise=80), pico.uart[0].sent
    pico.run(EXAMPLES / "battery_remote.py")
    pico.advance_ms(2000)
    assert not sent and not pico.clock.alarms
    wires.move(1, -1, ms=200)
    pico.advance_ms(500)
    sent.clear()
    pico.advance_ms(1000)
    assert sent == bytes([255, 200, 0, 200]) * 20  # one for each whole sleep of 50 ms
    wires.cut("x")
    pico.advance_ms(1000)
    assert sent[-4:] == bytes([255, 100, 100, 45]) and not pico.clock.alarms


@pytest.fixture
def transmitter(pico):
    """Return its rudder's wires, its throttle's, and a function for what it sends later."""
    rudder, throttle = pico.stick(26, noise=80), pico.stick(27, noise=80, seed=1)

    def sent(later_ms=600):
        pico.advance_ms(later_ms)
        packet = pico.uart[0].sent[-32:]
        header, *channels, check = struct.unpack("<16H", packet)
        assert (header, check + sum(packet[:-2])) == (0x4020, 0xFFFF)
        return channels[2], channels[3]

    throttle.move(0.9)
    pico.run(EXAMPLES / "rc_transmitter.py")
    assert (sent(1000), pico.pins[25]) == ((1000, 1500), 0)  # it is switched on at high power
    for place in (-1, 0):
        throttle.move(place, ms=200)
        sent()
    assert (sent(), pico.pins[25]) == (pytest.approx((1490, 1500), abs=5), 1)
    return rudder, throttle, sent


def test_rc_transmitter(pico, transmitter):
    rudder, _, sent = transmitter
    rudder.move(-1, ms=200)
    assert sent()[1] == 1000
    pico.pins[10] = 0
    assert sent()[1] == 1200
    for pin, clicks, expected in ((12, 3, 1212), (11, 40, 1100), (12, 1, 1104)):
        for pico.pins[pin] in (0, 1) * clicks:
            sent(15)
        assert sent(50)[1] == expected
    pico.ctrl_c()
    assert sent(0) == (1000, 1500)


@pytest.mark.parametrize("broken", [0, 1])
@pytest.mark.parametrize("wire", ["ground", "supply", "x"])
def test_rc_transmitter_cuts_the_motor_on_any_fault_until_the_throttle_is_low(
    transmitter, broken, wire
):
    _, throttle, sent = transmitter
    transmitter[broken].cut(wire)
    assert sent(100) == (1000, 1500)
    transmitter[broken].mend()
    assert sent(1500) == (1000, 1500)
    for place, expected in ((-1, 1000), (1, 2000)):
        throttle.move(place, ms=200)
        assert sent()[0] == expected


def test_remote_receiver(pico):
    _, pushed, _ = packets(pico)
    pico.run(EXAMPLES / "remote_receiver.py")
    assert pulses_us(pico) == [1500, 1500]
    for piece in (pushed[2:], pushed[:3], pushed[3:]):  # it is switched on in mid-packet
        pico.uart[0].feed(piece)
        pico.advance_ms(10)
    assert pulses_us(pico) == [1500, 2000]
    for _ in range(11):  # nothing but garbled packets
        pico.uart[0].feed(pushed[:1] + b"\x07" + pushed[2:])
        pico.advance_ms(20)
    assert pulses_us(pico) == [1500, 1500]
    pico.uart[0].feed(pushed)
    pico.advance_ms(10)
    pico.ctrl_c()
    assert pulses_us(pico) == [1500, 1500]


def test_gamepad(pico):
    levels = [32768] * 4 + [0] * 4
    behind_a_mux(pico, levels)
    pico.run(EXAMPLES / "gamepad.py")
    pico.advance_ms(1000)
    levels[3], levels[4], pico.pins[9], pico.pins[17] = 0, 65535, 0, 0
    pico.advance_ms(50)
    fields = decode(pico.usb.descriptor, pico.usb.reports[-1])
    assert {name: value for name, value in fields.items() if value} == {
        "ry": FULL,
        "z": FULL,
        "hat": 2,
        12: 1,
    }
    assert in_sdl(pico.usb.descriptor, pico.usb.reports[-1])[2] == {"start"}
    pico.ctrl_c()
    assert not pico.clock.alarms


def test_pedals(pico):
    pico.adc.update({26: 0, 27: 0, 28: 0})
    scenes = {}, {26: 65535}, {26: 0, 28: 65535}

    def pressed():
        fields = decode(pico.usb.descriptor, pico.usb.reports[-1]) if pico.usb.reports else {}
        return {name: value for name, value in fields.items() if value}

    seen = perform(pico, EXAMPLES / "pedals.py", *scenes, then=pressed)
    assert seen[1:] == [{}, {"rz": FULL}, {"slider": FULL}]


class Hx711:
    """Has a reading ready each 12.5 ms, and shifts it out as its data sheet says."""

    def __init__(self, pico, monkeypatch):
        self.pico, self.counts, self.bits = pico, -30_000, []
        self.ready_us = 0
        plain, chip = pico.machine.Pin.__call__, self

        def call(pin, *level):
            if level == (1,):
                chip.pulse()
            return plain(pin, *level)

        monkeypatch.setattr(pico.machine.Pin, "__call__", call)
        pico.pins[14] = 0

    def pulse(self):
        self.bits = self.bits or [*f"{self.counts % 2**24:024b}1"]
        self.pico.pins[14] = int(self.bits.pop(0))

    def run(self, duration_ms):
        for _ in range(duration_ms // 12):
            self.pico.pins[14] = 0
            self.pico.advance_ms(12)


def test_load_cell_pedals(pico, monkeypatch):
    pico.adc[26], chip, seen = 0, Hx711(pico, monkeypatch), []
    pico.run(EXAMPLES / "load_cell_pedals.py")
    for force in (0, 500_000, 2_000_000, 0):
        chip.counts = force - 30_000
        chip.run(600)
        seen.append(decode(pico.usb.descriptor, pico.usb.reports[-1])["z"])
    assert seen == [0, pytest.approx((0.5 - 0.05) / 0.92 * FULL, rel=0.01), FULL, 0]


def test_light_touch_mouse(pico):
    def sent():
        reports = [struct.unpack("Bbb", each) for each in pico.usb.reports]
        return reports[-1][0] if reports else 0, sum(dx for _, dx, _ in reports)

    tremor = {26: lambda now: 32768 + 4000 * math.sin(2 * math.pi * 9 * now)}
    scenes = tremor, {26: 44000}, {}, {}, {26: 32768}, {22: 0}, {22: 1}, {22: 0}, {}, {22: 1}
    seen = perform(pico, EXAMPLES / "light_touch_mouse.py", *scenes, then=sent)
    assert seen[1] == (0, 0)
    assert seen[4][1] - seen[3][1] == pytest.approx(200, abs=5)  # a third of the travel is full
    assert [down for down, _ in seen[6:]] == [1, 0, 1, 1, 1]


def test_midi_faders(pico):
    levels = [0] * 8
    behind_a_mux(pico, levels)
    pico.run(EXAMPLES / "midi_faders.py")
    pico.advance_ms(1800)
    for levels[3] in range(0, 65536, 150):
        pico.advance_ms(2)
    first = pico.usb.midi[0][2]  # leaving an end takes up the backlash
    assert first <= 3
    assert pico.usb.midi == [(0xB0, 23, value) for value in range(first, 128)]


class Mcp3008:
    """Bit by bit, as its data sheet has it: a start bit, SGL, D2..D0, a clock, a 0, and 10 bits."""

    def __init__(self, pico):
        self.pico, self.codes = pico, [512] * 8

    def write_readinto(self, request, reply):
        assert self.pico.pins[17] == 0
        bits = "".join(f"{byte:08b}" for byte in request)
        start = bits.index("1")
        assert bits[start + 1] == "1"  # single-ended
        code = self.codes[int(bits[start + 2 : start + 5], 2)]
        answer = ("1" * (start + 6) + f"0{code:010b}").ljust(len(bits), "0")  # floating, at first
        reply[:] = int(answer, 2).to_bytes(len(reply), "big")


def test_mcp3008(pico, capsys):
    chip = pico.spi = Mcp3008(pico)
    perform(pico, EXAMPLES / "mcp3008.py", {}, then=lambda: chip.codes.__setitem__(1, 1023))
    assert changes(capsys) == ["x: 0 y: 0", "x: 0 y: 32767"]
    assert pico.pins[17] == 1


class Ads1115:
    """A single-shot conversion takes 1/rate, 10% more at worst. Until then the old result stays."""

    def __init__(self):
        self.volts, self.result, self.pending, self.unplugged = [1.65] * 4, 0, None, False

    def writeto(self, address, data):
        if self.unplugged:
            raise OSError(5, "no acknowledgement")
        config = int.from_bytes(data[1:], "big")
        assert (address, data[0], config >> 14, config >> 8 & 1) == (0x48, 1, 3, 1)
        full_scale = (6.144, 4.096, 2.048)[config >> 9 & 7]
        rate = (8, 16, 32, 64, 128, 250, 475, 860)[config >> 5 & 7]
        code = min(round(32768 * self.volts[config >> 12 & 3] / full_scale), 32767)
        self.pending = time.ticks_us() + 25 + 1e6 / rate / 0.9, code

    def readfrom_mem_into(self, address, register, reply):
        assert (address, register) == (0x48, 0)
        if time.ticks_us() >= self.pending[0]:
            self.result = self.pending[1]
        reply[:] = self.result.to_bytes(2, "big", signed=True)


def test_ads1115(pico, capsys):
    chip = pico.i2c = Ads1115()
    pico.run(EXAMPLES / "ads1115.py")
    for chip.volts[:2], chip.unplugged in (
        ((1.65, 1.65), False),
        ((-0.001, 1.65), False),
        ((1.65, 1.65), False),
        ((3.3, 1.65), False),
        ((3.3, 1.65), True),
    ):
        pico.advance_ms(520)
    printed = capsys.readouterr().out.splitlines()
    *moves, fault = dict.fromkeys(printed)
    assert moves == ["x: 0 y: 0", "x: -32767 y: 0", "x: 32767 y: 0"]
    assert fault.startswith("steadystick: a source raised") and printed[-1] == "x: 0 y: 0"
