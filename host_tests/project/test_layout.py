"""What every stage keeps to."""

import ast
import re
import subprocess
import sys

import pytest

from rig import ROOT

LIBRARY = ROOT / "firmware" / "steadystick"


def constants(text):
    return {name: int(n) for name, n in re.findall(r"^(_\w+) = const\((\d+)\)", text, re.M)}


def test_each_module_repeats_the_frames_numbers_rightly():
    frame = constants((LIBRARY / "stages" / "core.py").read_text().split("def new_frame")[0])
    users = [*LIBRARY.glob("[hsi]*/*.py"), *LIBRARY.glob("*.py")]
    users += [LIBRARY / "filters" / name for name in ("tracker.py", "adaptive.py")]
    for path in users:
        repeated = {name: n for name, n in constants(path.read_text()).items() if name in frame}
        assert repeated == {name: frame[name] for name in repeated}, path.name


@pytest.mark.parametrize(("copy", "original"), [("spring_limits", "spring"), ("floats", "tracker")])
def test_a_filters_words_are_repeated_rightly(copy, original):
    copy, original = (
        constants((LIBRARY / "filters" / f"{name}.py").read_text()) for name in (copy, original)
    )
    shared = copy.keys() & original.keys() - {"_WORDS"}
    assert len(shared) > 4 and all(copy[name] == original[name] for name in shared)


def loaded_by(program):
    program = f"import sys, types\n{program}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return {name.removeprefix("steadystick.") for name in loaded if "steadystick." in name}


@pytest.mark.parametrize("snapback", [False, True])
def test_a_stage_that_is_off_is_not_imported(snapback):
    loaded = loaded_by(
        "from steadystick import Stick\n"
        "source = types.SimpleNamespace(read_u16=lambda: 32768)\n"
        f"Stick(source, source, snapback={snapback})"
    )
    assert ("stages.snapback" in loaded) == snapback
    assert not loaded & {"stages.watch", "stages.gate", "stages.ranges", "filters.base", "knob"}


def test_a_filter_loads_nothing_of_sticks():
    loaded = loaded_by("from steadystick import Median; Median().update(65535)")
    assert {name for name in loaded if name[0] != "_"} == {
        "filters",
        "filters.base",
        "filters.median",
    }


# From the top down. A module may import only from its own folder, and from those below it.
LAYERS = """gamepad hid dpad cursor follower knob stick button control assembly options timer
    stages calibration filters inputs"""


def imports(path):
    package = path.relative_to(LIBRARY).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            start = package[: len(package) + 1 - node.level] + tuple((node.module or "").split("."))
            yield from (next(filter(None, (*start, each.name))) for each in node.names)


def test_imports_go_one_way():
    layers = ["__init__", *LAYERS.split(), "faults", "rules", "_numbers", "_viper", "_cpython"]
    for path in LIBRARY.rglob("*.py"):
        own = layers.index(path.relative_to(LIBRARY).parts[0].removesuffix(".py"))
        assert all(layers.index(each) >= own for each in imports(path)), path


def test_no_pointer_is_indexed_by_one_of_the_first_three_locals():
    """MicroPython 1.26 and 1.27 can corrupt such an index, where they compile the source."""
    for path in LIBRARY.rglob("*.py"):
        for function in ast.walk(ast.parse(path.read_text())):
            if "micropython.viper" in map(ast.unparse, getattr(function, "decorator_list", ())):
                nodes = list(ast.walk(function))
                stored = [n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
                stored = sorted(stored, key=lambda n: (n.lineno, n.col_offset))
                names = [each.arg for each in function.args.args]
                names += [n.id for n in stored if isinstance(n, ast.Name)]
                uses = [n for n in nodes if isinstance(n, ast.Subscript)]
                indices = {ast.unparse(n.slice) for n in uses if ast.unparse(n.value) != "integers"}
                assert not indices & set(list(dict.fromkeys(names))[:3]), (path, function.name)
