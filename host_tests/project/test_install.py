"""The ways to install: a wheel, pip from git, and mip."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from packaging.requirements import Requirement

import steadystick
from rig import ROOT
from steadystick_tools.device.install import library_files

LIBRARY = ROOT / "firmware" / "steadystick"


def test_package_json_lists_every_file():
    package = json.loads((ROOT / "package.json").read_text())
    expected = [
        [path.relative_to(start).as_posix() for start in (LIBRARY.parent, ROOT)]
        for path in LIBRARY.rglob("*.py")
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
    assert (library / "stages" / "core.py").exists()
    assert (scripts / "replace_main.py").exists()
    assert "jitter" in python("-m", "steadystick_tools", "demo", **installed)
    assert "steadystick_tools.testing" in next(site.glob("*-info/entry_points.txt")).read_text()
    assert "Requires-Dist: mpy-cross" in next(site.glob("*-info/METADATA")).read_text()
    assert list(site.glob("bin/steadystick*"))


@pytest.mark.parametrize(
    ("system", "machine", "libc", "has_wheel"),
    [
        ("linux", "x86_64", "glibc", True),
        ("linux", "aarch64", "glibc", True),
        ("darwin", "arm64", "", True),
        ("win32", "AMD64", "", True),
        ("win32", "ARM64", "", False),
        ("linux", "armv6l", "glibc", False),
        ("linux", "x86_64", "", False),
    ],
)
def test_mpy_cross_is_needed_only_where_it_has_a_wheel(system, machine, libc, has_wheel):
    compilers = runpy.run_path(ROOT / "hatch_build.py")["compilers"]
    with patch("sys.platform", system), patch("platform.libc_ver", lambda: (libc, "")):
        wanted = compilers()
    computer = {"sys_platform": system, "platform_machine": machine}
    assert any(Requirement(each).marker.evaluate(computer) for each in wanted) == has_wheel


def test_without_mpy_cross_the_library_goes_as_source(monkeypatch, capsys):
    Path("mpy_cross.py").write_text("raise ImportError")  # `python -m` finds this one first
    assert "steadystick/stick.py" in library_files(0x306 | 4 << 10)
    assert "Installing source" in capsys.readouterr().out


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
