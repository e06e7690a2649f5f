"""Flashing, as far as it goes without a board: finding one, BOOTSEL, and images."""

import errno
import functools
import http.server
import os
import re
import socket
import struct
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import ClassVar

import pytest
import serial

from steadystick_tools.commands import flash
from steadystick_tools.device import board as boards
from steadystick_tools.device import bootsel, images

FAMILIES = {"RP2040": 0xE48BFF56, "RP2350": 0xE48BFF59, "ESP32-S2": 0xBFDD4EEE}


def uf2(chip, text=b"MicroPython v1.27.0"):
    def block(number, family):
        head = struct.pack(
            "<8I", 0x0A324655, 0x9E5D5157, 0x2000, 256 * number, 256, number, 3, family
        )
        return head + text.ljust(476, b"\0") + struct.pack("<I", 0x0AB16F30)

    absolute = block(0, 0xE48BFF57) if chip == "RP2350" else b""
    return absolute + b"".join(block(number, FAMILIES[chip]) for number in range(3))


@pytest.fixture(autouse=True)
def usb(monkeypatch):
    """What is plugged in. No test here can reach a real board, drive or site."""
    plugged = SimpleNamespace(ports=[], drives=[])
    monkeypatch.setattr(boards.list_ports, "comports", lambda: plugged.ports)
    monkeypatch.setattr(bootsel.psutil, "disk_partitions", lambda: plugged.drives)
    monkeypatch.setattr(images.platformdirs, "user_cache_path", lambda name: Path("cache"))
    monkeypatch.setattr(bootsel, "VOLUMES", Path("Volumes"))
    monkeypatch.setattr(images, "SITE", "file:///nonexistent")
    return plugged


def port(device, vid=0x2E8A, pid=5, serial_number=None):
    return SimpleNamespace(
        device=device, vid=vid, pid=pid, manufacturer=None, serial_number=serial_number
    )


def in_bootsel(usb, board_id):
    drive = Path(board_id)
    drive.mkdir()
    (drive / "INFO_UF2.TXT").write_text(
        f"UF2 Bootloader v3.0\nModel: Raspberry Pi\nBoard-ID: {board_id}\n"
    )
    usb.drives.append(SimpleNamespace(mountpoint=str(drive)))
    return drive


def test_no_board_though_other_serial_devices(command, usb):
    usb.ports = [port("arduino", 0x2341, 0x43), port("debug probe", pid=0xC)]
    assert "no board found" in command("flash", fails=True)


def test_several_boards(command, usb):
    usb.ports = [port("COM4"), port("COM3")]
    assert "(COM3, COM4): choose one with --port" in command("flash", fails=True)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_busy_port(command):
    _, terminal = os.openpty()
    with serial.Serial(os.ttyname(terminal), exclusive=True) as holder:
        assert "busy: close Thonny" in command("flash", "--port", holder.port, fails=True)


def test_a_forbidden_port(command, monkeypatch):
    def refuse(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    assert "dialout" in command("flash", "--port", "ttyACM0", fails=True)


def test_a_missing_port(command):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for name in ("no-such-port", f"socket://127.0.0.1:{unused.getsockname()[1]}"):
            assert f"cannot open {name}" in command("flash", "--port", name, fails=True)


@pytest.fixture
def answering(monkeypatch):
    """Let any port open, and answer with an old MicroPython, which ends the flash there."""
    monkeypatch.setattr(boards.Board, "open", lambda self, wait_s=0: SimpleNamespace(close=int))
    monkeypatch.setattr(
        boards.Board, "run", lambda *_: "port rp2 0\nmicropython 1 24 Raspberry Pi Pico"
    )


def test_too_old_a_micropython(command, answering):
    assert "needs MicroPython 1.25 or newer" in command("flash", "--port", "COM3", fails=True)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Traceback", "MemoryError: full", "MicroPython v1.25.0"], "MemoryError: full"),
        ([], "nothing"),
    ],
)
def test_a_main_that_does_not_run_is_an_error(monkeypatch, lines, message):
    monkeypatch.setattr(flash, "lines_from", lambda link, patience_s: lines)
    with pytest.raises(boards.UserError, match=message):
        flash.first_position(boards.Board("loop://"))


@pytest.fixture
def site(monkeypatch):
    Path("site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="site")
    monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(images, "SITE", f"http://127.0.0.1:{server.server_port}")
        yield Path("site")
        server.shutdown()


@pytest.mark.parametrize(
    ("board_id", "options", "name", "chip"),
    [
        ("RPI-RP2", [], "RPI_PICO", "RP2040"),
        ("RPI-RP2", ["--board", "pico_w"], "RPI_PICO_W", "RP2040"),
        ("RP2350", [], "RPI_PICO2", "RP2350"),
        ("RP2350", ["--board", "pico2_w"], "RPI_PICO2_W", "RP2350"),
    ],
)
def test_a_blank_board_gets_its_own_image_and_then_the_new_port_is_used(
    command, usb, site, answering, monkeypatch, board_id, options, name, chip
):
    image = uf2(chip, f"MicroPython v1.27.0 {name}".encode())
    (site / f"{name}-20251209-v1.27.0.uf2").write_bytes(image)
    written = in_bootsel(usb, board_id) / "micropython.uf2"
    monkeypatch.setattr(
        boards.list_ports,
        "comports",
        lambda: [port("another"), port("new")][: 1 + written.exists()],
    )
    assert "new runs" in command("flash", *options, fails=True)
    assert written.read_bytes() == image


@pytest.mark.parametrize(
    ("board_id", "contents", "message"),
    [
        ("RPI-RP2", uf2("RP2350"), "is for RP2350, but the board is RP2040"),
        ("RP2350", uf2("RP2040"), "is for RP2040, but the board is RP2350"),
        ("RPI-RP2", uf2("ESP32-S2"), "another chip"),
        ("RPI-RP2", uf2("RP2040")[:1024], "cut short"),
        ("RPI-RP2", b"<html>" * 512, "not a UF2"),
        ("RPI-RP2", uf2("RP2040", b"blink"), "not MicroPython"),
        ("RPI-RP2", uf2("RP2040", b"MicroPython v1.19.1"), "1.25 or newer"),
    ],
    ids=range(7),
)
def test_a_wrong_image_is_refused_and_nothing_is_written(command, usb, board_id, contents, message):
    drive = in_bootsel(usb, board_id)
    Path("image.uf2").write_bytes(contents)
    assert message in command("flash", "--uf2", "image.uf2", fails=True)
    assert os.listdir(drive) == ["INFO_UF2.TXT"]


def test_other_bootsel_mistakes(command, usb, site):
    assert "no board is in BOOTSEL" in command("flash", "--board", "pico", fails=True)
    assert "not a Pico in BOOTSEL" in command("flash", "--drive", ".", fails=True)
    in_bootsel(usb, "RPI-RP2")
    assert "this board is RP2040" in command("flash", "--board", "pico2", fails=True)
    assert "give an image with --uf2" in command("flash", fails=True)
    (site / images.cached("pico").name).write_text("Please log in to the hotel's Wi-Fi")
    assert "not a whole UF2" in command("flash", fails=True)
    assert not images.cached("pico").exists()
    in_bootsel(usb, "RP2350")
    assert "choose one with --drive" in command("flash", fails=True)


class PretendBoard:
    """It runs the image last written to its drive, and lists those that would format a disk."""

    MACHINES: ClassVar = {
        "RPI_PICO": "Raspberry Pi Pico with RP2040",
        "RPI_PICO_W": "Raspberry Pi Pico W with RP2040",
        "RPI_PICO2": "Raspberry Pi Pico2 with RP2350",
        "RPI_PICO2_W": "Raspberry Pi Pico 2 W with RP2350",
    }

    DISK_KB: ClassVar = {
        "RPI_PICO": 1408,
        "RPI_PICO_W": 848,
        "RPI_PICO2": 3072,
        "RPI_PICO2_W": 2560,
    }

    def __init__(self, usb, monkeypatch, board_id, signs="0 0 0", runs=None):
        self.usb, self.signs, self.runs, self.images = usb, signs, runs, []
        self.has_circuitpython, self.is_littlefs = False, True
        self.drive = in_bootsel(usb, board_id)
        self.mounted = usb.drives.copy()
        if runs:
            usb.drives.clear()
        self.modules = "ujson  uasyncio/core"
        for name, machine in self.MACHINES.items():
            if machine in (runs or ""):
                self.disk_kb = self.DISK_KB[name]
            disk = struct.pack(
                "<H2s3I", 7, b"MP", 0x10000100, 0x10100000, 1024 * self.DISK_KB[name]
            )
            text = f"MicroPython v1.27.0 <{name}> {machine} _boot.py\0json asyncio"
            image = uf2(machine[-6:], text.encode() + disk)
            Path(f"site/{name}-20251209-v1.27.0.uf2").write_bytes(image)
        monkeypatch.setattr(boards.list_ports, "comports", self.ports)
        monkeypatch.setattr(boards.Board, "open", lambda *_, **__: SimpleNamespace(close=int))
        monkeypatch.setattr(boards.Board, "_try", lambda _, arguments, *__: self.answer(arguments))
        monkeypatch.setattr(boards.Board, "reset", lambda _: None)
        monkeypatch.setattr(flash, "copy_files", lambda *_, **__: self.images.append("files"))

    def disk(self):
        return f"disk {int(self.is_littlefs)} {1024 * self.disk_kb}"

    def ports(self):
        written = self.drive / "micropython.uf2"
        if written.exists():
            name = re.search(rb"<(RPI\w+)>", written.read_bytes())[1].decode()
            self.images += [name] * (b"Aboot.py" not in written.read_bytes())
            self.runs = f"micropython 1 27 {self.MACHINES[name]}"
            written.unlink()
            self.usb.drives.clear()
        return [port("COM3")] if self.runs else []

    def answer(self, arguments):
        if arguments == ("bootloader",):
            self.runs, self.usb.drives[:] = None, self.mounted
        if arguments[-1].endswith("circuitpython.py"):
            return True, [str(int(self.has_circuitpython))]
        if arguments[-1].endswith("build.py"):
            return True, [self.modules, "Plus any on the disk", self.disk()]
        is_radio = arguments[-1].endswith("radio.py")
        return True, [f"signs {self.signs}"] if is_radio else ["port rp2 0", str(self.runs)]


@pytest.mark.parametrize(("board_id", "plain"), [("RPI-RP2", "RPI_PICO"), ("RP2350", "RPI_PICO2")])
@pytest.mark.parametrize(
    ("signs", "says_plain", "is_w"),  # its signs are plain files, a W's files, and a radio
    [
        ("0 0 0", False, False),
        ("1 0 0", False, False),
        ("0 0 1", False, True),
        ("0 1 1", False, True),
        ("0 1 1", True, True),
        ("0 0 1", True, False),
        ("1 0 1", False, False),
        ("1 1 0", False, False),
    ],
)
def test_it_finds_the_image_that_keeps_the_files_before_it_writes_any(
    command, usb, site, monkeypatch, board_id, plain, signs, says_plain, is_w
):
    board = PretendBoard(usb, monkeypatch, board_id, signs)
    command("flash", "--library-only", *["--board", plain[4:].lower()] * says_plain)
    assert board.images == [plain, *[f"{plain}_W"] * is_w, "files"]


@pytest.mark.parametrize(
    ("board_id", "options", "harmless", "then"),
    [
        ("RPI-RP2", [], ["RPI_PICO"], "RPI_PICO"),  # whose disk starts below CircuitPython's
        ("RPI-RP2", ["--board", "pico_w"], [], "RPI_PICO_W"),
        ("RP2350", [], [], "RPI_PICO2"),
        ("RP2350", ["--board", "pico2_w"], [], "RPI_PICO2_W"),
    ],
)
def test_circuitpythons_files_stop_it_until_the_user_agrees(
    command, usb, site, monkeypatch, board_id, options, harmless, then
):
    board = PretendBoard(usb, monkeypatch, board_id)
    board.has_circuitpython = True
    assert "--erase-circuitpython" in command("flash", *options, fails=True)
    assert board.images == harmless
    board.answer(("bootloader",))
    command("flash", "--library-only", "--erase-circuitpython", *options)
    assert board.images == [*harmless, then, "files"]


def test_what_is_left_of_circuitpython_under_newer_files_does_not(command, usb, site, monkeypatch):
    board = PretendBoard(usb, monkeypatch, "RPI-RP2", "1 0 0")
    board.has_circuitpython = True
    command("flash", "--library-only")
    assert board.images == ["RPI_PICO", "files"]


def test_it_does_not_guess_between_two_sets_of_files(command, usb, site, monkeypatch):
    board = PretendBoard(usb, monkeypatch, "RP2350", "1 1 1")
    assert "--board pico2_w" in command("flash", fails=True) and board.images == ["RPI_PICO2"]


def test_an_upgrade_refuses_another_boards_image(command, usb, site, monkeypatch):
    runs = "micropython 1 22 Raspberry Pi Pico with RP2040"
    board = PretendBoard(usb, monkeypatch, "RPI-RP2", "1 0 0", runs)
    upgrade = ("flash", "--library-only", "--upgrade", "--uf2")
    assert "would be lost" in command(*upgrade, site / images.cached("pico_w").name, fails=True)
    command(*upgrade, site / images.cached("pico").name)
    assert board.images == ["RPI_PICO", "files"]


@pytest.mark.parametrize(
    ("machine", "disk_kb"),
    [("Raspberry Pi Pico with RP2040", 1024), ("Raspberry Pi Pico 2 W with RP2350", 3072)],
)
def test_an_upgrade_that_would_not_find_the_disk_stops(
    command, usb, site, monkeypatch, machine, disk_kb
):
    board = PretendBoard(usb, monkeypatch, "RPI-RP2", "1 0 0", f"micropython 1 22 {machine}")
    board.disk_kb = disk_kb
    error = command("flash", "--upgrade", fails=True)
    assert f"a disk of {disk_kb} kB" in error and "would be lost" in error
    board.disk_kb, board.is_littlefs = 1408, False
    assert "a FAT disk" in command("flash", "--upgrade", fails=True)
    assert board.runs and not board.images


def test_the_chip_decides_the_model_and_modules_that_would_go_are_named(
    command, usb, site, monkeypatch
):
    runs = "micropython 1 24 Raspberry Pi Pico with RP2350"
    board = PretendBoard(usb, monkeypatch, "RP2350", "1 0 0", runs)
    board.disk_kb, board.modules = 3072, "ujson picographics\tusb/device"
    assert "modules: picographics, usb." in command("flash", "--library-only", "--upgrade")
    assert board.images == ["RPI_PICO2", "files"]


def test_a_w_that_must_keep_the_plain_image_is_told_how_to_get_its_radio(
    command, usb, site, monkeypatch
):
    PretendBoard(usb, monkeypatch, "RP2350", "1 0 1")
    output = command("flash", "--library-only")
    assert "no radio" in output and "--board pico2_w" in output


def test_a_plain_image_of_the_users_own_writes_nothing_over_a_ws_files(
    command, usb, site, monkeypatch
):
    board = PretendBoard(usb, monkeypatch, "RPI-RP2", "0 1 1")
    assert "a W's files" in command("flash", "--uf2", site / images.cached("pico").name, fails=True)
    command("flash", "--library-only")  # it still runs the plain image
    assert board.images == ["RPI_PICO", "RPI_PICO_W", "files"]


@pytest.mark.parametrize("name", PretendBoard.MACHINES)
@pytest.mark.parametrize("answer", ["y", "", None, "--upgrade"])
def test_too_old_a_micropython_is_upgraded_once_the_user_agrees(
    command, usb, site, monkeypatch, name, answer
):
    board_id, machine = "RP2350" if "2" in name else "RPI-RP2", PretendBoard.MACHINES[name]
    board = PretendBoard(usb, monkeypatch, board_id, "1 0 0", f"micropython 1 22 {machine}")
    monkeypatch.setattr(flash.sys, "stdin", SimpleNamespace(isatty=lambda: answer in ("y", "")))
    monkeypatch.setattr("builtins.input", lambda _: answer)
    output = command(
        "flash", "--library-only", *[answer] * (answer == "--upgrade"), fails=not answer
    )
    assert board.images == ([name, "files"] if answer else [])
    assert "lacks" not in output and (answer or "flash --upgrade" in output)


@pytest.mark.parametrize(
    ("runs", "advice"),
    [
        ("micropython 1 22 Pimoroni Tiny 2040 with RP2040", "--uf2"),
        ("circuitpython 9 2 Raspberry Pi Pico with rp2040", "copy its files"),
    ],
)
def test_another_board_or_python_is_not_replaced(command, usb, site, monkeypatch, runs, advice):
    board = PretendBoard(usb, monkeypatch, "RPI-RP2", "1 0 0", runs)
    assert advice in command("flash", "--upgrade", fails=True) and not board.images


def test_a_board_that_is_not_an_rp2_is_named(command, answering, monkeypatch):
    monkeypatch.setattr(
        boards.Board, "run", lambda *_: "port esp32 0\nmicropython 1 26 ESP32 module"
    )
    assert "ESP32 module, not an rp2" in command("flash", "--port", "COM3", fails=True)


def test_a_drive_that_psutil_does_not_list_is_found_under_volumes(usb):
    Path("Volumes").mkdir()
    drive = in_bootsel(usb, "RPI-RP2").rename("Volumes/RPI-RP2")
    usb.drives.clear()
    assert bootsel.find_drive() == drive


DROPPED = [
    "serial.serialutil.SerialException: device reports readiness to read but returned no data",
    "OSError: [Errno 5] Input/output error",
]
SLOW = "mpremote.transport.TransportError: timeout waiting for first EOF reception"


@pytest.fixture
def link(usb, monkeypatch):
    """A board whose tries end as `failures` say, and which comes back on another port each time."""
    state = SimpleNamespace(failures=[], tried=[])
    usb.ports = [port("ttyACM0", serial_number="ours")]

    def attempt(board, *_):
        state.tried.append(board.port)
        if not state.failures:
            return True, ["done"]
        usb.ports = [port("ttyACM0", serial_number="theirs"), port("ttyACM1", serial_number="ours")]
        return False, ["Traceback (most recent call last):", state.failures.pop(0)]

    monkeypatch.setattr(boards.Board, "_try", attempt)
    monkeypatch.setattr(boards.time, "sleep", lambda _: None)
    monkeypatch.setattr(serial, "serial_for_url", lambda *_, **__: SimpleNamespace(close=int))
    return state


@pytest.mark.parametrize("failure", [*DROPPED, SLOW])
def test_when_usb_drops_it_waits_for_the_same_board_and_tries_again(link, failure):
    link.failures = [failure]
    assert boards.Board().mpremote("ls") == "done"
    assert link.tried == ["ttyACM0", "ttyACM1"]


@pytest.mark.parametrize(
    ("failure", "message", "tries"),
    [
        (SLOW, "too slow .* cable", 3),
        (DROPPED[0], "keeps dropping", 3),
        ("OSError: [Errno 5] EIO", "EIO", 1),
    ],
)
def test_a_failure_that_stays_gets_advice_and_the_boards_own_error_no_retry(
    link, failure, message, tries
):
    link.failures = [failure] * 9
    with pytest.raises(boards.UserError, match=message):
        boards.Board().mpremote("ls")
    assert len(link.tried) == tries
