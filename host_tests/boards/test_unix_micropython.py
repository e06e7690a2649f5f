"""Layer 2: the same source on real MicroPython, with the heap locked."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rig import ROOT, cpython_output
from steadystick import Calibration
from steadystick.calibration import storage

VECTORS = ROOT / "host_tests" / "boards" / "on_board" / "vectors.py"


@pytest.fixture
def micropython():
    program = os.environ.get("STEADYSTICK_MICROPYTHON") or shutil.which("micropython")
    if not program:
        pytest.skip("no unix MicroPython: install conda-forge's, or set STEADYSTICK_MICROPYTHON")

    def run(*arguments):
        environment = {**os.environ, "MICROPYPATH": str(ROOT / "firmware")}
        done = subprocess.run(
            [program, *arguments], env=environment, capture_output=True, text=True
        )
        return (done.stdout + done.stderr).splitlines()

    return run


def test_outputs_are_bit_identical_and_nothing_allocates(micropython):
    expected = cpython_output(VECTORS)
    assert expected[-2].startswith("followers")
    assert micropython(VECTORS) == expected


def test_the_locked_heap_would_catch_an_allocation(micropython):
    Path("leaky.py").write_text(VECTORS.read_text() + "show('leaky', lambda n: len([n, n]))\n")
    assert micropython("leaky.py")[-1].startswith("MemoryError")


def test_a_saved_calibration_reads_the_same_on_both(micropython):
    saved = Calibration((1, 2, 3), (4, 5, 6), 7)
    storage.save("26,27", saved)
    program = "from steadystick.calibration.storage import *; save('27,26', load('26,27'))"
    assert micropython("-c", program) == []
    assert storage.load("27,26") == storage.load("26,27") == saved


def test_a_file_that_notepad_saved_opens(micropython):
    Path(storage.PATH).write_text(
        '{"version": 1,\r\n"pins": {"28": {"x": [1, 2, 3]}}}', "utf-8-sig"
    )
    program = "from steadystick.calibration.storage import *; print(load('28').x)"
    assert micropython("-c", program) == ["(1, 2, 3)"]
