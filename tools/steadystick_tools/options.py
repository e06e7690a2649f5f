"""The arguments that several commands share."""

import argparse
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from .console import UserError

if TYPE_CHECKING:
    from .recordings import Format

_ADC_PINS = (*range(26, 30), *range(40, 48))

# A GPIO, or a multiplexer's channel as (its GPIO, the channel, its select pins).
Source = int | tuple[int, int, tuple[int, ...]]


def between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        name = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"must be {name} in {low}..{high}, got {text!r}")

    return convert


duration = between(float, 0.01, 86400)


def add_port(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", help="a serial port or socket:// address; auto finds the one Pico"
    )


def _pins(text: str) -> tuple[int | tuple[int, int], ...]:
    pins: list[int | tuple[int, int]] = []
    try:
        for part in text.split(","):
            pin, colon, channel = part.partition(":")
            if int(pin) not in _ADC_PINS:
                raise ValueError(pin)
            pins.append((int(pin), int(channel)) if colon else int(pin))
    except ValueError:
        pins = []
    if len(pins) not in (1, 2) or len(set(pins)) != len(pins):
        raise argparse.ArgumentTypeError(
            "must be one or two of 26..29 (40..47 on an RP2350B), as in 26,27, "
            f"or a multiplexer's channels, as in 26:0,26:1, got {text!r}"
        )
    return tuple(pins)


def _select(text: str) -> tuple[int, ...]:
    pins = tuple(int(between(int, 0, 47)(part)) for part in text.split(","))
    if len(pins) > 4 or len(set(pins)) != len(pins):
        raise argparse.ArgumentTypeError(f"must be 1..4 different GPIOs, got {text!r}")
    return pins


def add_pins(parser: argparse.ArgumentParser, what: str = "x and y") -> None:
    add = parser.add_argument
    add("--pins", type=_pins, default=(26, 27), help=f"{what} (default: 26,27); 26:3 is a channel")
    add("--select", type=_select, default=(), metavar="2,3,4", help="a multiplexer's select pins")


def sources(args: argparse.Namespace) -> tuple[Source, ...]:
    muxed = [each for each in args.pins if isinstance(each, tuple)]
    if bool(muxed) != bool(args.select):
        raise UserError("a multiplexer needs both, as in --pins 26:0,26:1 --select 2,3,4")
    for pin, channel in muxed:
        if not 0 <= channel < 1 << len(args.select) or pin in args.select:
            raise UserError(
                f"--select {','.join(map(str, args.select))} cannot reach {pin}:{channel}"
            )
    return tuple((*each, args.select) if each in muxed else each for each in args.pins)


def add_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--name", help="the control's `name`, if its calibration is saved under one"
    )
    parser.add_argument("--no-center", action="store_true", help="for a knob, trigger or throttle")


def add_layout(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what the file cannot say for itself").add_argument
    add("--rate", type=between(int, 1, 10000), metavar="HZ", help="samples a second")
    add("--bits", type=int, choices=(8, 10, 12, 16), help="the size of the readings")
    add(
        "--range",
        type=between(float, -math.inf, math.inf),
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="for volts, and signed or normalised values: what the ADC's two ends are logged as",
    )
    add("--time-unit", choices=("s", "ms", "us"))
    add("--columns", help="time, x, y or skip for each, as in time,x,y; or names, as in roll,pitch")


def layout(args: argparse.Namespace) -> "Format":
    from .recordings import Format

    return Format(args.rate, args.bits, args.time_unit, args.columns, args.range)
