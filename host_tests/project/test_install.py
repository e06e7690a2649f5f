"""The ways to install: a wheel, pip from git, and mip."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import steadystick
from rig import ROOT

COMPILED = ROOT / "firmware" / "compiled"


def test_package_json_lists_every_file():
    package = json.loads((ROOT / "package.json").read_text())
    expected = [
        [path.relative_to(start).as_posix() for start in (COMPILED, ROOT)]
        for path in COMPILED.rglob("*.mpy")
    ]
    assert sorted(package["urls"]) == sorted(expected)
    assert package["version"] == steadystick.__version__


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_wheel():
    python("-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    return next(Path("dist").glob("*.whl"))


def from_git():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_install_works_outside_the_checkout(source):
    site = Path("site").resolve()
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        source(),
    )
    installed = {"env": {**os.environ, "PYTHONPATH": str(site)}}
    where = (
        "from steadystick_tools.device.install import *\n"
        "print(LIBRARY, main_program(), ON_BOARD, sep='\\n')"
    )
    library, main, scripts = map(Path, python("-c", where, **installed).splitlines())
    assert all(path.is_relative_to(site) for path in (library, main, scripts))
    assert "Stick(" in main.read_text()
    Path("mpy_cross.py").write_text("raise ImportError")  # a user has none
    for_a_board = "from steadystick_tools.device.install import *; print(*library_files({}))"
    pico, risc_v = (python("-c", for_a_board.format(0x306 | n << 10), **installed) for n in (4, 11))
    assert "steadystick/stick.mpy" in pico.split() and "steadystick/stick.py" in risc_v.split()
    assert (scripts / "install.py").exists()
    assert (site / "steadystick_tools/device/released.txt").exists()
    assert not (site / "quality").exists()
    assert "jitter" in python("-m", "steadystick_tools", "demo", **installed)
    assert "steadystick_tools.testing" in next(site.glob("*-info/entry_points.txt")).read_text()
    metadata = next(site.glob("*-info/METADATA")).read_text().splitlines()
    for_developers = ("requires-dist: mpy-cross", "requires-dist: oneeurofilter")
    assert all("extra ==" in line for line in metadata if line.lower().startswith(for_developers))
    assert list(site.glob("bin/steadystick*"))


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_with_too_old_a_python_says_so_and_leaves_nothing():
    old = Path("python3.9").resolve()
    old.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, 9, 6)\n"
        "assert sys.argv[1] == '-c', 'it went on'\nexec(sys.argv[2])\n"
    )
    old.chmod(0o755)
    venv = Path("venv").resolve()
    done = subprocess.run(
        ["make", "-C", ROOT, "demo", f"PYTHON={old}", f"VENV={venv}"],
        capture_output=True,
        text=True,
    )
    assert done.returncode and "Python 3.10 or newer, and this is 3.9" in " ".join(
        done.stderr.split()
    )
    assert not venv.exists()
