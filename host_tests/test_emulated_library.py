"""Layer 3: the library on an emulated Pico, installed with mip."""

import json
from pathlib import Path

import pytest

from rig import ROOT, cpython_output
from steadystick_tools.board import Board
from steadystick_tools.emulator import EmulatedPico

SCRIPTS = ROOT / "host_tests" / "on_board"
CODES = {26: 1000, 27: 3000, 28: 4095}


@pytest.fixture(scope="module")
def pico(image):
    with EmulatedPico(image) as emulated:
        emulated.pins = lambda pin, seconds: CODES[pin] * 65535 / 4095
        emulated.mcu.gpio[22].set_input_value(True)
        Board(emulated.port).mpremote("mip", "install", "./package.json", cwd=ROOT)
        yield emulated


def run(pico, script):
    # `resume` spares the slow import that would follow a soft reset.
    return Board(pico.port).mpremote("resume", "run", str(SCRIPTS / script)).splitlines()


def test_outputs_are_bit_identical_and_nothing_allocates(pico):
    assert run(pico, "vectors.py") == cpython_output(SCRIPTS / "vectors.py")


def test_pins_timers_and_files(pico):
    position = tuple((code << 4 | code >> 8) - 32768 for code in (1000, 3000))
    assert run(pico, "real_pins.py") == [
        *["read True"] * 3,
        *["refused True"] * 3,
        f"together {position} 0 0",
        f"asyncio {position} 32767",
        *["raised"] * 4,
        "saved Calibration(x=(1, 2, 3), y=(1, 32768, 65535), noise=6)",
    ]


def record(command, pico, seconds, **expect):
    output = command("record", "out.csv", "--port", pico.port, "--seconds", seconds, **expect)
    return output, [
        json.loads(f"[{line}]") for line in Path("out.csv").read_text().splitlines()[1:]
    ]


def test_record_captures_every_sample_at_1_khz(command, pico):
    pico.pins = lambda pin, seconds: 16000 * (seconds % 4) if pin == 26 else 65535
    output, rows = record(command, pico, 1.2)
    assert "1200 samples to out.csv; 0 dropped" in output
    for number, (time_us, x, y) in enumerate(rows):
        assert abs(time_us - 1000 * number) < 300
        assert abs((x - rows[0][1] - 0.016 * time_us + 100) % 64000 - 100) <= 24
        assert y == 65535
    assert "1200 samples of x and y at 1000 Hz" in command("replay", "out.csv")


def test_unplugging_during_a_recording_keeps_it(command, pico):
    path = Path("out.csv").resolve()

    def pull_the_plug(pin, seconds):
        if path.exists() and path.stat().st_size > 2000:
            pico.unplug()
        return 20000

    pico.pins = pull_the_plug
    error, rows = record(command, pico, 60, fails=True)
    assert "unplugged; what was captured is kept" in error
    assert len(rows) > 100
