"""What a program can see of whichever steadystick is importable, as JSON.

To pin a release, run this against it, and keep the output as VERSION/observed.json.
"""

import inspect
import itertools
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import steadystick
from steadystick import Axis, Calibration, Stick
from steadystick_tools.cli import build_parser

FILTERS = (
    "SlidingAverage(1)",
    "SlidingAverage(7)",
    "SlidingAverage(4096, initial=-5)",
    "WeightedAverage([5, 0, 2, 1])",
    "Median(5)",
    "Spring(0)",
    "Spring(0.3, 1)",
    "Spring(12.7)",
    "Spring(2000, 10000, 60000)",
    "Chain(Median(), SlidingAverage(5), Spring(3))",
    "AdaptiveSpring(80)",
    "AdaptiveSpring(24.5, 2000, steadiness=150)",
)
STICKS = (
    {},
    {"shape": "square", "invert_y": True},
    {"deadzone": 12.5, "margin": 0, "curve": 60, "invert_x": True},
)
AXES = ({}, {"centered": False}, {"centered": False, "invert": True, "curve": 30})
LEVELS = (0, 7000, 21000, 33000, 34100, 47000, 60700, 65535)
TRAVEL = (7000, 33000, 60700)


def samples():
    seed = 1
    for step in range(90):
        seed = seed * 75 % 65537
        yield 2 * seed - 65537 if step < 12 else 900 + seed % 300 + max(step - 55, 0) ** 2 * 40


def settled(kind, levels, options):
    inputs = [SimpleNamespace(level=TRAVEL[1]) for _ in levels]
    for each in inputs:
        each.read_u16 = lambda each=each: each.level
    control = kind(*inputs, calibration=Calibration(TRAVEL, TRAVEL, 40), **options)
    for each, level in zip(inputs, levels, strict=True):
        each.level = level
    for _ in range(300):
        control.update()
    return list(control.position) if kind is Stick else control.value


def arguments(function):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def names():
    for name in steadystick.__all__:
        found = getattr(steadystick, name)
        if callable(found):
            # A control declares its options, and gives them through __getattr__.
            kinds = getattr(found, "__mro__", ())
            declared = {each for kind in kinds for each in vars(kind).get("__annotations__", ())}
            members = sorted(each for each in {*dir(found), *declared} if not each.startswith("_"))
            yield name, {"takes": arguments(found), "has": members}


def flags():
    (commands,) = (each.choices for each in build_parser()._actions if each.choices)
    for name, parser in commands.items():
        yield (
            name,
            [flag for each in parser._actions for flag in each.option_strings or [each.dest]],
        )


def observe(root):
    pairs = list(itertools.product(LEVELS, repeat=2))
    public = {name: getattr(steadystick, name) for name in steadystick.__all__}
    return {
        "filters": {text: list(map(eval(text, public).update, samples())) for text in FILTERS},
        "sticks": {str(each): [settled(Stick, pair, each) for pair in pairs] for each in STICKS},
        "axes": {str(each): [settled(Axis, [level], each) for level in LEVELS] for each in AXES},
        "names": dict(names()),
        "flags": dict(flags()),
        "make": {"targets": re.findall("^([a-z-]+):", (root / "Makefile").read_text(), re.M)},
    }


if __name__ == "__main__":
    sections = [
        f'"{name}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rows.items())
        for name, rows in observe(Path(sys.argv[1])).items()
    ]
    print("{" + "\n},\n".join(sections) + "\n}}")
