"""Files as people have them give the same recording, or an error that settles the doubt."""

from pathlib import Path

import numpy as np
import pytest

from steadystick_tools.console import UserError
from steadystick_tools.recordings import Format, read_recording
from steadystick_tools.recordings.text import LARGEST_MB

COUNT = 40
X = [32100 + n * 7919 % 300 + (20000 if n > 25 else 0) for n in range(COUNT)]
Y = [31877 - n * 104729 % 250 for n in range(COUNT)]
BANNER = """MicroPython v1.25.0 on 2025-04-15; Raspberry Pi Pico with RP2040
Type "help()" for more information.
>>>
"""


def text(template, header="", time=lambda n: 1000 * n):
    rows = [template.format(t=time(n), x=X[n], y=Y[n], n=n) for n in range(COUNT)]
    return "\n".join(([header] if header else []) + rows) + "\n"


def read(contents, **given):
    Path("in.csv").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read_recording(Path("in.csv"), Format(**given))


def seconds(n):
    return f"{n / 1000:.3f}"


CLEAN = text("{t},{x},{y}", "time_us,x,y")
TIMED = {
    "clean": CLEAN,
    "no header": text("{t},{x},{y}"),
    "a title": "Stick 2, x and y, 25 December\n\n" + CLEAN,
    "a title and no header": "my x test\n" + text("{t} {x} {y}"),
    "letter case": CLEAN.upper(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": text("{t:>8} {x}   {y}", "time (us)  x  y"),
    "commas and spaces": CLEAN.replace(",", ", "),
    "quotes": text('"{t}","{x}","{y}"', '"time_us","x","y"'),
    "decimal commas": text(
        "{t};{x},0;{y},0", "Time [s];X;Y", lambda n: seconds(n).replace(".", ",")
    ),
    "decimal commas, spaces": text("{t} {x} {y}", "", lambda n: seconds(n).replace(".", ",")),
    "decimal commas, quoted": text(
        '"{t}",{x},{y}', "t,x,y", lambda n: seconds(n).replace(".", ",")
    ),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "windows code page": CLEAN.replace("time_us", "time (µs)").encode("cp1252"),
    "no last newline": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n1", "\n\n,,\n  \n1"),
    "spare columns": text(",{n},{y},{t},{x},ok,", ",index,VRy,micros,VRx,note,"),
    "seconds": text("{t},{x},{y}", "time_s,x,y", seconds),
    "milliseconds": text("{t},{x},{y}", "ms,x,y", lambda n: 5000 + n),
    "no unit": text("{t},{x},{y}", "time,x,y", lambda n: n),
    "ticks wrap": text("{t},{x},{y}", "ticks_us,x,y", lambda n: (1000 * n - 9500) % 2**30),
    "micros wrap, no header": text("{t},{x},{y}", "", lambda n: (1000 * n - 20000) % 2**32),
    "uneven": text("{t},{x},{y}", "time_us,x,y", lambda n: 1000 * n + (n % 3) * 140),
    "timed tuples": text("({t}, {x}, {y})"),
    "timed labels": text("t={t} x={x} y={y}"),
}
UNTIMED = {
    "two columns": text("{x},{y}"),
    "named": text("{y},{x}", "Y,X"),
    "other names": text("{x},{y}", "roll,pitch"),
    "tuples": text("({x}, {y})"),
    "equals": text("x={x} y={y}"),
    "colons": text("X:{x},Y:{y}"),
    "main.py's": text("x: {x} y: {y}"),
    "arduino's clock": text("12:00:01.{n:03} -> {x},{y}"),
    "console, cut tuple": BANNER + text("({x}, {y})") + "(32100, 318",
    "console, cut number": BANNER + text("{x},{y}") + "32100,318",
    "console, cut label": BANNER + text("x={x} y={y}") + "x=32100 y=3187",
    "console, both ends cut": "100,31877\n"
    + text("{x},{y}")
    + "32100,3\nTraceback (most recent call last):\n",
}


@pytest.mark.parametrize(
    ("contents", "rate_hz"),
    [
        *((each, None) for each in TIMED.values()),
        *((each, 1000) for each in (TIMED | UNTIMED).values()),
    ],
    ids=[*TIMED, *(f"{name}, --rate" for name in TIMED | UNTIMED)],
)
def test_every_form_gives_the_same_recording(contents, rate_hz):
    recording = read(contents, rate_hz=rate_hz)
    assert {name: list(values) for name, values in recording.even_axes().items()} == {
        "x": X,
        "y": Y,
    }
    assert recording.rate_hz == 1000
    assert recording.seconds == pytest.approx(np.arange(COUNT) / 1000, abs=0.0003)


@pytest.mark.parametrize(
    ("contents", "given"),
    [
        (text("{x}"), {"rate_hz": 1000}),
        (text("{x}", "adc"), {"rate_hz": 1000}),
        (text("{t},{x}"), {}),
        (text("{t},{x}", "time_us,value"), {}),
        (text("{x},2", "x"), {"rate_hz": 1000}),
        (text("{x},2"), {"rate_hz": 1000, "columns": "x"}),
        (text("{y},{t},{x}"), {"columns": "skip,time,x"}),
    ],
)
def test_one_axis(contents, given):
    recording = read(contents, **given)
    assert ({name: list(values) for name, values in recording.axes.items()}, recording.rate_hz) == (
        {"x": X},
        1000,
    )


@pytest.mark.parametrize(
    ("bits", "middle"), [(10, 512 << 6 | 512 >> 4), (12, 2048 << 4 | 2048 >> 8)]
)
def test_short_readings_are_scaled_as_read_u16_would(bits, middle):
    contents = f"x\n0\n{2 ** (bits - 1)}\n{2**bits - 1}\n"
    assert list(read(contents, rate_hz=50, bits=bits).axes["x"]) == [0, middle, 65535]


def test_skipped_lines_are_counted_aloud():
    recording = read(BANNER + CLEAN.replace("\n5000,", "\nbrown-out\n5000,") + "40000,321")
    assert "Skipped 5 lines with no whole reading: lines 1, 2, 3, 10, 46" in recording.describe()
    assert read(CLEAN).notes == []


def test_a_gap_in_time_is_bridged_and_reported():
    recording = read("ms,x\n0,10000\n1,10000\n2,10000\n3,10000\n7,14000\n8,14000\n9,14000\n")
    assert list(recording.even_axes()["x"][3:8]) == [10000, 11000, 12000, 13000, 14000]
    assert "Gaps" in recording.describe()


def test_an_oversized_file_is_refused_unread(monkeypatch):
    with open("huge.csv", "wb") as file:
        file.truncate(LARGEST_MB * 1_000_000 + 1)
    monkeypatch.setattr("builtins.open", None)
    with pytest.raises(UserError, match="over 64 MB"):
        read_recording(Path("huge.csv"))


def test_a_rising_x_is_not_taken_for_a_clock_that_does_not_fit_the_rate():
    assert list(read(text("{t},{y}", time=lambda n: 9000 + 300 * n), rate_hz=1000).axes) == [
        "x",
        "y",
    ]


def stamp(n, start=43262):
    whole, ms = divmod(1000 * start + 20 * n, 1000)
    return f"{whole // 3600 % 24:02}:{whole // 60 % 60:02}:{whole % 60:02}.{ms:03}"


STAMPED = {
    "a date and a space": text("2024-01-02 {t},{x},{y}", "time,x,y", stamp),
    "iso, zulu": text("2024-01-02T{t}Z,{x},{y}", "timestamp,x,y", stamp),
    "iso, a zone": text("2024-01-02T{t}000+01:00;{x};{y}", "", stamp),
    "day first": text("02.01.2024 {t};{x};{y}", "Zeit;X;Y", lambda n: stamp(n).replace(".", ",")),
    "twelve hours": text('"1/2/2024 {t} PM",{x},{y}', "when,x,y", stamp),
    "a month's name": text("Jan  2 {t} {x} {y}", "", stamp),
    "a date column": text("2024-01-02,{t},{x},{y}", "date,time,x,y", stamp),
    "a date column, spaces": text("2024-01-02 {t} {x} {y}", "date time x y", stamp),
    "over midnight": text("{t},{x},{y}", "", lambda n: stamp(n + 30, 86399)),
    "a spreadsheet's minutes": text("{t},{x},{y}", "time,x,y", lambda n: stamp(n)[3:]),
    "arduino": text("{t} -> {x},{y}", "", stamp),
    "arduino, with a header": "12:01:01.990 -> x,y\n" + text("{t} -> {x},{y}", "", stamp),
    "brackets and labels": text("[{t}] X: {x} Y: {y}", "", stamp),
    "python's logging": text(
        "2024-01-02 {t} INFO x={x} y={y}", "", lambda n: stamp(n).replace(".", ",")
    ),
    "stamped in batches": text("{t} -> {x} {y}", "", lambda n: stamp(n // 3 * 3)),
}


@pytest.mark.parametrize("contents", STAMPED.values(), ids=STAMPED)
def test_clock_times_and_dates_give_the_rate(contents):
    recording = read(contents)
    assert ([list(each) for each in recording.axes.values()], recording.rate_hz) == ([X, Y], 50)
    assert recording.seconds == pytest.approx(np.arange(COUNT) / 50, abs=1e-5)


@pytest.mark.parametrize(
    ("contents", "columns"),
    [
        (text("X:{x},Y:{y},B:up").replace("B:up", "B:down", 9), None),
        (text("Joystick X-axis: {x} | Y-axis: {y} | not pressed"), None),
        (text('{{"x": {x}, "y": {y}, "pressed": false}}'), None),
        (text("{t},{x},{y}", "time_us,roll,俯仰"), None),
        (text("{t};{x};{y}", "time_us;крен;tête"), None),
        (text("{t},{y},{x}", "time_us,Y轴,X轴"), None),
        (text("{x},{y}", "h,v"), None),
        (text("{y},{t},{n},{x}", "Pitch,time_us,throttle,roll rate"), "Roll Rate,pitch"),
        (text("{y},{t},{x}", "a,b,c"), "b,c,a"),
        (text("{y},{t},{x}", "a,b,c"), "y=a,x=c,time=b"),
        (text("a0={n} a1={x} a2={y}"), "a1,a2"),
    ],
)
def test_words_names_and_choosing_by_name(contents, columns):
    recording = read(contents, rate_hz=1000, columns=columns)
    assert {name: list(values) for name, values in recording.axes.items()} == {"x": X, "y": Y}


@pytest.mark.parametrize("ends", [(0, 3.3), (-1, 1), (-100, 100), (5000, 0)])
def test_range_reads_any_scale_and_is_asked_for(ends):
    values = np.interp([*X[::-1], 0, 65535], (0, 65535), ends)
    contents = "x\n" + "".join(f"{value:.7f}\n" for value in values)
    assert list(read(contents, rate_hz=50, range=ends).axes["x"]) == [*X[::-1], 0, 65535]
    if max(ends) <= 100:
        with pytest.raises(UserError, match="as in --range"):
            read(contents, rate_hz=50)


@pytest.mark.parametrize("header", ["adc,volts", "a,b", ""])
@pytest.mark.parametrize("second", ["{:.4f}", "{:.0f}"])
def test_one_reading_in_two_units_is_not_taken_for_two_axes(header, second):
    scale = 3.3 / 4095 * (1000 if ".0f" in second else 1)
    rows = [f"{code // 16},{second.format(code // 16 * scale)}" for code in X]
    with pytest.raises(UserError, match=r"two units.*--columns x,skip"):
        read("\n".join([header, *rows, ""]), rate_hz=50, bits=12)


@pytest.mark.parametrize("levels", [(19000, 20500, 25000), (9000, 50000)])
def test_channels_that_take_turns_are_warned_of(levels):
    contents = "".join(f"{level + x % 300}\n" for x in X for level in levels)
    assert f"{len(levels)} channels seem to take turns" in read(contents, rate_hz=50).describe()
    assert not read(text("{x}"), rate_hz=50).notes


@pytest.mark.parametrize("given", [{"range": (0, 1023)}, {"bits": 10}])
def test_a_stray_value_is_clipped_and_counted_aloud(given):
    Path("log.txt").write_text("500\n" * 70 + "9790\n" + "500\n" * 70)
    recording = read_recording(Path("log.txt"), Format(rate_hz=100, **given))
    assert recording.axes["x"][70] == 65535
    assert "each clipped: 1 (line 71: x is 9790)" in recording.describe()


@pytest.mark.parametrize(
    "header", ["", "counter,value\n", "S.No,level\n", "sample,level\n", "Sr. No.,level\n"]
)
def test_a_count_of_rows_needs_only_a_rate(header):
    contents = header + "".join(f"{n},{x}\n" for n, x in enumerate(X))
    with pytest.raises(UserError, match="add --rate"):
        read(contents)
    recording = read(contents, rate_hz=50)
    assert (list(recording.axes), list(recording.axes["x"]), recording.rate_hz) == (["x"], X, 50)


def test_a_stray_value_does_not_set_the_scale():
    Path("log.txt").write_text("2000\n" * 70 + "20481\n" + "2000\n" * 70)
    with pytest.raises(UserError, match="--bits 12"):
        read_recording(Path("log.txt"), Format(rate_hz=100))
