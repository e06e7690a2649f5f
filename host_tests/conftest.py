import os
from pathlib import Path

import pytest
from hypothesis import settings

from steadystick_tools.cli import main
from steadystick_tools.device import images
from steadystick_tools.device.board import Board
from steadystick_tools.device.emulator import EmulatedPico
from steadystick_tools.device.install import copy_files

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "image" in item.fixturenames:  # so it needs an emulated board
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch, request):
    if "pico" not in request.fixturenames:  # which has a folder of its own
        monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Run `steadystick`, check its exit status, and return its output or its one-line error."""

    def run(*arguments, fails=False):
        status = main([str(argument) for argument in arguments])
        output, error = capsys.readouterr()
        assert status == int(fails), output + error
        assert error.count("\n") == int(fails), error
        return error if fails else output

    return run


_START = Path.cwd()


@pytest.fixture(scope="session")
def image():
    if named := os.environ.get("STEADYSTICK_UF2"):
        return _START / named
    if not images.cached("pico").exists():
        pytest.skip("no MicroPython image: set STEADYSTICK_UF2, or run `make emulate` once")
    return images.cached("pico")


@pytest.fixture(scope="session")
def flashed(image):
    """The flash memory of an emulated Pico that has the library and nothing else."""
    with EmulatedPico(image) as board:
        copy_files(Board(board.port), with_main=False)
        return bytes(board.mcu.flash)


@pytest.fixture
def emulated(image, flashed):
    """A newly booted one, so that no test depends on another."""
    board = EmulatedPico(image)
    board.mcu.flash[:] = flashed
    with board:
        yield board
