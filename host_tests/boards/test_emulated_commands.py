"""Layer 3: the commands, on an emulated Pico."""

import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import pytest

from rig import FULL, ROOT
from steadystick_tools.commands import monitor
from steadystick_tools.commands.flash import POSITION
from steadystick_tools.console import UserError
from steadystick_tools.device import bootsel, capture, images
from steadystick_tools.device.board import Board, lines_from
from steadystick_tools.device.emulator import EmulatedPico

RELEASES = ROOT / "host_tests" / "releases"
REST = {26: 34000, 27: 31000}
PLAIN_FILES, W_FILES = 0xA0000, 0x12C000
WATCHDOG, WATCHDOG_ENABLE = 0x40058000, 1 << 30
USERS_MAIN = "print('my own program')\n"


def hold(pico, x=REST[26], y=REST[27]):
    pico.pins = lambda pin, seconds: x if pin == 26 else y


def printed_at(pico, x, y):
    board = Board(pico.port)
    hold(pico, x, y)
    with board.open() as link:
        matches = filter(None, map(POSITION.fullmatch, lines_from(link, board.patience_s)))
        return tuple(map(int, next(islice(matches, 2, None)).groups()))


def listing(board, folder=":"):
    return sorted(line.split()[-1] for line in board.mpremote("ls", folder).splitlines()[1:])


def test_flash_from_bootsel_keeps_the_users_main_runs_and_gives_the_repl_back(command, image):
    Path("main.py").write_text(USERS_MAIN)
    Path("INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\n")  # a folder stands in for the drive
    with EmulatedPico(image) as blank:
        hold(blank)
        board = Board(blank.port)
        board.mpremote("cp", "main.py", ":")
        output = command("flash", "--port", blank.port, "--drive", ".", "--uf2", image)
        assert Path("micropython.uf2").read_bytes() == image.read_bytes()
        assert "main.py.bak1" in output
        assert output.endswith("It runs, and prints x: 0 y: 0\n")
        half_way = FULL * (50 - 5) / (100 - 5 - 3)
        # What reads 0 spans from the middle to the place at power-on, which is above it.
        assert printed_at(blank, 32768 / 2, REST[27]) == pytest.approx((-half_way, 0), abs=20)
        assert printed_at(blank, 0, 65535) == pytest.approx((-FULL / 2**0.5, FULL / 2**0.5), abs=1)
        with board.open() as link:
            link.write(b"\x03")
            lines = lines_from(link, 60)
            assert any(line.startswith('Type "help()"') for line in lines)
            link.write(b"6 * 7\r")
            assert "42" in islice(lines, 2)
        assert board.mpremote("cat", ":main.py.bak1") == USERS_MAIN.strip()


@pytest.mark.parametrize(
    ("version", "commit"),
    [("0.1.0", "63a2f4d"), ("0.2.0", "fc1f1a3"), ("0.3.0", "9f7cf8f"), ("0.4.0", "54189cd")],
)
def test_flash_upgrades_a_release_and_keeps_its_calibration(command, image, version, commit):
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip("not a git checkout that has the release")
    Path("release.tar").write_bytes(archive.stdout)
    shutil.unpack_archive("release.tar", "release")
    its_own = {**os.environ, "PYTHONPATH": os.pathsep.join(["release/firmware", "release/tools"])}
    saved = RELEASES / version / "steadystick.json"
    entry = json.loads(saved.read_text())["pins"]["26,27"]
    (_, x_rest, x_high), (y_low, y_rest, _) = entry["x"], entry["y"]
    with EmulatedPico(image) as old:
        board = Board(old.port)
        its_flash = [sys.executable, "-m", "steadystick_tools", "flash", "--port", old.port]
        subprocess.run(its_flash, env=its_own, check=True)
        board.mpremote("cp", str(saved), ":")
        hold(old, x_high, y_rest)
        Path("mine.py").write_text(USERS_MAIN)
        board.mpremote("cp", "mine.py", ":lib/steadystick/")
        output = command("flash", "--port", old.port)
        assert output.endswith(f"x: {FULL} y: 0\n") and output.count(" kept ") == 1
        assert printed_at(old, x_rest, y_low) == (0, -FULL)
        assert printed_at(old, x_rest, y_rest) == (0, 0)
        assert board.mpremote("cat", ":steadystick.json") == saved.read_text().strip()
        compiled = (ROOT / "firmware" / "compiled" / "steadystick").iterdir()
        expected = sorted(path.name + "/" * path.is_dir() for path in compiled)
        assert listing(board, ":lib/steadystick") == [".flashed", *expected]
        assert listing(board, ":lib/steadystick.bak1") == ["mine.py"]


def test_flash_finds_a_ws_files_and_leaves_them_whole(command, image, flashed, monkeypatch):
    """The emulator has no BOOTSEL, so this ends where the W's image would be written."""
    Path("INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\n")
    asked_for, mpremote = [], Board.mpremote

    def download(model, _otherwise):
        asked_for.append(model)
        return image

    def until_bootsel(board, *arguments, **options):
        if arguments == ("bootloader",):
            raise UserError("sent to BOOTSEL")
        return mpremote(board, *arguments, **options)

    monkeypatch.setattr(images, "download", download)
    monkeypatch.setattr(Board, "mpremote", until_bootsel)
    w_files = flashed[PLAIN_FILES:][: 0x200000 - W_FILES]  # a real littlefs, at a W's address
    board = EmulatedPico(image)
    board.mcu.flash[W_FILES:0x200000] = w_files
    with board:
        error = command("flash", "--port", board.port, "--drive", ".", fails=True)
        assert "sent to BOOTSEL" in error and asked_for == ["pico", "pico_w"]
        assert bytes(board.mcu.flash[W_FILES:0x200000]) == w_files


def test_an_upgrade_compares_the_real_disk_with_the_images_own_record(image, emulated, capsys):
    board = Board(emulated.port)
    assert bootsel.choose_upgrade(board, image) == image and not capsys.readouterr().out
    disk = struct.pack("<2I", 0x10000000 + PLAIN_FILES, 0x200000 - PLAIN_FILES)
    smaller = struct.pack("<2I", 0x10100000, 0x100000)
    Path("other.uf2").write_bytes(image.read_bytes().replace(disk, smaller))
    with pytest.raises(UserError, match=r"a disk of 1408 kB, and other\.uf2 has one of 1024"):
        bootsel.choose_upgrade(board, Path("other.uf2"))


FAT_BOOT_SECTOR = b"\xeb\xfe\x90MSDOS5.0".ljust(510, b"\0") + b"\x55\xaa"


@pytest.mark.parametrize(("start", "has_disk"), [(0x100000, True), (0x181000, False)])
def test_flash_finds_circuitpythons_files_and_writes_nothing_over_them(
    command, image, start, has_disk
):
    Path("image.uf2").write_bytes(image.read_bytes() if has_disk else images.without_disk(image))
    board = EmulatedPico(Path("image.uf2"))
    board.mcu.flash[start : start + 512] = FAT_BOOT_SECTOR
    safe_from = 0x100000 if has_disk else PLAIN_FILES
    before = bytes(board.mcu.flash[safe_from:])
    with board:
        assert "CircuitPython's files" in command("flash", "--port", board.port, fails=True)
        assert bytes(board.mcu.flash[safe_from:]) == before


def keep_to_real_time(pico):
    """An idle emulator skips to its next alarm, which would be the watchdog's."""

    def tick():
        if pico.mcu.core.waiting:
            time.sleep(100e-6)
        alarm.schedule(100_000)  # ns

    alarm = pico.mcu.clock.create_alarm(tick)
    tick()


@pytest.mark.parametrize("program", ["main.py", "boot.py"])
def test_a_watchdog_does_not_lock_a_command_out(command, emulated, program):
    keep_to_real_time(emulated)
    feeding = "while True: watchdog.feed(); time.sleep_ms(10)" if program == "main.py" else ""
    Path(program).write_text(
        f"import machine, time\nwatchdog = machine.WDT(timeout=1000)\n{feeding}"
    )
    board = Board(emulated.port)
    board.mpremote("cp", program, ":")
    with board.open() as link:  # a soft reset, which runs the program
        link.write(b"\x02\x04")
        next(line for line in lines_from(link, 60) if "soft reboot" in line)
    deadline = time.monotonic() + 60
    while not emulated.mcu.read_uint32(WATCHDOG) & WATCHDOG_ENABLE:
        assert time.monotonic() < deadline
    assert record(command, emulated, 2)[0].endswith("Wrote 2000 samples to out.csv; 0 dropped\n")


def with_main(pico):
    Board(pico.port).mpremote("cp", str(ROOT / "firmware" / "main.py"), ":")


def test_calibrate_names_a_wiring_fault(command, emulated):
    with_main(emulated)
    hold(emulated, x=65535)
    assert "x (GP26) rests at 65535" in command("calibrate", "--port", emulated.port, fails=True)
    assert printed_at(emulated, 32768, REST[27]) == (0, 0)  # and main.py is running again


def behind_a_mux(pico, level_of):
    pico.pins = lambda pin, seconds: level_of(pico.mcu.sio.gpio_value >> 2 & 7, seconds)


def test_calibrate_guides_and_saves_and_monitor_shows_the_result_through_a_mux(emulated):
    def roll(channel, seconds):
        return 32768 + 20000 * (channel in (1, 6)) * math.sin(
            14 * seconds + math.pi / 2 * (channel == 6)
        )

    options = [
        "--port",
        emulated.port,
        "--pins",
        "26:1,26:6",
        "--select",
        "2,3,4",
        "--seconds",
        "1",
    ]
    program = [sys.executable, "-m", "steadystick_tools", "calibrate", *options]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as run:
        assert "leave it alone" in next(run.stdout)
        assert "roll it" in next(run.stdout)
        behind_a_mux(emulated, roll)
        saved = next(run.stdout)
        assert "Saved for pins 26:1,26:6" in saved and "gate learned" in saved
    assert run.returncode == 0

    with_main(emulated)
    behind_a_mux(emulated, lambda channel, _: 52768 if channel == 6 else 32768)
    board = Board(emulated.port)
    calibration = monitor.saved_calibration(board, "26:1,26:6", 2)
    with capture.capture(board, ((26, 1, (2, 3, 4)), (26, 6, (2, 3, 4)))) as samples:
        live = monitor.start_live(samples, 2, "adaptive", calibration=calibration)
        for sample in islice(samples, 20):
            live.add(*sample)
    assert live.status().startswith(f"position 0, {FULL} ")
    assert printed_at(emulated, 32768, 32768)[0] == 0  # and main.py runs again


def test_emulate_plays_a_trace_into_main(command, image, monkeypatch):
    monkeypatch.setenv("STEADYSTICK_UF2", str(image))
    Path("push.csv").write_text(
        "ms,x\n" + "".join(f"{10 * n},{(33000, 65535)[n > 15]}\n" for n in range(40))
    )
    printed = POSITION.findall(command("emulate", "push.csv"))
    assert (printed[0], printed[-1]) == (("0", "0"), (str(FULL), "0"))


def test_bench_reports_every_row_and_that_nothing_allocates(command, image, monkeypatch):
    monkeypatch.setenv("STEADYSTICK_UF2", str(image))
    output = command("bench", "--seconds", 1)
    print(output)
    rows = [line.split("|")[1:-1] for line in output.splitlines() if line.startswith("|")][2:]
    ours = {name.strip(): figures for name, *figures in rows if "float" not in name}
    assert {"Stick.update", "Stick.update, at rest", "Spring(20).step"} < set(ours)
    assert all(float(mean) <= int(worst) for mean, worst, *_ in ours.values())
    assert [name for name, figures in ours.items() if int(figures[2])] == []
    for line in ("one stick, at rest", "one stick, moving", "sixteen knobs", "two plain reads"):
        assert line in output
    assert re.search(r"Cursor.x: \d+ us, and 0 bytes", output) and "a stick starts with" in output
    assert int(re.search(r"interrupts for at most (\d+)", output)[1]) <= 250


def record(command, emulated, seconds, **expect):
    output = command("record", "out.csv", "--port", emulated.port, "--seconds", seconds, **expect)
    return output, [
        json.loads(f"[{line}]") for line in Path("out.csv").read_text().splitlines()[1:]
    ]


def test_record_captures_every_sample_at_1_khz(command, emulated):
    emulated.pins = lambda pin, seconds: 16000 * (seconds % 4) if pin == 26 else 65535
    output, rows = record(command, emulated, 1.2)
    assert "1200 samples to out.csv; 0 dropped" in output
    for number, (time_us, x, y) in enumerate(rows):
        assert abs(time_us - 1000 * number) < 300
        assert abs((x - rows[0][1] - 0.016 * time_us + 100) % 64000 - 100) <= 24
        assert y == 65535
    assert "1200 samples of x and y at 1000 Hz" in command("replay", "out.csv")


def test_unplugging_during_a_recording_keeps_it(command, emulated):
    path = Path("out.csv").resolve()

    def pull_the_plug(pin, seconds):
        if path.exists() and path.stat().st_size > 2000:
            emulated.unplug()
        return 20000

    emulated.pins = pull_the_plug
    error, rows = record(command, emulated, 60, fails=True)
    assert "unplugged; what was captured is kept" in error
    assert len(rows) > 100
