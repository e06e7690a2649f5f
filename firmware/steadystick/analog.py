"""What a `Stick`, an `Axis` and a `Knob` share: reading their output, and their options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .control import Control
from .samplers.interrupts import is_heap_locked
from .samplers.job import A_READER, ASKS, EACH_UPDATE, NOBODY_YET
from .settings import Settings
from .stages.frame import FAULT, FOLLOWING, NOISE, NOW_US, OUTPUT, STATE, UNTOLD_FAULT, Y
from .support.memory import forget
from .support.numbers import FULL
from .support.types import Say, Source
from .support.viper import address, micropython, object, ptr32, uint

if TYPE_CHECKING:
    from .calibration.values import Calibration

_NOT_YET = -1


def _new_output(axis: int) -> Callable[[Any], Any]:
    """Return the function that reads one axis."""

    @micropython.viper
    def output(control: object) -> object:
        before_read, frame_at, in_range = control._reading
        before_read()
        both = ptr32(uint(frame_at))[OUTPUT]
        return in_range(frame_at, axis, both >> 16 if axis else ((both & 0xFFFF) ^ 0x8000) - 0x8000)

    return output


output_x, output_y = _new_output(0), _new_output(1)


@micropython.viper
def output_pair(control: object) -> object:
    """Return both axes, from one sample."""
    before_read, frame_at, in_range = control._reading
    before_read()
    both = ptr32(uint(frame_at))[OUTPUT]
    x = ((both & 0xFFFF) ^ 0x8000) - 0x8000
    return in_range(frame_at, 0, x), in_range(frame_at, 1, both >> 16)


class AnalogControl(Control):
    """Each of its settings is also a member."""

    _fault_read_at = _NOT_YET  # when a read first found the fault that is yet to be printed

    def __init__(self, sources: tuple[Source, ...], settings: Settings, is_knob: bool) -> None:
        self.warnings = []
        try:
            from .assembly.control import Parts

            forget(Parts.__init__)
            parts = Parts(sources, settings, is_knob, self._warn)
        except MemoryError:
            raise MemoryError("a stick needs 52 kB of free memory to start")  # noqa: B904
        self._settings, self._rig, self._switch = settings, parts.rig, parts.switch
        self._pipeline, self._frame = parts.pipeline, parts.pipeline.axes[0]
        job = parts.job
        self._reading = (job.before_read, address(self._frame), parts.in_range)
        super().__init__(job)
        parts.take_first_sample(settings, self._warn)
        if job.needs_trial or not job.is_on_pins:
            self._expect_gaps()
        self._describe(UNTOLD_FAULT)
        job.hand_over(EACH_UPDATE, NOBODY_YET)  # so that these two reads do not start the timer
        self._seen = [output_x(self), output_y(self)]
        job.hand_over(NOBODY_YET, EACH_UPDATE)

    def __getattr__(self, name: str) -> Any:
        """Return an option. One that was left out gives what the control goes by in its place."""
        if name[0] == "_" or name not in self._settings.__dict__:
            raise AttributeError(f"{type(self).__name__} has no option {name}")
        value = getattr(self._settings, name)
        if name in ("rate_hz", "oversample"):
            return getattr(self._rig, name)
        if name == "range" and not value:
            return -FULL if self._settings.centered else 0, FULL
        if name == "calibration" and not value:
            from .calibration.values import Calibration

            noise = max(self._frame[NOISE], self._frame[Y + NOISE]) + 8 >> 4
            return Calibration(*self._rig.guess, noise=noise)  # type: ignore[misc]
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_" or not hasattr(self, "_settings") or not hasattr(self._settings, name):
            object.__setattr__(self, name, value)
        elif value is not self.__getattr__(name) or name != "calibration":
            from .assembly.control import change

            self._settings, in_range = change(
                self._pipeline, self._rig, self._settings, name, value
            )
            self._reading = (self._job.before_read, address(self._frame), in_range)

    def changed(self) -> bool:
        """Whether the output differs from what it was at the last call."""
        x, y, seen = output_x(self), output_y(self), self._seen
        differs = x != seen[0] or y != seen[1]
        seen[0], seen[1] = x, y
        return differs

    @property
    def noise(self) -> int:
        """The RMS noise as it was last measured, in counts, of the noisier axis."""
        self._job.before_read()
        return max(self._frame[NOISE], self._frame[Y + NOISE]) + 8 >> 4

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
