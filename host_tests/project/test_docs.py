"""The README and the manual: their code runs, their commands exist, and their links work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rig import ROOT
from steadystick import Axis, Stick
from steadystick.inputs.hardware import SAVED_PATH
from steadystick_tools.cli import build_parser
from steadystick_tools.recordings import read_recording

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(f"```{language}\n(.*?)```", text_of(page), re.S))
    ]


def only_block(language):
    (block,) = blocks(language)
    return block.values[0]


@pytest.mark.parametrize("code", blocks("python"))
def test_the_code_runs_without_a_warning(code, pico, capsys):
    Path("stick.csv").write_text(only_block("csv"))
    if "def test_" in code:
        shutil.copy(ROOT / "firmware" / "examples" / "two_motors.py", "main.py")
        names = {}
        exec(code, names)
        (test,) = (value for name, value in names.items() if name.startswith("test_"))
        test(*[pico][: test.__code__.co_argcount])
    else:
        Path("main.py").write_text(code)
        pico.run("main.py")
        pico.advance_ms(1500)
    assert capsys.readouterr().out.count("steadystick:") == code.count(".cut(")


@pytest.mark.parametrize("script", blocks("sh"))
def test_the_commands_exist(script):
    for program, *arguments in (shlex.split(line, comments=True) for line in script.splitlines()):
        if program == "steadystick":
            assert build_parser().parse_args(arguments).command == arguments[0]
        elif program == "make":
            assert f"\n{arguments[0]}:" in text_of(ROOT / "Makefile")
        else:
            assert (ROOT / arguments[-1]).exists()


def test_the_recording_reads_as_shown():
    Path("stick.csv").write_text(only_block("csv"))
    recording = read_recording(Path("stick.csv"))
    assert (recording.rate_hz, recording.axes["y"].tolist()) == (1000, [31877, 31861, 31893])


def test_the_calibration_file_reads_as_shown(pico):
    Path(SAVED_PATH).write_text(only_block("json"))
    assert Stick(26, 27).calibration.y == (4100, 31900, 61800)
    assert Axis(28).calibration.x == (400, 32800, 65200)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", text_of(target), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
