"""Making an analog control: from its options and sources to a pipeline that has its first sample.

It is loaded only while that happens, and when an option is set.
"""

from ._viper import const
from .inputs import hardware
from .options import checked
from .stages.core import new_frame
from .stages.pipeline import Pipeline

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .inputs.channel import Channel
    from .inputs.wire import Wire
    from .options import Options

    Warn = Callable[[str], None]

_READING = const(1)
_KNOB_NOISE = const(400)  # a knob is often left at an end, where noise cannot be measured


def _survey_wires(
    channels: "list[Channel]", centered: bool, warn: "Warn"
) -> "tuple[list[Wire], int]":
    """Return the wires that can be asked, and the first fault that they have, or 0."""
    hardware.tidy_heap()
    from .calibration import wiring

    wires, faults = wiring.survey(channels, centered)
    for message in wiring.messages(channels, faults):
        warn(message)
    return wires, faults[0] if faults else 0


def open_sources(
    sources: "tuple[Any, ...]", given: "Options", warn: "Warn", is_knob: bool
) -> Pipeline:
    """Return a pipeline that has no stages yet, and put a calibration in `given`."""
    settings = checked(given, len(sources))  # a mistake is refused at once
    switch = None
    if settings["button"] is not None:
        from .inputs.switch import Switch

        switch = Switch(settings["button"], settings["rate_hz"])
    hardware.tidy_heap()
    from .inputs.channel import open_channels, reader, uses_registers

    channels = open_channels(sources, settings["oversample"], settings["settle_reads"])
    centered = settings["centered"]
    wires, fault = _survey_wires(channels, centered, warn) if settings["check_wires"] else ([], 0)
    hardware.tidy_heap()
    from .calibration import startup

    given["calibration"], readings = startup.settle(
        channels,
        settings["calibration"],
        centered,
        warn,
        settings["name"],
        _KNOB_NOISE if is_knob else None,
        settings["track_center"] and not settings["failsafe"],
        fault != 0,
    )
    axes = new_frame(len(channels), settings["rate_hz"], settings["adaptive"])
    for axis, reading in zip(axes, readings):
        axis[_READING] = reading
    read = reader(channels)
    if settings["failsafe"] and not uses_registers(channels):
        from .stages.watch import guarded

        read = guarded(read, axes[0])
    labels = [channel.label(axis) for axis, channel in enumerate(channels)]
    is_on_pins = all(each.adc_pin for each in channels) and (not switch or switch.is_pin)
    pipeline = Pipeline(axes, read, switch, labels, is_on_pins)
    pipeline.settings = {"wires": wires, "wire_fault": fault, "is_knob": is_knob}
    return pipeline


def use_options(pipeline: Pipeline, given: "Options") -> None:
    """Check the options as a whole, and build the stages that they change."""
    from .stages.plan import build

    settings = checked(given, len(pipeline.labels))
    for name in ("wires", "wire_fault", "is_knob"):  # which only starting finds
        settings[name] = pipeline.settings[name]
    # Even at full scale, a knob needs the backlash.
    settings["is_ranged"] = settings["is_knob"] or not settings["is_full_scale"]
    build(pipeline, settings)
    given["range"] = settings["range"]


def begin(pipeline: Pipeline, given: "Options", warn: "Warn") -> None:
    """Build the stages, give the output its first value, and say what is amiss."""
    use_options(pipeline, given)
    pipeline.sample(1, 1)
    pipeline.changed()
    pipeline.ask_control(True)
    for stage in pipeline.stages:
        for warning in stage.warnings:
            warn(warning)
    if not (pipeline.is_armed() or pipeline.is_at_rest() or pipeline.fault()):
        warn("it is not at rest, so it reads 0 until it has been")
