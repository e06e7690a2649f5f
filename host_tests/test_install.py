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

LIBRARY = ROOT / "firmware" / "steadystick"


def test_package_json_lists_every_file():
    package = json.loads((ROOT / "package.json").read_text())
    expected = [
        [f"steadystick/{path.name}", f"firmware/steadystick/{path.name}"]
        for path in LIBRARY.glob("*.py")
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
        "from steadystick_tools.flash import *; print(LIBRARY, main_program(), ON_BOARD, sep='\\n')"
    )
    library, main, scripts = map(Path, python("-c", where, **installed).splitlines())
    assert all(path.is_relative_to(site) for path in (library, main, scripts))
    assert "Stick(" in main.read_text()
    assert (library / "stick.py").exists()
    assert (scripts / "replace_main.py").exists()
    assert "jitter" in python("-m", "steadystick_tools", "demo", **installed)
    assert list(site.glob("bin/steadystick*"))
