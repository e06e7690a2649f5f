"""What a `Stick`, an `Axis` and a `Knob` share: from options to steps, and reading the result."""

from collections.abc import Callable
from typing import Any

from . import NEEDS_MEMORY
from .assembly.options import LACKED, LIVE, TABLE, with_options
from .control import Control, is_pressed, make_way
from .inputs.channel import Channel, are_on_pins, are_pullable, labels_of, open_channels, reader
from .inputs.hardware import tidy_heap
from .messages import IS_FIXED, IS_NONE
from .samplers.interrupts import is_heap_locked
from .samplers.job import A_READER, ASKS, EACH_UPDATE, NOBODY_YET, PROGRAM, SAMPLED_AT, Job
from .stages.frame import (
    FAULT,
    FOLLOWING,
    NOISE,
    NOW_US,
    OUTPUT,
    SHAPED,
    STATE,
    UNTOLD_FAULT,
    Y,
)
from .stages.outline import outline
from .stages.pipeline import Pipeline
from .start import first_look, fit_to_sources
from .support.numbers import FULL, message
from .support.types import Options, Say, Travel
from .support.viper import address, micropython, object, ptr32, uint

_NAP_US = 4000
_LONG_NAP_US = 20_000  # for a knob or a fader, which is never flicked


@micropython.viper
def _at_full_scale(_frame_at: object, _axis: object, value: object) -> object:
    return value


def _new_output(axis: int) -> Callable[[Any], Any]:
    """Return the function that reads one axis."""

    @micropython.viper
    def output(control: object) -> object:
        control._job.before_read()
        frame_at = control._frame_at
        both = ptr32(uint(frame_at))[OUTPUT]
        value = both >> 16 if axis else ((both & 0xFFFF) ^ 0x8000) - 0x8000
        return control._in_range(frame_at, axis, value)

    return output


output_x, output_y = _new_output(0), _new_output(1)


@micropython.viper
def output_pair(control: object) -> object:
    """Return both axes, from one sample."""
    control._job.before_read()
    frame_at = control._frame_at
    both = ptr32(uint(frame_at))[OUTPUT]
    x = ((both & 0xFFFF) ^ 0x8000) - 0x8000
    y = both >> 16
    in_range = control._in_range
    return in_range(frame_at, 0, x), in_range(frame_at, 1, y)


def _load(path: str) -> Any:
    return __import__(path, globals(), None, ("build",), 1)


class AnalogControl(Control):
    """Each option in `options.TABLE` is a member."""

    _is_knob = False  # which has no rest, so it keeps its value when a stick would read 0
    _travels: list[Travel]
    _switch: Any = None
    _shapes: Any = None  # the optional steps that are on, which shapes/choice.py keeps

    def __init__(self, sources: tuple[Any, ...], given: Options) -> None:
        rate_hz = given.pop("rate_hz", None)  # None is the same as leaving it out
        if rate_hz is not None:
            given["rate_hz"] = rate_hz
        settings = {"is_knob": self._is_knob}
        for name in TABLE:
            settings[name] = TABLE[name][0]
        for name in given:
            if name not in TABLE or TABLE[name][1] & LACKED << len(sources):
                raise TypeError(f"{type(self).__name__} has no option {name}")
        self._settings = settings = with_options(settings, given, len(sources))
        self.warnings = []
        self._is_rate_given = "rate_hz" in given
        self._needs_trial = self._is_rate_given or bool(settings["smoothing"])
        try:
            channels = open_channels(sources, settings["oversample"], settings["settle_reads"])
            keys: list[object] = [each.key or each.source for each in channels]
            make_way(keys)
            self._is_slow = fit_to_sources(channels, settings, given)
            self._sources, self._labels = sources, labels_of(channels)
            self._open(channels, settings)
        except MemoryError:
            raise MemoryError(NEEDS_MEMORY)  # noqa: B904  # MicroPython cannot chain errors
        self._job.keys = keys
        self._job.words[SAMPLED_AT] = self._job.ticks_us()

    def _nap_us(self, settings: Options) -> int:
        if self._needs_trial:
            return 0
        is_quick = settings["centered"] or settings["failsafe"] or self._switch
        return _NAP_US if is_quick else _LONG_NAP_US

    def _open(self, channels: list[Channel], settings: Options) -> None:
        self._is_on_pins = are_on_pins(channels)
        if settings["button"] is not None:
            self._switch = _load("inputs.switch").Switch(settings["button"], settings["rate_hz"])
            self._is_on_pins = self._is_on_pins and self._switch.is_pin
        read, poll = reader(channels), self._switch and self._switch.sample
        self._pipeline = pipeline = Pipeline(settings, len(channels), read, poll)
        self._axes = axes = pipeline.axes
        self._frame = frame = axes[0]
        job = Job(settings["rate_hz"], self._nap_us(settings), pipeline.sample, pipeline.look)
        super().__init__(job)
        self._frame_at = address(frame)
        self._fault_read_at = -1  # when a read first found the fault that is yet to be printed

        if settings["smoothing"]:
            _load("stages.own_filters").build(pipeline, settings, self._warn)
        if settings["check_wires"] and are_pullable(channels):
            from .safety.wires import WireCheck

            pipeline.wires = WireCheck(channels)
            pipeline.check_wires()
        if settings["failsafe"]:
            self._add_failsafe(channels)
        self._guess, places, noise = first_look(channels, axes, read, settings, self._warn)
        tidy_heap()
        self._use(settings, "calibration", places, noise)
        job.sample(1, PROGRAM)
        for judge in pipeline.extra_judges:
            judge.look()
        self._describe(UNTOLD_FAULT)
        if settings["failsafe"] and frame[SHAPED] and not frame[FAULT]:
            from .safety.failsafe import why_it_waits

            self._warn(why_it_waits(settings, self._travels, axes))
        job.hand_over(EACH_UPDATE, NOBODY_YET)  # so that these two reads do not start the timer
        self._seen = [output_x(self), output_y(self)]
        job.hand_over(NOBODY_YET, EACH_UPDATE)
        if self._needs_trial or not self._is_on_pins:
            self._expect_gaps()

    def _add_failsafe(self, channels: list[Channel]) -> None:
        from .safety.failsafe import Failsafe

        pipeline = self._pipeline
        pipeline.failsafe = failsafe = Failsafe(len(channels))
        if not are_on_pins(channels):
            pipeline.reader = failsafe.guarded(pipeline.reader)
        if pipeline.wires:
            from .safety.softness import SoftnessJudge

            may_accuse = not pipeline.wires.can_find_a_cut
            for channel, axis, state in zip(channels, pipeline.axes, failsafe.states):
                pipeline.extra_judges.append(SoftnessJudge(channel, axis, state, may_accuse))

    def _find_travels(self, settings: Options) -> list[Travel]:
        """Return each axis's (low, rest, high), and put what else its steps need in `settings`."""
        calibration = settings["calibration"]
        settings["flips_x"], settings["marks"] = settings["invert_x"], None
        settings["gate"] = calibration and calibration.gate
        return calibration.travels() if calibration else self._guess

    def _use(
        self, settings: Options, changed: str, places: Any = None, noise: float | None = None
    ) -> None:
        """Make the steps that the `changed` option needs, and put them into use."""
        pipeline, centered = self._pipeline, settings["centered"]
        travels = self._find_travels(settings)
        if changed == "calibration" or travels != self._travels:
            changed = "calibration"
            if not (places and centered):
                places = [travel[1] for travel in travels]
            known = settings["calibration"] and settings["calibration"].noise
            if known not in (None, settings.get("noise")):  # or else the estimate goes on
                noise = settings["noise"] = known
            pipeline.set_travels(settings, travels, places, noise)
            if settings["failsafe"]:
                pipeline.failsafe.set_travels(travels)
                pipeline.rest()

        shaping = pipeline.scaling
        if settings["marks"] or settings["gate"] or settings["rotate"] or settings["axis_snap"]:
            shaping = shaping + _load("shapes.choice").build(self, settings, travels, changed)
        full_scale = (-FULL if centered else 0, FULL)
        settings["range"] = settings["range"] or full_scale
        is_ranged = self._is_knob or settings["range"] != full_scale  # a knob needs the backlash
        in_range = is_ranged and _load("shapes.ranges").build(settings, travels)
        self._in_range = in_range or _at_full_scale
        pipeline.plan(shaping + [outline(settings)])
        self._settings, self._travels = settings, travels

    def __getattr__(self, name: str) -> Any:
        if name not in TABLE or TABLE[name][1] & LACKED << len(self._axes):
            raise AttributeError(f"{type(self).__name__} has no option {name}")
        if name == "calibration" and not self._settings[name]:
            return _load("calibration.in_use").guessed(self)
        return self._settings[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in TABLE:
            object.__setattr__(self, name, value)
            return
        before = self.__getattr__(name)
        if not TABLE[name][1] & LIVE:
            raise AttributeError(message(IS_FIXED, name))
        if value is None:
            raise ValueError(message(IS_NONE, name))
        if name != "calibration" or value is not before:
            self._use(with_options(self._settings, {name: value}, len(self._axes)), name)

    def _rest(self) -> None:
        self._pipeline.rest()
        if self._switch:
            self._switch.stop()

    def _expect_calls(self) -> None:
        self._expect_gaps()
        super()._expect_calls()

    def _expect_gaps(self) -> None:
        from .stages.catch_up import build

        build(self._pipeline, self._settings, self._is_slow)

    def _attend(self, is_stale: bool) -> None:
        Control._attend(self, is_stale)  # super() would allocate
        frame = self._frame
        # A print can block, so the program first gets a sample in which to stop its motors.
        if frame[UNTOLD_FAULT] and self._fault_read_at < 0:
            self._fault_read_at = frame[NOW_US]
        if self._fault_read_at != frame[NOW_US] and not is_heap_locked():
            self._describe(UNTOLD_FAULT)

    def _describe(self, word: int) -> str | None:
        """Return the text of the fault in this word. If a fault is untold, print the text too."""
        frame, fault = self._frame, self._frame[word]
        if not fault:
            return None
        from .safety.faults import describe

        text = describe(fault, self._labels)
        if frame[UNTOLD_FAULT]:
            frame[UNTOLD_FAULT], self._fault_read_at = 0, -1
            self._job.words[ASKS] &= ~A_READER
            self._warn(text)
        return text

    def changed(self) -> bool:
        """Whether the output differs from what it was at the last call."""
        x, y, seen = output_x(self), output_y(self), self._seen
        differs = x != seen[0] or y != seen[1]
        seen[0], seen[1] = x, y
        return differs

    @property
    def noise(self) -> int:
        """The RMS noise now, in counts, of the noisier axis."""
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

    pressed = property(is_pressed)

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._job.before_read()
        return self._switch.presses() if self._switch else 0

    def recenter(self) -> None:
        """Take the present rest as the centre, keeping the ends. It watches for 0.2 s."""
        _load("calibration.in_use").recenter(self)

    def calibrate(self, seconds: int = 6, say: Say = print, *, marks: int = 0) -> Any:
        """Run the guided routine on these sources, save the result, use it, and return it."""
        return _load("calibration.in_use").calibrate(self, seconds, say, marks)
