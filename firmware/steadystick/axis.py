"""`Axis`."""

from typing import Any

from .analog import AnalogControl, output_x
from .stages.frame import RAW
from .support.types import Options, Travel


class Axis(AnalogControl):
    """One channel, with a `Stick`'s options. Its `value` is -32767..32767.

    For a slider, trigger or throttle, `centered=False` gives 0..32767 from end to end.
    """

    value = property(output_x)

    def __init__(self, source: Any, **options: Any) -> None:
        for needs_a_spring in ("snapback", "track_center"):
            options.setdefault(needs_a_spring, False)
        if options["snapback"] and not options.get("centered", True):
            raise ValueError("snapback needs a centre to swing past, got centered=False")
        super().__init__((source,), options)

    def _find_travels(self, settings: Options) -> list[Travel]:
        travels, calibration = super()._find_travels(settings), settings["calibration"]
        settings["flips_x"], settings["gate"] = settings["invert"], None
        if settings["centered"]:
            return travels[:1]
        if calibration:
            settings["marks"] = calibration.marks
            settings["flips_x"] = settings["invert"] or calibration.rests_high
        low, _, high = travels[0]
        return [(low, high if settings["flips_x"] else low, high)]  # it rests at its zero end

    @property
    def raw(self) -> int:
        """The latest reading, in counts."""
        self._job.before_read()
        return self._frame[RAW]
