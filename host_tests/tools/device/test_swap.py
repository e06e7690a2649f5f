"""Installing the library: choosing its files, and swapping it in on a board that may lose power."""

import io
import itertools
import os
import shutil
import zlib
from pathlib import Path
from types import SimpleNamespace

import pytest

from steadystick_tools.console import UserError
from steadystick_tools.device import install
from steadystick_tools.device.board import ON_BOARD

OLD = {"__init__.py": b"old", "spring.py": b"old spring"}
NEW = {"__init__.mpy": b"new", "filters/spring.mpy": b"new spring"}
ARCHIVE = install.archive({f"steadystick/{name}": data for name, data in NEW.items()})
DISK = Path("disk")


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


def flash(cut_at=-1, archive=ARCHIVE, loads=True):
    """Run the board's script, with the power gone from its `cut_at`th change onward."""
    changes = itertools.count()

    def on_disk(function, is_change=True):
        def call(*arguments):
            if is_change and 0 <= cut_at <= next(changes):
                raise PowerCut
            return function(*(f"{DISK}{each}" if each[0] == "/" else each for each in arguments))

        return call

    def rename(old, new):
        assert not os.path.exists(new)  # littlefs cannot replace a folder
        os.rename(old, new)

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
    }
    put("", {"steadystick.pack": archive})
    builtins = __builtins__ | {"__import__": importing, "open": on_disk(open)}
    exec((ON_BOARD / "install.py").read_text(), {"__builtins__": builtins})


@pytest.mark.parametrize("earlier", ["lib/steadystick", "steadystick"])
def test_a_cut_at_any_point_leaves_a_whole_library_and_the_next_flash_tidies_up(earlier):
    users = {"steadystick.json": b"mine", "lib/other.py": b"mine too", "steadystick.old/a": b""}
    outcomes = []
    for cut_at in itertools.count():
        shutil.rmtree(DISK, ignore_errors=True)
        put(earlier, OLD)
        put("", users)
        try:
            flash(cut_at)
            break
        except PowerCut:
            outcomes.append([OLD, NEW].index(library()))
        flash()
        kept = {f"steadystick.bak1/{name}": OLD[name] for name in OLD if earlier == "steadystick"}
        assert contents(DISK) == users | kept | {f"lib/steadystick/{n}": NEW[n] for n in NEW}
        assert len(os.listdir(DISK)) == 3 + bool(kept)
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
