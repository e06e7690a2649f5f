"""Installing the library: choosing its files, and swapping it in on a board that may lose power."""

import hashlib
import io
import itertools
import os
import shutil
import subprocess
import tarfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import mpy_cross
import pytest

from rig import ROOT
from steadystick_tools.console import UserError
from steadystick_tools.device import install
from steadystick_tools.device.board import ON_BOARD

OLD = {"__init__.py": b"old", "spring.py": b"old spring"}
NEW = {"__init__.mpy": b"new", "filters/spring.mpy": b"new spring"}
DISK = Path("disk")
COMMITS = {"0.1.0": "63a2f4d", "0.2.0": "fc1f1a3", "0.3.0": "9f7cf8f", "0.4.0": "54189cd"}


def packaged(files):
    return {f"steadystick/{name}": data for name, data in files.items()}


ARCHIVE = install.archive(packaged(NEW))
KNOWN = " ".join(install.fingerprints(packaged(OLD) | packaged(NEW)))


@pytest.mark.parametrize(
    ("mpy_format", "header"),
    [
        (0x306 | 4 << 10, bytes([77, 6, 3 | 4 << 2])),  # a Pico
        (0x306 | 7 << 10, bytes([77, 6, 3 | 4 << 2])),  # a Pico 2, on its Arm cores
        (0x306 | 11 << 10, None),  # and on its RISC-V cores, for which mpy-cross is broken
        (0x007 | 4 << 10, None),
        (0x306 | 10 << 10, None),
    ],
)
def test_a_board_gets_the_compiled_files_if_it_can_load_them_and_else_source(mpy_format, header):
    files = install.library_files(mpy_format)
    assert {Path(name).suffix for name in files} == {".mpy" if header else ".py"}
    assert not header or files["steadystick/stick.mpy"].startswith(header)
    assert header or not any(b"_viper import" in text for text in files.values())


def test_a_checkout_without_its_compiled_files_installs_nothing(monkeypatch):
    monkeypatch.setattr(install, "LIBRARY", Path("firmware/steadystick"))
    with pytest.raises(UserError, match="make compile"):
        install.library_files(0x306 | 4 << 10)


class PowerCut(BaseException):
    pass


def put(folder, files):
    for name, data in files.items():
        (DISK / folder / name).parent.mkdir(parents=True, exist_ok=True)
        (DISK / folder / name).write_bytes(data)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def library():
    """What `import steadystick` would find: the root is searched before /lib."""
    return contents(
        DISK / "steadystick" if (DISK / "steadystick").exists() else DISK / "lib/steadystick"
    )


def flash(cut_at=-1, archive=ARCHIVE, loads=True, known=KNOWN):
    """Run the board's script, with the power gone from its `cut_at`th change onward."""
    changes, lookups_us = itertools.count(), itertools.cycle([3000, 1000])

    def on_disk(function, is_change=True):
        def call(*arguments):
            if is_change and 0 <= cut_at <= next(changes):
                raise PowerCut
            return function(*(f"{DISK}{each}" if each[0] == "/" else each for each in arguments))

        return call

    def rename(old, new):
        assert not os.path.isdir(new)  # littlefs cannot replace a folder
        os.replace(old, new)

    def importing(name, *_):
        if name == "steadystick" and not loads:
            raise ValueError("incompatible .mpy file")
        return modules.get(name)

    files = {name: on_disk(getattr(os, name)) for name in ("mkdir", "rmdir", "remove")}
    files |= {name: on_disk(getattr(os, name), False) for name in ("stat", "listdir")}
    deflate = SimpleNamespace(
        ZLIB=0, DeflateIO=lambda file, _: io.BytesIO(zlib.decompress(file.read()))
    )
    modules = {
        "os": SimpleNamespace(rename=on_disk(rename), **files),
        "sys": SimpleNamespace(path=[]),
        "deflate": deflate,
        "hashlib": hashlib,
        "time": SimpleNamespace(ticks_us=int, ticks_diff=lambda *_: next(lookups_us)),
    }
    put("", {".steadystick-pack": archive})
    builtins = __builtins__ | {"__import__": importing, "open": on_disk(open)}
    exec((ON_BOARD / "install.py").read_text(), {"__builtins__": builtins, "KNOWN": known})


def whole_flash(mpy_format=0x306 | 4 << 10):
    """Run both halves, with the real library and main.py."""
    sent = []
    board = SimpleNamespace(
        identity=SimpleNamespace(mpy_format=mpy_format),
        mpremote=lambda _, name, __, cwd: sent.append((cwd / name).read_bytes()),
        run=lambda _, settings, on_line: flash(archive=sent[0], known=settings["KNOWN"]),
    )
    install.copy_files(board, with_main=True)


def backups():
    return {name: data for name, data in contents(DISK).items() if ".bak" in name}


@pytest.mark.parametrize("earlier", ["lib/steadystick", "steadystick"])
def test_a_cut_at_any_point_leaves_a_whole_library_and_the_next_flash_tidies_up(earlier):
    users = {"steadystick.json": b"mine", "lib/other.py": b"mine too", "steadystick.pack": b"too"}
    added = {"filters/mine.py": b"my filter"}
    old = OLD | added | {"later.mpy": b"listed"}
    old[".flashed"] = install.fingerprints(packaged(old))[-1].encode()
    saved = old if earlier == "steadystick" else added
    kept = {f"{earlier}.bak1/{name}": data for name, data in saved.items()}
    outcomes = []
    for cut_at in itertools.count():
        shutil.rmtree(DISK, ignore_errors=True)
        put(earlier, old)
        put("", users)
        try:
            flash(cut_at)
            break
        except PowerCut:
            outcomes.append([old, NEW].index(library()))
        flash()
        assert contents(DISK) == users | kept | {f"lib/steadystick/{n}": NEW[n] for n in NEW}
        assert len(os.listdir(DISK)) == 3 + (earlier == "steadystick")
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


@pytest.mark.parametrize("fault", [{"archive": ARCHIVE[:-9]}, {"loads": False}])
def test_a_library_that_is_cut_short_or_will_not_load_leaves_the_old_one(fault):
    put("lib/steadystick", OLD)
    with pytest.raises((ValueError, zlib.error)):
        flash(**fault)
    assert (library(), os.listdir(DISK)) == (OLD, ["lib"])


def test_each_folder_of_the_users_that_would_hide_it_is_set_aside(capsys):
    for number in (1, 2):
        put("steadystick", {"notes.txt": b"mine %d" % number})
        flash()
        assert f"kept as /steadystick.bak{number}" in capsys.readouterr().out
    assert library() == NEW
    assert contents(DISK / "steadystick.bak1") == {"notes.txt": b"mine 1"}


@pytest.mark.parametrize(
    ("path", "backup"),
    [
        ("lib/steadystick/stick.mpy", "lib/steadystick.bak1/stick.mpy"),
        ("lib/steadystick/filters/mine.py", "lib/steadystick.bak1/filters/mine.py"),
        ("steadystick", "steadystick.bak1"),
        ("steadystick.py", "steadystick.py.bak1"),
        ("main.py", "main.py.bak1"),
    ],
)
def test_a_file_of_the_users_is_set_aside_and_named(capsys, path, backup):
    whole_flash()
    installed = contents(DISK)
    put("", {path: b"mine"})
    whole_flash()
    assert contents(DISK) == installed | {backup: b"mine"}
    (said,) = capsys.readouterr().out.splitlines()
    assert said.endswith(f"{backup}.")


def test_each_different_main_is_kept_once():
    for text in (b"first", b"second", b"first"):
        put("", {"main.py": text})
        whole_flash()
    assert backups() == {"main.py.bak1": b"first", "main.py.bak2": b"second"}


def test_it_knows_a_copy_of_the_compiled_folder_and_whatever_it_flashed_itself():
    put("lib", contents(ROOT / "firmware" / "compiled"))  # as Thonny and mip do
    whole_flash()
    whole_flash(0x306 | 11 << 10)
    whole_flash()
    assert not backups()


def forms_of(version):
    """Each set of files that a release could install. Its pinned mpy-cross is still ours."""
    command = ["git", "-C", ROOT, "archive", f"{COMMITS[version]}:firmware"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        pytest.skip("not a git checkout that has the release")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as tar:
        files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
    source = {name: data for name, data in files.items() if name.startswith("steadystick/")}
    main = {"main.py": files["main.py"]}
    if compiled := {name: files[name] for name in files if name.startswith("compiled/")}:
        yield {name.removeprefix("compiled/"): data for name, data in compiled.items()} | main
    yield source | main
    yield {name: data.replace(b"\n", b"\r\n") for name, data in (source | main).items()}
    for chip in {"0.2.0": ["armv6m", "rv32imc"], "0.3.0": ["armv6m"]}.get(version, []):
        form = {}
        for name, data in source.items():
            Path("in.py").write_bytes(data)
            flags = [f"-march={chip}", "-s", name, "-o", "out.mpy", "in.py"]
            subprocess.run([mpy_cross.mpy_cross, *flags], check=True)
            form[name.removesuffix("py") + "mpy"] = Path("out.mpy").read_bytes()
        yield form


@pytest.mark.parametrize("version", COMMITS)
def test_it_knows_every_form_of_an_earlier_release(version):
    forms = list(forms_of(version))
    for form in forms:
        shutil.rmtree(DISK, ignore_errors=True)
        put("", {name if name == "main.py" else f"lib/{name}": form[name] for name in form})
        whole_flash()
        line = " ".join(sorted({each for form in forms for each in install.fingerprints(form)}))
        assert not backups(), f"released.txt needs the line: {version} {line}"
