import os
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from rig import FakeBoard
from steadystick_tools import images
from steadystick_tools.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def board(monkeypatch):
    fake = FakeBoard()
    monkeypatch.setitem(sys.modules, "machine", fake.machine)
    for name, function in fake.time.items():
        monkeypatch.setattr(time, name, function, raising=False)
    return fake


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
