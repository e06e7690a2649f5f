"""What every stage keeps to."""

import re
import subprocess
import sys

import pytest

from rig import ROOT
from steadystick import stages
from steadystick.sampling.pipeline import STAGES

LIBRARY = ROOT / "firmware" / "steadystick"
SHARED = {name: value for name, value in vars(stages).items() if name.isupper()}
SHARED |= {"LANE": 4 * stages.LANE_WORDS, "Y": stages.LANE_WORDS, "FULL": 32767}
USERS = [
    *LIBRARY.glob("stages/*.py"),
    *LIBRARY.glob("inputs/*.py"),
    *(
        LIBRARY / name
        for name in (
            "stick.py",
            "filters/adaptive.py",
            "sampling/control.py",
            "sampling/pipeline.py",
        )
    ),
]


def test_each_stage_repeats_the_frames_numbers_rightly():
    repeats = [
        (path.name, name, int(value))
        for path in USERS
        for name, value in re.findall(r"^_(\w+) = const\((\d+)\)", path.read_text(), re.M)
        if name in SHARED
    ]
    assert len(repeats) > 60
    assert [each for each in repeats if SHARED[each[1]] != each[2]] == []


@pytest.mark.parametrize(("options", "extra"), [("", []), ("snapback=True", ["snapback"])])
def test_a_stage_that_is_off_is_not_imported(options, extra):
    program = (
        "import sys, types, steadystick\n"
        "source = types.SimpleNamespace(read_u16=lambda: 32768)\n"
        f"steadystick.Stick(source, source, {options})\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    optional = [name for name, switch, _ in STAGES if switch]
    assert [name for name in optional if f"steadystick.stages.{name}" in loaded] == extra
