"""The build step, and the compiled files that it has left in the repository."""

import ast
import importlib
import sys
import traceback
from pathlib import Path

import pytest

from rig import ROOT
from steadystick_tools.device import build
from steadystick_tools.device.fold import BuildError

COMPILED = ROOT / "firmware" / "compiled" / "steadystick"


def test_the_compiled_files_are_not_stale():
    paths = COMPILED.rglob("*.*py")
    found = {path.relative_to(COMPILED).as_posix(): path.read_bytes() for path in paths}
    fresh = build.compiled(build.folded())
    stale = sorted(name for name in found | fresh if found.get(name) != fresh.get(name))
    assert not stale, "run `make compile`"


def written(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, "utf-8")
    return Path(folder)


def fold(bundles=None, **files):
    """A `__` in a name stands for a folder."""
    paths = {name.replace("__", "/") + ".py": text for name, text in files.items()}
    return build.folded(written("source", {"__init__.py": ""} | paths), bundles or {}, {})


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(files, module):
        written("built", {"__init__.py": ""} | files)
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module(f"built.{module}")

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "built"]:
        del sys.modules[name]


def test_numbers_are_written_out_wherever_they_were_named(load):
    files = fold(
        sub__numbers="A, B = 2, 0 - 3  # σ\nC = A << 4\n",
        user="from .sub.numbers import (\n    B,\n    C as D,\n)\n_E = D + 1\nHALF = 0.5\n"
        "def use(n):\n"
        "    from .sub.numbers import A\n"
        "    return 'σ', B**A, _E.bit_length(), f'{_E} _E {n + D:03}', HALF\n",
    )
    assert list(files) == ["user.py"]
    user = load(files, "user")
    assert user.use(1) == ("σ", 9, 6, "33 _E 033", 0.5)
    assert [name for name in vars(user) if name.isupper()] == ["HALF"]


def test_abs_min_and_max_are_written_out_in_viper_alone():
    body = "def f(a, b):\n    return abs(a), min(a, b), max(a, LOW)\n"
    text = fold(a=f"LOW = 0 - 2\n@micropython.viper\n{body}", b=f"LOW = 1\n{body}")
    assert "abs(" in text["b.py"]
    names = {"__builtins__": {}}
    exec(text["a.py"].replace("@micropython.viper", ""), names)
    assert [names["f"](a, 4) for a in (-5, 6)] == [(5, -5, -2), (6, 4, 6)]


def test_a_number_that_the_package_imports_stays_for_programs():
    written("source", {"__init__.py": "from .a import FULL\n", "a.py": "FULL = 7\nOTHER = 8\n"})
    assert build.folded(Path("source"), {}, {}) == {"__init__.py": "FULL = 7\n"}


def test_what_is_hidden_from_mypy_runs(load):
    text = "from typing import TYPE_CHECKING\nif not TYPE_CHECKING:\n    runs = 'yes'\n"
    assert load(fold(a=text), "a").runs == "yes"


def test_two_bundles_that_import_each_other_are_refused():
    files = {
        "a": "from .c import c\n",
        "b": "def b(): pass\n",
        "c": "from .b import b\ndef c(): pass\n",
    }
    assert fold(**files)
    with pytest.raises(BuildError, match="circle: both imports c imports both"):
        fold({"both": "b a"}, **files)


def test_only_what_a_board_needs_is_imported():
    text = fold(
        a="from collections.abc import Callable\n"
        "from typing import TYPE_CHECKING, TypeAlias\n"
        "from .support.types import Step\n"
        "from .support.viper import address, array, micropython, ptr32\n"
        "if TYPE_CHECKING:\n    from .b import B\n"
        "Pair: TypeAlias = Callable[[], Step]\n"
        "class A:\n    b: B\n"
        "@micropython.viper\n"
        "def at(words: array) -> int:\n    return ptr32(address(words))[0]\n"
    )["a.py"]
    assert [ast.unparse(line).partition("\n")[0] for line in ast.parse(text).body] == [
        "from uctypes import addressof as address",
        "class A:",
        "@micropython.viper",
    ]


def test_joined_files_use_each_others_names_and_others_import_the_bundle(load):
    files = fold(
        {"both": "sub.first second"},
        sub__first="ZERO = 0\ndef one():\n    return 1\n",
        second="from .sub.first import (\n    ZERO,\n    one,\n)\n"
        "def fail():\n    return one() // ZERO\n",
        sub__lazy="def call():\n    from ..second import fail\n    fail()\n",
    )
    assert sorted(files) == ["both.py", "sub/lazy.py"]
    with pytest.raises(ZeroDivisionError) as raised:
        load(files, "sub.lazy").call()
    assert traceback.extract_tb(raised.tb)[-1].filename.endswith("both.py")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("\ndef one(): pass", "b.py, line 2: once joined, one would clash with a's"),
        ("from math import floor as one", "one would clash"),
        ("from .a import one as uno", "no name `as`"),
        ("from . import a", "import names from it"),
        ("from typing import cast\nx = cast(int, 1)", "line 2: on a board, cast is only for"),
        ("from .support.viper import ptr32\nx = ptr32(4)", "ptr32 is only for"),
        ("@micropython.viper\ndef f(a):\n    return abs(a - 1)", "line 3: in viper, abs"),
    ],
)
def test_what_would_fail_only_on_a_board_is_refused(second, message):
    with pytest.raises(BuildError, match=message):
        fold({"both": "a b"}, a="def one(): pass\n", b=second)


def test_a_bundle_with_a_missing_file_is_refused():
    with pytest.raises(BuildError, match="no gone"):
        fold({"both": "a gone"}, a="a = 1\n")


def test_native_code_with_more_names_than_the_compiler_can_reach_is_refused():
    names = "".join(f"name{number} = 0\n" for number in range(288))
    assert build.name_count(build.compiled({"a.py": names})["a.mpy"]) == 288 + 2  # and its own
    with pytest.raises(BuildError, match="native code and 291 names"):
        build.compiled({"a.py": names + "@micropython.viper\ndef last(): pass\n"})


def test_the_build_does_not_write_over_source():
    written("firmware/steadystick", {"stick.py": "mine"})
    with pytest.raises(BuildError, match="has source in it"):
        build.main("firmware")
    assert Path("firmware/steadystick/stick.py").read_text() == "mine"
