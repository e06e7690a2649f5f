"""What an editor's checker makes of the installed package."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from rig import ROOT

pytestmark = pytest.mark.slow

START = """from steadystick import Axis, Button, Cursor, Dpad, Gamepad, Knob, Spring, Stick
stick, axis, button = Stick(26, 27), Axis(28), Button(5)
"""
MISTAKES = """Stick(26, 27, dead_zone=10)
Stick(26, 27, deadzone="10")
Stick(26, 27, shape="round")
Stick(26, 27, invert_x="False")
Stick("26", 27)
Axis(26, rotate=90)
Knob(26, invert_x=True)
stick.postion
stick.dead_zone = 60
stick.curve = "steep"
stick.angle + 1
axis.angle
axis.shape = "square"
button.when_pressed = print
Cursor(stick).sped = 5
Dpad(stick).wayz = 8
Spring(20).smooth_ms = 5
from steadystick import Joystick
"""
RIGHT_USES = """Stick(26, 27, 22, range=((0, 127), (63, 0)), shape="square")
Stick(26, 27, smoothing=lambda: Spring(20))
Axis(lambda: 5, centered=False, range=(-1.0, 1.0))
stick.deadzone, stick.shape, stick.range = 7.5, "circle", (0, 180)
x, y = stick.position
size: float = stick.magnitude + (stick.angle or 0) + Knob(28, 12).value + button.held_ms
Cursor(stick).speed = 5
Gamepad(sticks=[stick], dpad=Dpad(stick), buttons={"a": button}).run()
async def wait() -> None:
    await stick.wait_for_change()
    await button.wait_for_press()
"""


def test_mypy_finds_each_mistake_and_nothing_else():
    def python(*arguments, **options):
        return subprocess.run([sys.executable, "-m", *arguments], text=True, **options)

    python("venv", "--without-pip", "user", check=True)
    (site,) = Path("user").rglob("site-packages")
    alone = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    python("pip", "install", *alone, "--target", site, ROOT, check=True)
    Path("wrong.py").write_text(START + MISTAKES)
    Path("right.py").write_text(START + RIGHT_USES)
    users_python = next(each for each in Path("user").resolve().glob("*/python*") if each.is_file())
    found = python(
        "mypy", "--python-executable", users_python, "wrong.py", "right.py", capture_output=True
    ).stdout
    errors = {(name, int(line)) for name, line in re.findall(r"(?m)^(\S+):(\d+): error", found)}
    assert errors == {("wrong.py", 3 + n) for n in range(MISTAKES.count("\n"))}, found
