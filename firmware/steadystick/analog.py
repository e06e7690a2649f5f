"""What a `Stick`, an `Axis` and a `Knob` share: reading their output, and their options."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from . import _NO_ROOM
from .control import Control
from .samplers.interrupts import is_heap_locked
from .samplers.job import A_READER, ASKS, EACH_UPDATE, NOBODY_YET
from .settings import Settings
from .stages.frame import FAULT, FOLLOWING, NOW_US, OUTPUT, STATE, UNTOLD_FAULT
from .support.memory import forget
from .support.types import Say, Smoother, Source, SwitchSource
from .support.viper import address, micropython, object, ptr32, uint

if TYPE_CHECKING:
    from .calibration.values import Calibration

_X, _Y, _BOTH = 0, 1, 2
_NOT_YET = -1


def _new_output(wanted: int) -> Callable[[Any], Any]:
    """Return the function that reads `_X`, `_Y`, or `_BOTH` from one sample."""

    @micropython.viper
    def output(control: object) -> object:
        before_read, frame_at, in_range = control._reading
        before_read()
        packed = ptr32(uint(frame_at))[OUTPUT]
        x = ((packed & 0xFFFF) ^ 0x8000) - 0x8000
        y = packed >> 16
        if int(wanted) == _BOTH:
            return in_range(frame_at, _X, x), in_range(frame_at, _Y, y)
        return in_range(frame_at, wanted, y if int(wanted) == _Y else x)

    return output


output_x, output_y, output_pair = _new_output(_X), _new_output(_Y), _new_output(_BOTH)


class AnalogControl(Control):
    """Each of its settings is also a member."""

    _fault_read_at: int  # when a read first found the fault that is yet to be printed

    _settings: Settings

    # members.py gives these. The first group of options can be set at any time.
    deadzone: float
    """The percent of travel around the centre that reads 0."""
    margin: float
    """The percent of travel at each end that reads full."""
    curve: int
    """From 0, which is linear, to 100, which is cubic, for finer control near the centre."""
    anti_deadzone: float
    """The least push, in percent, to step over a motor's stall."""
    calibration: "Calibration"
    """Where it rests and how far it goes: the one that was given or saved, or else a guess."""

    button: SwitchSource | None
    """A switch to ground, for `pressed`. It is fixed."""
    name: str | None
    """What its calibration is saved under, in place of its pins. It is fixed."""
    rate_hz: int
    """Samples a second. It is fixed."""
    oversample: int
    """The reads that are averaged for each sample. It is fixed."""
    settle_reads: int
    """The reads that are thrown away first. It is fixed."""
    steadiness: int
    """Above 100 the default filter is calmer, and below it quicker. It is fixed."""
    smoothing: Callable[[], Smoother] | None
    """What makes a filter of your own choice for each axis. It is fixed."""
    track_center: bool
    """Whether it follows the centre as that drifts. It is fixed."""
    snapback: bool
    """Whether it hides the swing after a release. It is fixed."""
    check_wires: bool
    """Whether it looks for broken wires. It is fixed."""
    failsafe: bool
    """Whether it also waits for rest, and acts on likely faults. It is fixed."""

    magnitude: float
    """The size of the push, from 0.0 to 1.0, whatever the `range`."""
    noise: int
    """The RMS noise as it was last measured, in counts, of the noisier axis."""

    def __init__(self, sources: tuple[Source, ...], settings: Settings, is_knob: bool) -> None:
        self._warnings, self._fault_read_at = [], _NOT_YET
        try:
            from .start import first_look

            rig = first_look(sources, settings, is_knob, self._warn)
            forget("_saved", "_start")  # to make room for the stages, which this import loads
            from .assembly.control import assemble, take_first_sample

            self._pipeline, self._switch, job, in_range = assemble(settings, rig, self._warn)
        except MemoryError:
            raise MemoryError(_NO_ROOM)  # noqa: B904
        self._settings, self._rig, self._frame = settings, rig, self._pipeline.axes[0]
        self._reading = (job.before_read, address(self._frame), in_range)
        super().__init__(job)
        job.expect_gaps = self._expect_gaps
        take_first_sample(self._pipeline, job, settings, rig)
        self._describe(UNTOLD_FAULT)
        job.hand_over(NOBODY_YET, EACH_UPDATE)  # so that this read does not start the timer
        self._seen = list(output_pair(self))
        job.hand_over(EACH_UPDATE, NOBODY_YET)
        forget("_assembly", "_chosen")

    def wait_for_change(self) -> Coroutine[Any, Any, None]:
        """Await this, until the output differs from what it is now."""
        from .waiting import until_changed

        return until_changed(output_pair, self)

    def changed(self) -> bool:
        """Whether the output differs from what it was at the last call."""
        x, y, seen = output_x(self), output_y(self), self._seen
        differs = x != seen[0] or y != seen[1]
        seen[0], seen[1] = x, y
        return differs

    @property
    def fault(self) -> str | None:
        """What is wrong with its wires or its source, or None."""
        self._job.before_read()
        return self._describe(FAULT)

    @property
    def armed(self) -> bool:
        """Whether the output is following the stick."""
        self._job.before_read()
        return self._frame[STATE] == FOLLOWING and not self._frame[FAULT]

    def recenter(self) -> None:
        """Take the present rest as the centre, keeping the ends. It watches for 0.2 s."""
        from .calibration.in_use import recenter

        recenter(self)

    def calibrate(self, seconds: int = 6, say: Say = print, *, marks: int = 0) -> "Calibration":
        """Run the guided routine on these sources, save the result, use it, and return it."""
        from .calibration.in_use import calibrate

        return calibrate(self, seconds, say, marks)

    def _rest(self) -> None:
        self._pipeline.rest()
        if self._switch:
            self._switch.stop()

    def _expect_gaps(self) -> None:
        from .stages.catch_up import catching_up

        self._pipeline.catch_up = catching_up(self._pipeline, self._rig.is_slow)

    def _attend(self, is_stale: bool) -> None:
        Control._attend(self, is_stale)  # super() would allocate
        frame = self._frame
        # A print can block, so the program first gets a sample in which to stop its motors.
        if frame[UNTOLD_FAULT] and self._fault_read_at == _NOT_YET:
            self._fault_read_at = frame[NOW_US]
        if self._fault_read_at != frame[NOW_US] and not is_heap_locked():
            self._describe(UNTOLD_FAULT)

    def _describe(self, word: int) -> str | None:
        """Return the text of the fault in this word. If a fault is untold, print the text too."""
        frame, fault = self._frame, self._frame[word]
        if not fault:
            return None
        from .safety.faults import describe

        text = describe(fault, self._rig.labels)
        if frame[UNTOLD_FAULT]:
            frame[UNTOLD_FAULT], self._fault_read_at = 0, _NOT_YET
            self._job.words[ASKS] &= ~A_READER
            self._warn(text)
        return text
