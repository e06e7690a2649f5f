"""Layer 3: the library on an emulated Pico."""

import http.server
import shutil
import threading
from functools import partial

import pytest

import steadystick
from rig import ROOT, cpython_output
from steadystick_tools.commands.bench import footprint
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.emulator import EmulatedPico
from steadystick_tools.fake_pico.circuit import Circuit

SCRIPTS = ROOT / "host_tests" / "boards" / "on_board"
CODES = {26: 1000, 27: 3000, 28: 4095}


def run(board, script):
    board.pins = lambda pin, seconds: CODES.get(pin, 0) * 65535 / 4095
    board.mcu.gpio[22].set_input_value(True)
    return Board(board.port).mpremote("run", str(SCRIPTS / script)).splitlines()


def test_outputs_are_bit_identical_and_nothing_allocates(emulated):
    assert run(emulated, "vectors.py") == cpython_output(SCRIPTS / "vectors.py")


def test_source_that_is_copied_as_thonny_does_gives_the_same_outputs(image):
    """Thonny's "Upload to /lib" copies the folder, file by file, over the raw REPL."""
    skipped = shutil.ignore_patterns("__pycache__")  # which a downloaded ZIP does not have
    shutil.copytree(ROOT / "firmware" / "steadystick", "steadystick", ignore=skipped)
    with EmulatedPico(image) as emulated:
        board = Board(emulated.port)
        board.mpremote("mkdir", "lib", "+", "cp", "-r", "steadystick", ":lib/")
        spent_ms, size = footprint(board, "from steadystick import Stick; stick = Stick(26, 27)")
        print(f"from source, a stick takes {spent_ms} ms and {size} bytes")
        assert run(emulated, "vectors.py") == cpython_output(SCRIPTS / "vectors.py")


def test_mip_installs_it_from_wherever_the_repository_is_hosted(image, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=ROOT)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server, EmulatedPico(image) as board:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/package.json"
        Board(board.port).mpremote("mip", "install", url)
        server.shutdown()
        program = "from steadystick import Stick; print(Stick(26, 27).position)"
        assert Board(board.port).mpremote("exec", program) == "(0, 0)"


def test_floats_keep_to_their_formulas_in_single_precision(emulated):
    errors = dict(line.split() for line in run(emulated, "single_precision.py"))
    print(errors)
    last_digit = 2**-7  # of a float near 101325
    assert len(errors) == 5 and all(abs(float(each)) <= last_digit for each in errors.values())


def test_the_fixture_ends_each_small_call_as_the_board_does(emulated, capsys, request):
    for number in (6, 7):  # the emulator does not let a pin read its own output
        pin = emulated.mcu.gpio[number]
        pin.add_listener(
            lambda *_, pin=pin: pin.set_input_value(pin.output_enable and pin.output_value)
        )
    on_the_board = run(emulated, "calls.py")
    pico = request.getfixturevalue("pico")  # only now, since it replaces time.sleep
    pico.run(SCRIPTS / "calls.py")
    pico.advance_ms(1000)
    assert capsys.readouterr().out.splitlines() == on_the_board


def test_pins_timers_and_files(emulated):
    position = tuple((code << 4 | code >> 8) - 32768 for code in (1000, 3000))
    assert run(emulated, "real_pins.py") == [
        *["read True"] * 3,
        *["refused True"] * 3,
        f"together {position} 0 0",
        f"asyncio {position} 32767",
        *["raised", "then 0 False"] * 2,
        "saved Calibration(x=(1, 2, 3), y=(1, 32768, 65535), noise=6)",
    ]


def with_a_circuit(board):
    """Put the fixture's model behind the emulated pins and pads."""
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


def test_broken_wires_are_noticed_in_time_and_nothing_allocates(emulated):
    circuit = with_a_circuit(emulated)
    plain = circuit.add((26, 27), (), farads=100e-9, noise=160)
    muxed = circuit.add(("28:1", "28:6"), (2, 3, 4), noise=160, hum=9000)
    cuts = [(plain, "ground", 10), (plain, "supply", 10), (plain, "y", 1000)]
    cuts += [(muxed, "ground", 10), (muxed, "x", 50)]
    steps = [step for rig, wire, _ in cuts for step in (partial(rig.cut, wire), rig.mend)]
    is_high = [False]

    def next_step(*_):
        if is_high[0] != bool(emulated.mcu.sio.gpio_value >> 15 & 1):
            is_high[0] = not is_high[0]
            steps.pop(0)()

    emulated.mcu.gpio[15].add_listener(next_step)
    lines = Board(emulated.port).mpremote("run", str(SCRIPTS / "wires.py")).splitlines()
    print(*lines, sep="\n")
    assert lines.count("sound 0 (0, 0) None") == 2 and lines[-1] == "pads 0 0 0"
    results = [line.split(maxsplit=3)[1:] for line in lines if line.startswith("step")]
    for (_, wire, within_ms), cut, mended in zip(cuts, results[::2], results[1::2], strict=True):
        assert int(cut[0]) <= within_ms and cut[1] == "0" and cut[2].startswith("(0, 0)")
        assert (wire if len(wire) > 1 else f"{wire} (GP") in cut[2]
        assert int(mended[0]) <= 200 and mended[1:] == ["0", "(0, 0) None"]


def test_nothing_locks_the_board_or_ends_sampling(emulated):
    starts = ("fast", "eight", "too", "wrong", "alloc", "deep", "unref")
    assert [line for line in run(emulated, "sampling.py") if line.startswith(starts)] == [
        "fast True 0",
        "eight True 0",
        "too many True True",
        *["wrong 0"] * 2,
        "allocating -32767 True",
        "deep True -32767 True",
        "allocated 0",
        "unreferenced True",
    ]


def test_every_ctrl_c_reaches_the_program(emulated):
    board = Board(emulated.port)
    board.mpremote("run", "--no-follow", str(SCRIPTS / "ctrl_c.py"))
    heard = []
    with board.open() as link:
        link.write(b"G")
        for line in lines_from(link, 60):
            heard.append(line)
            if not line.startswith("waiting"):
                break
            link.write(b"\x03")
    assert heard[:-1] == [f"waiting {count}" for count in range(40)]
    assert int(heard[-1].removeprefix("lost samples")) > 0  # so some did land in the timer


TOO_LARGE = pytest.mark.xfail(reason="a stick that asks its wires needs more", strict=True)


@pytest.mark.parametrize("free_kb", [pytest.param(80, marks=TOO_LARGE), 104])
def test_a_stick_starts_with_little_memory_free(emulated, free_kb):
    program = "from steadystick import Stick; Stick(26, 27).x"
    assert footprint(Board(emulated.port), program, free_kb=free_kb)


def test_import_star_gives_every_name(emulated):
    board = Board(emulated.port)
    names = ", ".join(steadystick.__all__)
    assert board.mpremote("exec", f"from steadystick import *; print(len(({names})))") == str(
        len(steadystick.__all__)
    )
