"""Layer 3: the library on an emulated Pico."""

import http.server
import threading
from functools import partial

import pytest

import steadystick
from rig import ROOT, cpython_output
from steadystick_tools.device import install
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.emulator import EmulatedPico

SCRIPTS = ROOT / "host_tests" / "boards" / "on_board"
CODES = {26: 1000, 27: 3000, 28: 4095}


def run(board, script):
    board.pins = lambda pin, seconds: CODES.get(pin, 0) * 65535 / 4095
    board.mcu.gpio[22].set_input_value(True)
    return Board(board.port).mpremote("run", str(SCRIPTS / script)).splitlines()


@pytest.fixture
def _hard_timers(emulated):
    if Board(emulated.port).identity.version < (1, 26):
        pytest.skip("before MicroPython 1.26, every timer is soft, and may miss a sample")


NEEDS_HARD_TIMERS = pytest.mark.usefixtures("_hard_timers")


def test_the_source_that_other_boards_get_gives_the_same_outputs(image, monkeypatch):
    monkeypatch.setattr(install, "_ARM_ARCHITECTURES", ())
    with EmulatedPico(image) as emulated:
        board = Board(emulated.port)
        install.copy_files(board, with_main=False)
        assert "stick.py" in board.mpremote("ls", ":lib/steadystick").split()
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


@NEEDS_HARD_TIMERS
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


@NEEDS_HARD_TIMERS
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


@NEEDS_HARD_TIMERS
def test_nothing_locks_the_board_or_ends_sampling(emulated):
    starts = ("fast", "four", "too", "wrong", "alloc", "deep", "unref")
    assert [line for line in run(emulated, "sampling.py") if line.startswith(starts)] == [
        "fast True 0",
        "four True 0",
        "too many True True",
        *["wrong 0"] * 2,
        "allocating -32767 True",
        "deep True -32767 True",
        "allocated 0",
        "unreferenced True",
    ]


@NEEDS_HARD_TIMERS
def test_it_is_a_good_guest_of_a_demanding_program(emulated):
    lines = run(emulated, "life.py")
    assert int(lines.pop(2).removeprefix("option")) < 7000  # emulated µs, which never vary
    assert lines == [
        "again True",
        "interrupt True",
        "timers True False",
        "timers True True",
        "free-running True",
    ]


def test_it_takes_no_callback_no_time_and_no_options(emulated):
    for pin in range(6, 18):
        emulated.mcu.gpio[pin].set_input_value(True)
    lines = run(emulated, "guest.py")
    print(*lines, sep="\n")
    assert lines == [
        "own timer 1 False",
        "lost 0 0",
        "full heap True True True",
        "full heap True False True",
        f"panel {{{int(128 * (1000 / 4095 - 0.02) / 0.96)}}} 0",
        *["load cell 32767 True True"] * 2,
    ]


@NEEDS_HARD_TIMERS
def test_a_program_that_is_deep_in_its_stack_gets_no_error_and_no_hang(emulated):
    rows = [line.split() for line in run(emulated, "deep.py")]
    assert [row[0] for row in rows] == [str(depth) for depth in range(2500, 7001, 250)]
    for depth, has_looked, missed in rows:
        assert int(depth) > 4000 or (has_looked == "True" and int(missed) < 30)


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


def test_a_default_sticks_ticks_leave_a_waiting_ctrl_c_to_the_program(emulated):
    assert run(emulated, "pending_ctrl_c.py")[-2:] == ["heard", "running True"]


@NEEDS_HARD_TIMERS
def test_a_look_hands_back_a_ctrl_c_whenever_it_comes(emulated):
    assert run(emulated, "ctrl_c_in_a_look.py") == ["lost 0 True"]


def test_import_star_gives_every_name(emulated):
    board = Board(emulated.port)
    if board.identity.version < (1, 26):
        pytest.skip("before MicroPython 1.26, `import *` sees only what is loaded")
    names = ", ".join(steadystick.__all__)
    assert board.mpremote("exec", f"from steadystick import *; print(len(({names})))") == str(
        len(steadystick.__all__)
    )
