"""The wire check on an emulated Pico, with the fixture's circuit behind its pins and pads."""

from functools import partial
from pathlib import Path

from steadystick_tools.device.board import Board
from steadystick_tools.fake_pico.circuit import Circuit

SCRIPT = Path(__file__).parent / "on_board" / "wires.py"


def with_a_circuit(board):
    gpio, pads = board.mcu.gpio, board.mcu.pads_bank0
    circuit = Circuit(lambda: board.seconds, lambda pin: board.mcu.sio.gpio_value >> pin & 1)
    write = pads.write_uint32

    def write_and_follow(offset, value):
        write(offset, value)
        circuit.pads.update({pin: gpio[pin].pad_value for pin in (26, 27, 28)})
        circuit.rejoin()

    pads.write_uint32 = write_and_follow
    for pin in (2, 3, 4):
        gpio[pin].add_listener(lambda *_: circuit.rejoin())
    board.pins = lambda pin, _: circuit.counts(pin) if circuit.is_wired(pin) else 0
    return circuit


def steps(circuit, cuts):
    """Take each step that the script asks for, and note each cut's words and limits in `cuts`."""

    def cut_and_mend(wires, wire, words, within_ms):
        cuts.append((words, within_ms))
        wires.cut(wire)
        yield
        wires.mend()
        yield

    add = partial(circuit.add, noise=160)
    pedal, bare = add((28,), ()), add((26, 27), ())
    yield
    yield from cut_and_mend(bare, "ground", "ground wire", 10)
    yield from cut_and_mend(bare, "supply", "3V3 wire", 10)
    yield from cut_and_mend(bare, "y", "y (GP27) is floating", 150)
    add((26, 27), ()).cut("ground")
    yield
    yield from cut_and_mend(pedal, "ground", "ground wire", 10)
    muxed = add(("28:1", "28:6"), (2, 3, 4))
    yield
    yield from cut_and_mend(muxed, "x", "x (GP28:1) is floating", 150)


def test_broken_wires_are_noticed_in_time_and_no_sample_is_long(emulated):
    cuts, is_high = [], [False]
    script = steps(with_a_circuit(emulated), cuts)
    next(script)

    def next_step(*_):
        if is_high[0] != bool(emulated.mcu.sio.gpio_value >> 15 & 1):
            is_high[0] = not is_high[0]
            next(script)

    emulated.mcu.gpio[15].add_listener(next_step)
    lines = Board(emulated.port).mpremote("run", str(SCRIPT)).splitlines()
    print(*lines, sep="\n")

    def reports(name):
        return [line.split(maxsplit=1)[1] for line in lines if line.startswith(name + " ")]

    assert reports("sound") == ["True []"] * 3
    for (words, within_ms), cut, mended in zip(cuts, *map(reports, ("cut", "mended")), strict=True):
        rest_ms, fault_ms, fault = cut.split(maxsplit=2)
        assert int(rest_ms) <= within_ms and int(fault_ms) < 1000 and words in fault
        assert int(mended.split()[0]) < 1000 and mended.endswith("None")
    assert reports("power-on") == ["(0, 0) x (GP26) is stuck at 3V3: its ground wire is loose"]
    assert max(map(int, reports("longest"))) <= 250
    assert reports("pads") == ["0 0 0"]
