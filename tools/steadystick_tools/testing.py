"""A pytest plugin with one fixture, `pico`. docs/testing.md describes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .fake_pico import Pico


@pytest.fixture
def pico(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator["Pico"]:
    """A pretend Pico: `machine` and MicroPython's `time` on a clock of their own, and no files."""
    from .fake_pico import Pico  # here, since pytest loads this module for every project

    folders = [Path.cwd(), request.path.parent, request.config.rootpath]
    with pytest.MonkeyPatch.context() as patch:
        board = Pico(tmp_path_factory.mktemp("pico"), folders, patch)
        try:
            yield board
        finally:
            board.stop()
