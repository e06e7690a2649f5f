"""Build the library for a board: fold each file, join those that load together, and compile.

    python -m steadystick_tools.device.build FOLDER [PACKAGE_JSON]

A module costs 270 bytes and 5 to 9 ms, so a default stick's files are joined into a few
*bundles*. A traceback names a bundle and the function, but no line, since no file has such lines.
"""

import ast
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .circles import imports_among, refuse_circles
from .fold import FOR_MYPY, REAL_NAMES, STAND_INS, BuildError, Source

Bundles = dict[str, str]  # each has the names of its files

# A file comes after any whose names it uses as it loads.
BUNDLES = {
    # This has its own copy of the tracker, so as not to load a stick. The last to list a file is
    # its home.
    "_adaptive": "filters.tracker filters.adaptive",
    "control": "control samplers.interrupts samplers.job samplers.timer support.memory",
    "stick": "analog stick settings support.rules inputs.registers",
    # This comes in after _start has gone, so that a first control needs no room for both.
    "_stages": "stages.pipeline judges.noise judges.center judges.nap stages.outline"
    " stages.snapback stages.bursts stages.hold stages.nap stages.sums filters.tracker",
    "_wires": "safety.wires safety.probe",
    "_values": "calibration.values shapes.gate",  # a folder costs as much as a module
    "_filter": "filters.base filters.window",
    "_averages": "filters.averages",
    "_spring": "filters.chase filters.time_step",
    "_steps": "support.steps stages.plan stages.follower inputs.switch",
    "_support": "support.numbers support.strict support.words",
}
# A board forgets a *passing* bundle once it has done its work: see support/memory.py.
# Each is the home of only its first file. It has its own copies of the rest, so that no one is
# left holding a forgotten function.
PASSING = {
    "_assembly": "assembly.control assembly.shaping assembly.stages assembly.job stages.plan"
    " support.steps support.words inputs.hardware",
    "_chores": "samplers.chores samplers.roster support.numbers support.words inputs.hardware",
    "_chosen": "shapes.chosen",
    "_saved": "calibration.finding calibration.saved calibration.entries inputs.hardware",
    "_start": "start assembly.options inputs.channel inputs.pins inputs.chips support.steps"
    " support.numbers support.words inputs.hardware",
}
MOST_NATIVE_NAMES = 287  # mpy-cross 1.25 miscompiles native code that uses a later one
_NO_LINE_NUMBERS = "-O3"
LIBRARY = Path(importlib.util.find_spec("steadystick").origin).parent  # type: ignore[union-attr,arg-type]


def read_library(library: Path = LIBRARY) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    for path in sorted(library.rglob("*.py")):
        name = ".".join(path.relative_to(library).with_suffix("").parts)
        if name not in (STAND_INS, *FOR_MYPY):
            sources[name] = Source(name, path, sources)
    return sources


def homes_of(names: Iterable[str], bundles: Bundles, passing: Bundles) -> dict[str, str]:
    """Return the module that other files import, to get each file's names."""
    homes = {name: name for name in names}
    homes |= {name: home for home, files in bundles.items() for name in files.split()}
    return homes | {files.split()[0]: home for home, files in passing.items()}


def folded(
    library: Path = LIBRARY, bundles: Bundles = BUNDLES, passing: Bundles = PASSING
) -> dict[str, str]:
    """Return the source for a board, by each file's path in the package."""
    sources = read_library(library)
    joined = {home: files.split() for home, files in (bundles | passing).items()}
    if missing := sorted({name for names in joined.values() for name in names} - sources.keys()):
        raise BuildError(f"a bundle is out of date: the library has no {missing[0]}")
    homes = homes_of(sources, bundles, passing)
    refuse_circles(imports_among(sources, homes))
    files = {}
    for home in sorted(set(homes.values())):
        members = joined.get(home, [home])
        text = _joined([sources[name] for name in members], homes | dict.fromkeys(members, home))
        if home == "__init__":  # whose dict names the module of each class
            text = re.sub(r'(?<==")[\w.]+(?=",)', lambda name: homes[name[0]], text)
        # A package needs no __init__.py, and a file of numbers has nothing left.
        if any(not isinstance(line, ast.Expr) for line in ast.parse(text).body):
            files[home.replace(".", "/") + ".py"] = text
    return files


def _joined(members: list[Source], homes: dict[str, str]) -> str:
    text = ""
    owners: dict[str, str] = {}  # where each of the bundle's names comes from
    for source in members:
        imports = [node for node in source.running() if isinstance(node, ast.ImportFrom)]
        own = source.folded({node: _new_import(source, node, homes, owners) for node in imports})
        for line in ast.parse(own).body:
            for name in _defined(line):
                _claim(name, source.name, owners, source, line)
        text += own
    return text


def _defined(line: ast.stmt) -> set[str]:
    if isinstance(line, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {line.name}
    return {n.id for n in ast.walk(line) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}


def _claim(name: str, owner: str, owners: dict[str, str], source: Source, line: ast.stmt) -> bool:
    """Record who owns a name in the bundle, and tell whether it is new. A clash is an error."""
    if owners.get(name, owner) != owner:
        raise source.error(line, f"once joined, {name} would clash with {owners[name]}'s")
    is_new, owners[name] = name not in owners, owner
    return is_new


def _new_import(
    source: Source,
    node: ast.ImportFrom,
    homes: dict[str, str],
    owners: dict[str, str],
) -> str:
    """Return what is left of an import, pointed at the bundle that now has those names."""
    origin, home = source.origin(node), homes[source.name]
    gone = source.imported_numbers(node)
    if gone and source.name == "__init__":  # programs import these, so they need their names
        return "; ".join(f"{name} = {number}" for name, number in gone.items())
    names = {a.asname or a.name: a for a in node.names if (a.asname or a.name) not in gone}
    if origin in (*FOR_MYPY, STAND_INS):
        return _real_import(source, node, set(names), owners)
    for name, alias in names.items():
        module = f"{origin}.{alias.name}".lstrip(".")
        if node.level and homes.get(module, module) != module:
            raise source.error(node, f"{module} is joined to other files: import names from it")
        if node.level and homes.get(origin) == home and name != alias.name:
            raise source.error(node, f"{origin} is joined to this file: import no name `as`")
    if node.level and homes.get(origin) == home:
        return ""
    target = homes.get(origin, origin) if node.level else origin
    if not node.col_offset:
        names = {n: a for n, a in names.items() if _claim(n, target, owners, source, node)}
    dots = "." * (home.count(".") + 1) if node.level else ""
    target = target.removesuffix("__init__")
    return f"from {dots}{target} import {', '.join(map(ast.unparse, names.values()))}" * bool(names)


def _real_import(
    source: Source, node: ast.ImportFrom, names: set[str], owners: dict[str, str]
) -> str:
    for part in source.running(in_viper=False):
        if isinstance(part, ast.Name) and part.id in names - {"object", *REAL_NAMES}:
            raise source.error(part, f"on a board, {part.id} is only for annotations or viper")
    used = names & {part.id for part in source.running() if isinstance(part, ast.Name)}
    real = [name for name in REAL_NAMES if name in used]
    new = [name for name in real if node.col_offset or _claim(name, name, owners, source, node)]
    return "; ".join(REAL_NAMES[name] for name in new)


def name_count(compiled: bytes) -> int:
    """An .mpy file has it after four bytes of header, in seven bits a byte."""
    return (compiled[4] & 0x7F) << 7 | compiled[5] if compiled[4] & 0x80 else compiled[4]


def compiled(files: dict[str, str]) -> dict[str, bytes]:
    """Compile for the Pico's Arm core. The Pico 2's runs the same code."""
    import mpy_cross  # only those who change the library need it

    built = {}
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.py"), Path(folder, "out.mpy")
        for path, text in files.items():
            source.write_bytes(text.encode())
            name = path.removesuffix(".py")
            flags = ["-s", f"steadystick/{path}"]
            if name in BUNDLES | PASSING:
                flags = ["-s", f"steadystick.{name}", _NO_LINE_NUMBERS]
            flags += ["-march=armv6m", "-o", str(output), str(source)]
            done = subprocess.run([mpy_cross.mpy_cross, *flags], capture_output=True, text=True)
            if done.returncode:
                raise BuildError(f"{path} does not compile: {done.stderr.strip()}")
            code = built[path.removesuffix("py") + "mpy"] = output.read_bytes()
            if code[2] and name_count(code) > MOST_NATIVE_NAMES:
                raise BuildError(
                    f"{path} has native code and {name_count(code)} names, and mpy-cross gets "
                    f"over {MOST_NATIVE_NAMES} wrong: split it in BUNDLES"
                )
    return built


def main(folder: str, package_json: str | None = None) -> None:
    package = Path(folder, "steadystick")
    if any(package.rglob("*.py")):
        raise BuildError(f"{package} has source in it, so it is left alone")
    files = compiled(folded())
    shutil.rmtree(package, ignore_errors=True)
    for path, code in files.items():
        (package / path).parent.mkdir(parents=True, exist_ok=True)
        (package / path).write_bytes(code)
    if package_json:
        import steadystick

        urls = [[f"steadystick/{path}", (package / path).as_posix()] for path in files]
        rows = ",\n".join(f"    {json.dumps(url)}" for url in urls)
        version = f'"version": "{steadystick.__version__}"'
        Path(package_json).write_text(f'{{\n  {version},\n  "urls": [\n{rows}\n  ]\n}}\n')


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BuildError as error:
        sys.exit(f"build: {error}")
