"""Every refusal of a log names its cause, and doing what it says makes the file read."""

import argparse
import itertools
import re
from pathlib import Path

import pytest

from steadystick_tools import options
from steadystick_tools.console import UserError
from steadystick_tools.recordings import Format, read_recording, text

X = [32100 + n * 7919 % 300 for n in range(40)]
Y = [31877 - n * 104729 % 250 for n in range(40)]
OPTION = re.compile(
    r"--(?:rate HZ|bits \d+|time-unit \w+|columns [a-z,]*[a-z]|range -?[\d.]+ [\d.]+)"
)


def log(template, header="", time=lambda n: 1000 * n):
    rows = (template.format(t=time(n), x=X[n], y=Y[n], n=n) for n in range(len(X)))
    return "\n".join([header] * bool(header) + [*rows, ""])


CLEAN = log("{t},{x},{y}", "time_us,x,y")
STUCK = log("{t},{x},{y}", "time_us,x,y", lambda n: 5)
LEAPING = log("{t},{x}", "ms,x", lambda n: n + 10**15 * (n > 30))
NANOSECONDS = log("{t},{x}", "t,x", lambda n: 10**18 + n)


def read(contents, given):
    parser = argparse.ArgumentParser()
    options.add_layout(parser)
    Path("in.csv").write_text(contents)
    return read_recording(Path("in.csv"), options.layout(parser.parse_args(given.split())))


def refusal(contents, given, cause):
    with pytest.raises(UserError, match=cause) as raised:
        read(contents, given)
    return str(raised.value)


def ways_to_follow(message, given):
    """Yield the options that result from each choice that a message leaves."""
    needs = []
    message = message.replace("--time-unit s or ms", "--time-unit s, or --time-unit ms")
    for need in message.split("; and "):
        choices = []
        for choice in re.split(r", or |\. If ", need.rpartition(": ")[2]):
            if (added := OPTION.findall(choice)) or "leave out" in choice:
                choices.append(" ".join([*added, *re.findall("leave out --bits", choice)]))
        needs.append(choices)
    for picked in itertools.product(*needs):
        way = " ".join([given, *picked]).replace("HZ", "1000")
        yield re.sub(r"--bits \d+|leave out --bits", "", way) if "leave out" in way else way


@pytest.mark.parametrize(
    ("contents", "given", "cause"),
    [
        (log("{x},{y}"), "", "csv: it has no time column"),
        (log("{n},{x}", "counter,value"), "", "csv: column 1 goes up by 1.*s or ms.$"),
        (log("{n},{x},{y}"), "", "goes up by 1"),
        (log("{t},{x}"), "--rate 1000", "line 1: the first column may be time or x"),
        (log("{x},2"), "--rate 1000", "line 1: 32100,2 may be one reading or two"),
        (log("{x},{y},{x}"), "--rate 1000", "line 1: cannot tell which columns"),
        (log("{x},{y},{x},{y},ok"), "", "cannot tell which columns"),
        (log("{x},{x},{y}", "raw x,smooth x,y"), "--rate 9", "line 2: several columns could be x"),
        (log("{t},{x},{y},{n}", "t,x,y"), "", "line 2: it has 4 cells.*line 1 has 3"),
        (log("{x},{t}", "adc,volts", lambda n: X[n] / 20000), "", "one reading in two units"),
        (log("{t},{x}", "", lambda n: 100 * n), "", "line 2: the time steps by 100"),
        (log("{t},{x},{y}", "time_s,x,y"), "", "line 3: steps of 1000 s are outside"),
        (log("{t},{x}", "time_s,x", lambda n: f"{n}e-320"), "", "outside 1..10000 Hz"),
        (log("{t},{x}", "t,x", lambda n: f"{n}e-320"), "", "no clear unit"),
        (log("12:{n:02}:00,{x}"), "", "steps of 60 s"),
        (log("12:00:00 -> {x},{y}"), "", "the time never advances"),
        (STUCK, "", "line 2: the time never advances"),
        (CLEAN + CLEAN, "", "line 43: the time goes back"),
        (log("t={t} x={x}") * 2, "", "line 41: the time goes back"),
        (LEAPING, "", "line 33: the time leaps"),
        (NANOSECONDS, "", "line 2: .*too many digits"),
        ("t,x\n0,9000\n1e999,9000\n", "", "line 3: the time is 1e999"),
        ("x\n512\n530\n", "--rate 9", "no reading is above .*--bits 10"),
        ("x\n2048\n2050\n", "--rate 9", "no reading is above .*--bits 12"),
        ("x\n-512\n300\n", "--rate 9", "may be signed"),
        ("x\n0\n0\n", "--rate 9", "may be signed"),
        (CLEAN, "--bits 12", "line 2: x is 32100, beyond 12 bits"),
        (log("{x}00"), "--rate 9", "beyond 16 bits"),
        ("x\n0.5\n4.9\n", "--rate 9 --bits 10", "line 2: x is 0.5, not an ADC count"),
        ("x\n0.5\n9\n", "--rate 9 --range 0 3.3", "line 3: x is 9, outside 0..3.3"),
        (CLEAN, "--range 0 65535 --bits 12", "each set the scale"),
        (CLEAN, "--columns x,y", "line 2: its 3 columns do not fit"),
        (CLEAN, "--columns time,x,x", "takes one time, one x and one y"),
        (CLEAN, "--columns x=x,x=y", "got 'x=y' too"),
        (CLEAN, "--columns time_us", "needs an axis"),
        (CLEAN, "--columns roll", "'roll'; its names are: time_us, x, y"),
        ("512\n530\n", "", "--bits 10.*--rate"),
        ("1,2,3\n" * 9, "", "--columns.*--bits 8.*--rate"),
        ("t,x\n0,0.5\n100,0.6\n200,0.5\n", "", "--range.*--time-unit"),
    ],
    ids=lambda value: value[:24],
)
def test_each_option_that_a_refusal_offers_reads_the_file(contents, given, cause):
    ways = list(ways_to_follow(refusal(contents, given, cause), given))
    assert ways
    for way in ways:
        recording = read(contents, way)
        assert len(recording) >= contents.count("\n") - 2, way
        if str(X[1]) + "," in contents.replace("\n", ",") and "--range" not in way:
            assert recording.axes["x"][: len(X)].tolist() == X, way


def up_to(line):
    return lambda contents: "".join(contents.splitlines(keepends=True)[: line - 1])


@pytest.mark.parametrize(
    ("contents", "says", "mend"),
    [
        (CLEAN + CLEAN, "line 43: .*split the file there", up_to(43)),
        (LEAPING, "line 33: .*split the file there", up_to(33)),
        (STUCK, "log a finer time", lambda _: CLEAN),
        (NANOSECONDS, "log it in s, ms or us", lambda _: log("{n},{x}", "ms,x")),
        (CLEAN + "40000,1e999,5000\n", "line 42: x is 1e999.*delete that line", up_to(42)),
        (CLEAN + log("{x},{y}")[:240], "line 42: 20 lines.*keep one layout", up_to(42)),
        (
            log("{t};{x:,}", "time_us;x"),
            "line 2: x is 32,100.*take out any thousands separators",
            lambda contents: contents.replace(",", ""),
        ),
        (
            log("0,{n:03},{x}", "time_s,x"),
            "decimal commas must become points",
            lambda contents: contents.replace("\n0,", "\n0."),
        ),
        (
            log("{t}us,{x}counts", "time_us,x"),
            "no line is a reading.*with no units",
            lambda contents: re.sub(r"(?<=\d)[a-z]+", "", contents),
        ),
        ("time_us,x,y\n", "Print only the readings", lambda _: CLEAN),
        (log("{t}", "time_us"), "log the readings too", lambda _: CLEAN),
        (
            CLEAN + "".join(f"{1000 * n},32100,31877 " for n in range(40, 640)),
            "line 42 is over 10000 characters.*on its own line",
            lambda contents: contents.replace(" ", "\n"),
        ),
        (CLEAN + "\n" * 1_000_000, "over 1 MB: split it", up_to(42)),
    ],
    ids=range(13),
)
def test_each_change_that_a_refusal_asks_for_reads_the_file(contents, says, mend, monkeypatch):
    monkeypatch.setattr(text, "LARGEST_MB", 1)
    refusal(contents, "", says)
    assert read(mend(contents), "").axes["x"][:30].tolist() == X[:30]


def test_a_range_needs_two_ends():
    refusal(CLEAN, "--range 1 1", "two different, finite ends")
    assert read(CLEAN, "--range 0 65535").axes["x"].tolist() == X


def test_a_gamepads_log_of_bytes_is_told_of_8_bits(command):
    Path("pad.csv").write_text("x,y\n" + "128,127\n" * 30 + "255,0\n" * 30)
    assert "add --bits 8," in command("replay", "pad.csv", "--rate", 100, fails=True)
    axes = read_recording(Path("pad.csv"), Format(100, 8)).axes
    assert (axes["x"][-1], axes["y"][-1]) == (65535, 0)


@pytest.mark.parametrize("step_s", [0.01, 1])
@pytest.mark.parametrize(
    "row", ["{epoch},{x}", "{x},{epoch}", "{epoch},{x},5000", "{x},5000,{epoch}"]
)
def test_a_column_of_epoch_seconds_is_never_an_axis(row, step_s):
    readings = [30000 + n * 7919 % 100 for n in range(300)]
    lines = (row.format(epoch=int(1.8e9 + n * step_s), x=x) for n, x in enumerate(readings))
    Path("log.csv").write_text("\n".join(lines))
    recording = read_recording(Path("log.csv"), Format(round(1 / step_s)))
    assert recording.axes["x"].tolist() == readings and len(recording.axes) == row.count(",")


@pytest.mark.parametrize("epoch", [1.8e9, 8.5e8])
def test_nor_is_a_clock_beside_it(epoch):
    lines = (f"{10 * n},{epoch + n / 100:.2f},{x}" for n, x in enumerate(X))
    Path("log.csv").write_text("\n".join(lines))
    axes = read_recording(Path("log.csv"), Format()).axes
    assert {name: each.tolist() for name, each in axes.items()} == {"x": X}
