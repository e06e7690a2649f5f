"""What loads when, and which way the imports go."""

import ast
import re
import subprocess
import sys

from rig import ROOT
from steadystick.stages import frame
from steadystick_tools.device import build
from steadystick_tools.device.circles import imports_among, refuse_circles

LIBRARY = ROOT / "firmware" / "steadystick"


def loaded_by(program):
    program = f"import sys, types\n{program}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return {name.removeprefix("steadystick.") for name in loaded if "steadystick." in name}


def test_what_a_default_stick_does_not_use_is_not_imported():
    loaded = loaded_by(
        "from steadystick import Stick\n"
        "source = types.SimpleNamespace(read_u16=lambda: 32768)\n"
        "Stick(source, source).curve = 30"
    )
    assert "stages.snapback" in loaded
    assert not loaded & {
        "safety.failsafe",
        "safety.wires",
        "shapes",
        "filters.base",
        "calibration",
    }


def test_a_filter_loads_nothing_of_sticks():
    loaded = loaded_by("from steadystick import Median; Median().update(65535)")
    assert "filters.median" in loaded
    assert not loaded & {"control", "stages", "filters.tracker", "filters.spring"}


def test_imports_go_one_way():
    """It reads the source itself, so even an import of a number counts."""
    sources = build.read_library()
    graph = {
        name: {
            module
            if (module := f"{source.origin(node)}.{each.name}".lstrip(".")) in sources
            else source.origin(node)
            for node in source.running()
            if isinstance(node, ast.ImportFrom) and node.level
            for each in node.names
        }
        for name, source in sources.items()
    }
    assert "start" in graph["analog"], "which is inside a function"
    refuse_circles(graph)


def test_each_passing_bundle_is_forgotten_and_no_file_holds_one():
    calls = re.findall(r"forget\((\".*)\)", "".join(p.read_text() for p in LIBRARY.rglob("*.py")))
    assert set(re.findall(r"\w+", " ".join(calls))) == set(build.PASSING)
    sources = build.read_library()
    homes = build.homes_of(sources, build.BUNDLES, build.PASSING)
    for home, others in imports_among(sources, homes).items():
        assert not others & set(build.PASSING), home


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
                indices = {ast.unparse(n.slice) for n in uses if ast.unparse(n.value) != "small"}
                assert not indices & set(list(dict.fromkeys(names))[:3]), (path, function.name)


def test_no_far_word_is_stored_in_a_chain_of_assignments():
    """For an index of 32 or more, mpy-cross 1.25 overwrites the value on its way to the next."""
    for path, text in build.folded(bundles={}, passing={}).items():
        for function in ast.walk(ast.parse(text)):
            if "micropython.viper" in map(ast.unparse, getattr(function, "decorator_list", ())):
                for line in ast.walk(function):
                    for target in getattr(line, "targets", [])[:-1]:
                        index = ast.unparse(getattr(target, "slice", ast.Constant(0)))
                        assert not index.isdigit() or int(index) < 32, (path, line.lineno)


def test_the_frames_shared_words_overlap_neither_axis():
    assert frame.USUAL_GAP_US < frame.Y and frame.Y + frame.DRIFT < frame.SHAPED
