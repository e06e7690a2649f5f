"""Layer 2: the source that a board gets, on real MicroPython, with the heap locked."""

import ast
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rig import ROOT, cpython_output
from steadystick import Calibration
from steadystick.calibration import storage
from steadystick.inputs.hardware import SAVED_PATH
from steadystick_tools.device.build import folded

VECTORS = ROOT / "host_tests" / "boards" / "on_board" / "vectors.py"


def pointers(function):
    """The names that hold a ptr32."""
    names = {
        each.arg for each in function.args.args if getattr(each.annotation, "id", 0) == "ptr32"
    }
    for line in ast.walk(function):
        if isinstance(line, ast.Assign) and is_pointer(line.value, names):
            names |= {ast.unparse(target) for target in line.targets}
    return names


def is_pointer(node, names):
    return ast.unparse(node) in names or ast.unparse(getattr(node, "func", node)) == "ptr32"


def with_signed_loads(text):
    """A Pico's words are signed. 64-bit unix fills their top half with zeros, so undo that."""
    marks = []
    for function in ast.walk(ast.parse(text)):
        if "micropython.viper" in map(ast.unparse, getattr(function, "decorator_list", ())):
            names = pointers(function)
            for node in ast.walk(function):
                is_load = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
                if is_load and is_pointer(node.value, names):
                    marks.append((node.lineno, node.col_offset, b"("))
                    marks.append((node.end_lineno, node.end_col_offset, b" << 32 >> 32)"))
    lines = [bytearray(line) for line in text.encode().split(b"\n")]
    for line, column, mark in sorted(marks, reverse=True):
        lines[line - 1][column:column] = mark
    return b"\n".join(lines)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lib")
    for name, text in folded().items():
        path = folder / "steadystick" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = text.replace("micropython.alloc_emergency_exception_buf", "int")  # unix has its own
        path.write_bytes(with_signed_loads(text))
    return folder


@pytest.fixture
def micropython(library):
    program = os.environ.get("STEADYSTICK_MICROPYTHON") or shutil.which("micropython")
    if not program:
        pytest.skip("no unix MicroPython: install conda-forge's, or set STEADYSTICK_MICROPYTHON")

    def run(*arguments, lib=library):
        environment = {**os.environ, "MICROPYPATH": str(lib)}
        done = subprocess.run(
            [program, *arguments], env=environment, capture_output=True, text=True
        )
        return (done.stdout + done.stderr).splitlines()

    return run


def test_outputs_are_bit_identical_and_nothing_allocates(micropython):
    expected = cpython_output(VECTORS)
    assert expected[-2].startswith("followers")
    assert micropython(VECTORS) == expected


def test_every_module_imports_by_itself(micropython, library):
    for path in sorted(library.rglob("*.py")):
        module = ".".join(path.relative_to(library).with_suffix("").parts)
        output = micropython("-c", f"import {module.removesuffix('.__init__')}")
        assert not output or "usb-device-hid" in output[-1] or "asyncio" in output[-1], output


def test_source_that_is_copied_to_a_board_says_at_once_what_to_copy(micropython):
    output = micropython("-c", "from steadystick import Stick", lib=ROOT / "firmware")
    assert output[-1].startswith("ImportError") and "firmware/compiled/steadystick" in output[-1]


@pytest.mark.slow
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
    Path(SAVED_PATH).write_text('{"version": 1,\r\n"pins": {"28": {"x": [1, 2, 3]}}}', "utf-8-sig")
    program = "from steadystick.calibration.storage import *; print(load('28').x)"
    assert micropython("-c", program) == ["(1, 2, 3)"]
