"""What a default stick loads, counted with no board. It stands in for test_emulated_budget.py."""

import importlib.util
import sys

import steadystick
from steadystick_tools.device import build

# These are just over what an emulated Pico loaded when it met the budget.
MOST_LASTING_BYTES = 26_400
MOST_NAMES = 530


def loaded_by_a_default_stick(pico):
    pico.adc[26] = pico.adc[27] = 32768
    spec = importlib.util.spec_from_file_location("fresh", steadystick.__file__)
    sys.modules["fresh"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules["fresh"])
        stick = sys.modules["fresh"].Stick(26, 27)
        assert stick.x == 0
        pico.advance_ms(500)
        stick.stop()
    finally:
        names = [name for name in sys.modules if name.partition(".")[0] == "fresh"]
        for name in names:
            del sys.modules[name]
    names.remove("fresh.inputs.objects")  # a real Pico's pins are read through its registers
    names.remove("fresh.safety.faults")  # only its numbers are used, and the build folds those
    names.remove("fresh.inputs.switch")
    return {name.partition(".")[2] or "__init__" for name in names}


def names_in(code):
    """An .mpy file lists them after its two counts. An odd length marks one of the firmware's."""
    rest = iter(code[4:])

    def number():
        value = 0
        while (byte := next(rest)) & 0x80:
            value = (value | byte & 0x7F) << 7
        return value | byte

    count, _constants = number(), number()
    for _ in range(count):
        if not (length := number()) & 1:
            yield bytes(next(rest) for _ in range(length // 2 + 1))[:-1]


def test_a_default_stick_loads_little_code_and_few_names(pico):
    homes = build.homes_of(build.read_library(), build.BUNDLES, build.PASSING)
    used = loaded_by_a_default_stick(pico)
    copied = {name for files in build.PASSING.values() for name in files.split()[1:]}
    loaded = {homes[name].replace(".", "/") for name in used - copied if name in homes}
    built = build.compiled(build.folded())
    files = {path: code for path, code in built.items() if path.removesuffix(".mpy") in loaded}
    names = {name for code in files.values() for name in names_in(code)}
    assert {b"Stick", b"WireCheck"} <= names
    assert not [path for path in files if "/" in path], "each folder slows the start"
    lasting = [
        code for path, code in files.items() if path.removesuffix(".mpy") not in build.PASSING
    ]
    assert sum(map(len, lasting)) <= MOST_LASTING_BYTES
    assert len(names) <= MOST_NAMES, "MicroPython never frees a name"
