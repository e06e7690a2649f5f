"""`steadystick tune`: say what a recording shows, and what to paste."""

import math
from pathlib import Path

from steadystick import Calibration
from steadystick._checks import LARGEST_NOISE
from steadystick.startup import FARTHEST_REST

from .console import UserError, markdown_table
from .diagnosis import Diagnosis, diagnose
from .recordings import Format, read_recording

_FEWEST_SAMPLES = 20
_LOUD_NOISE = 150
_LEAST_TRAVEL = 8000  # a side that moved less was probably not pushed to its end


def _findings(found: Diagnosis) -> dict[str, str]:
    rest = "never still"
    if found.center is not None:
        rest = f"{found.center} ({(found.center - 32768) / 327.68:+.1f}% off centre)"
    return {
        "noise": f"{found.noise:.0f} counts RMS",
        "spikes": f"{found.spikes}, up to {found.longest_spike} long" if found.spikes else "none",
        "hum": "{} Hz, {:.0f} counts RMS".format(*found.hum) if found.hum else "none",
        "clipping": f"{found.clipped:.1%} of samples at a rail" if found.clipped else "none",
        "rest": rest,
        "travel": f"{found.low}..{found.high}",
    }


def _travel(found: Diagnosis) -> tuple[int, int, int] | None:
    if (
        found.center is None
        or min(found.center - found.low, found.high - found.center) < _LEAST_TRAVEL
    ):
        return None
    return found.low + round(2 * found.noise), found.center, found.high - round(2 * found.noise)


def _deadzone(axes: list[Diagnosis], calibrated: bool) -> int:
    shares = []
    for found in axes:
        low, center, high = (calibrated and _travel(found)) or (0, 32768, 65535)
        shares.append((found.scatter + 2 * found.noise) / min(center - low, high - center))
    return min(max(math.ceil(100 * math.hypot(*shares)) + 2, 3), 30)


def suggest(axes: list[Diagnosis], pins: tuple[int, ...], rate_hz: int) -> tuple[str, list[str]]:
    """Return the program's lines to paste, and the advice that goes with them."""
    kind = "Stick" if len(axes) == 2 else "Axis"
    imports, advice = [kind], []
    noise = max(found.noise for found in axes)
    travels = [travel for found in axes if (travel := _travel(found))]
    calibrated = len(travels) == len(axes)
    arguments = [*map(str, pins[: len(axes)]), f"deadzone={_deadzone(axes, calibrated)}"]
    if rate_hz != 1000:
        arguments.append(f"rate_hz={rate_hz}")
    if noise > _LOUD_NOISE:
        arguments.append("oversample=8")
    if calibrated:
        imports.append("Calibration")
        calibration = Calibration(travels[0], travels[1] if len(axes) == 2 else None)
        arguments.append(f"calibration={calibration!r}")
        advice.append("The calibration takes it that you pushed to every end.")
    else:
        advice.append("For a calibration too, record a rest and then a roll out to every end.")
        if any(abs((found.center or 32768) - 32768) > FARTHEST_REST for found in axes):
            advice.append(
                "A rest this far out is not taken as the centre at start: "
                "calibrate, or for a knob use Axis(..., centered=False)."
            )
    longest = max(found.longest_spike for found in axes)
    if longest > 1:
        imports += ["AdaptiveSpring", "Chain", "Median"]
        told = min(round(noise), LARGEST_NOISE)
        links = f"Median({2 * longest + 1}), AdaptiveSpring({told}, {rate_hz})"
        arguments.append(f"smoothing=lambda: Chain({links})")
        advice.append(f"The Median is for the longer spikes. It adds {longest} samples of lag.")
    elif longest:
        advice.append("The default filter ignores single spikes such as these.")
    if any(found.hum for found in axes):
        advice.append("Hum is smoothed like other noise. Shorter wires and AGND give less of it.")
    if any(found.center and found.center > 46000 and found.high > 65000 for found in axes):
        advice.append("A rest this high, with clipping, looks like 5 V: wire the stick to 3V3.")
    program = f"from steadystick import {', '.join(sorted(imports))}\n"
    return f"{program}{kind.lower()} = {kind}({', '.join(arguments)})", advice


def tune(path: Path, given: Format, pins: tuple[int, ...]) -> None:
    recording = read_recording(path, given)
    if len(recording.seconds) < _FEWEST_SAMPLES:
        raise UserError(f"{path} has under {_FEWEST_SAMPLES} samples: record a few seconds")
    if min(readings.min() for readings in recording.axes.values()) < 0:
        raise UserError(f"{path} has negative values, so it is not raw: use `steadystick record`")
    if len(pins) < len(recording.axes):
        raise UserError(f"{path} has two axes, so --pins needs two pins")
    print(recording.describe())
    axes = [diagnose(readings, recording.rate_hz) for readings in recording.even_axes().values()]
    findings = [_findings(found) for found in axes]
    rows = [(name, *(each[name] for each in findings)) for name in findings[0]]
    program, advice = suggest(axes, pins, recording.rate_hz)
    print(markdown_table(("", *recording.axes), rows), *advice, "", program, sep="\n")
