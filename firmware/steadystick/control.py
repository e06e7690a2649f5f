"""A control's life: its options and stages, and starting, stopping and failing."""

import sys

from ._viper import const, micropython, object, ptr32, shortcut, uint
from .inputs import hardware

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calibration.values import Calibration
    from .inputs.channel import Channel
    from .stages.pipeline import Pipeline
    from .timer import Sample

# The frame's words, as stages/core.py has them.
_OUTPUT = const(38)
_IS_RANGED = const(39)
_NEEDS_CONTROL = const(43)

# The modules that only making a control needs: first for its sources, and then for its stages.
_SOURCE_MODULES = const(
    "calibration.startup calibration.storage calibration.rest calibration.wiring "
    "inputs.channel inputs.pins"
)
_STAGE_MODULES = const("assembly options stages.plan faults")


# Who samples.
_NOBODY_YET = const(0)
_EACH_READ = const(1)  # since no timer could be started
_AUTO_TIMER = const(2)  # which a read started
_THE_PROGRAM = const(3)  # by start(), update() and stop()

_FRESH_MS = const(20)  # the first read covers at least this, so that even a debounce is done


class Control:
    """Anything that is sampled. There is one way to stop, whether by `stop()` or by an error."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._error: BaseException | None = None
        self._sampler = _NOBODY_YET

    def _sample_with(self, sample: "Sample", rate_hz: "int | None", is_on_pins: bool) -> None:
        from .timer import Job  # last, so that it takes the room that starting has given back

        self._job = Job(rate_hz, sample, self._take_over, self._rest, self._fail, self._warn)
        # Any other source may be on a bus, which a hard timer could take in the middle of its use.
        self._job.hard = is_on_pins  # until it starts, whether it may be
        shortcut(self, Control, self._job.update)

    def update(self) -> None:
        """Take a sample, and catch up with the time since the last.

        It ends the sampling that a read began. It allocates nothing, so an interrupt may call it.
        """
        self._job.update()

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background until `stop()`. With `hard=False`, from a soft timer."""
        self._raise_error()
        self._sampler = _THE_PROGRAM
        is_own = type(self).update is not Control.update  # a subclass's is to be called too
        try:
            self._job.start(hard, (lambda _periods, _passes: self.update()) if is_own else None)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop sampling, and leave the output at rest. A `Knob` keeps its value.

        If an error has stopped it already, and has not been raised yet, this raises it.
        """
        self._sampler = _THE_PROGRAM
        self._job.stop()
        self._rest()
        self._raise_error()

    @property
    def running(self) -> bool:
        """Whether it is sampled in the background."""
        return self._job.is_running()

    @property
    def late(self) -> int:
        """Samples since `start()` that were taken more than half a period late."""
        return self._job.late()

    @property
    def missed(self) -> int:
        """Samples since `start()` that were never taken."""
        return self._job.missed()

    @micropython.native  # an interrupt calls this, where bytecode would take a pending Ctrl-C
    def _fail(self, error: BaseException) -> None:
        self._error = error
        self._rest()

    def _rest(self) -> None:
        """Put the output at rest until the next sample. An interrupt may call this."""
        raise NotImplementedError

    def _raise_error(self) -> None:
        """Raise the error that ended background sampling, once."""
        error = self._error
        if error:
            self._error, self._sampler = None, _THE_PROGRAM
            self._job.stop()
            raise error

    def _take_over(self) -> None:
        """Let the program's own calls of `update()` sample it, unless it has called `start()`."""
        self._raise_error()
        if self._sampler == _AUTO_TIMER:
            try:
                self._job.stop()
            except MemoryError:  # in an interrupt, the timer cannot be replanned, but passes it by
                pass
        self._sampler = _THE_PROGRAM
        self._job.pace(not self.running)

    @micropython.native
    def _before_read(self) -> None:
        if self._error or self._sampler <= _EACH_READ:
            self._raise_error()
            self._sample_for_a_read()

    def _sample_for_a_read(self) -> None:
        has_a_clock = hardware.clock() is not int
        self._job.sample_now(0 if self._sampler == _EACH_READ and has_a_clock else _FRESH_MS)
        if self._sampler == _NOBODY_YET:
            try:
                self._job.start(self._job.hard, None)
                self._sampler = _AUTO_TIMER
            except (RuntimeError, ValueError, MemoryError):  # no timer, or too slow a source
                self._sampler = _EACH_READ

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print("steadystick:", message)


# One word has both outputs, as signed halves. Reading it in viper takes a third of the time.
@micropython.viper
def output_x(control: object) -> int:
    frame_at = control._frame_at
    frame = ptr32(uint(frame_at))
    if frame[_NEEDS_CONTROL]:
        control._before_output()
    x = ((frame[_OUTPUT] >> 16 & 0xFFFF) ^ 0x8000) - 0x8000
    return int(control._pipeline.in_range(frame_at, 0, x)) if frame[_IS_RANGED] else x


@micropython.viper
def output_y(control: object) -> int:
    frame_at = control._frame_at
    frame = ptr32(uint(frame_at))
    if frame[_NEEDS_CONTROL]:
        control._before_output()
    y = ((frame[_OUTPUT] & 0xFFFF) ^ 0x8000) - 0x8000
    return int(control._pipeline.in_range(frame_at, 1, y)) if frame[_IS_RANGED] else y


@micropython.viper
def output_pair(control: object) -> object:
    frame_at = control._frame_at
    frame = ptr32(uint(frame_at))
    if frame[_NEEDS_CONTROL]:
        control._before_output()
    output = frame[_OUTPUT]
    x = ((output >> 16 & 0xFFFF) ^ 0x8000) - 0x8000
    y = ((output & 0xFFFF) ^ 0x8000) - 0x8000
    if frame[_IS_RANGED]:
        in_range = control._pipeline.in_range
        return in_range(frame_at, 0, x), in_range(frame_at, 1, y)
    return x, y


def _forget(paths: str) -> None:
    """Free some modules until they are next imported. Source stays, being slow to compile."""
    for path in paths.split():
        name = "steadystick." + path
        if getattr(sys.modules.get(name), "__file__", "").endswith(".mpy"):
            del sys.modules[name]
            package, module = name.rsplit(".", 1)
            delattr(sys.modules[package], module)


class _Option:
    """The attribute through which a control's option is read and set."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, control: "Any", _kind: "type | None" = None) -> object:
        if control is None:
            return self
        if self._name not in control._given:
            raise AttributeError(f"{type(control).__name__} has no option {self._name}")
        return control._given[self._name]

    def __set__(self, control: "Any", value: object) -> None:
        from .options import changed

        self.__get__(control)
        control._use(changed(control._given, self._name, value))


class AnalogControl(Control):
    """What a `Stick`, an `Axis` and a `Knob` share. Each option in `options.TABLE` is a member."""

    _is_knob = False  # which has no rest, so it keeps its value when a stick would read 0

    if TYPE_CHECKING:
        calibration: Calibration

        def __getattr__(self, option: str) -> Any: ...
        def __setattr__(self, option: str, value: Any) -> None: ...

    def __init__(self, sources: "tuple[Any, ...]", **given: "Any") -> None:
        super().__init__()
        self._sources, self._given = sources, given
        self._fault_read_at = -1  # when a read first found the fault that is yet to be printed
        self._pipeline = pipeline = self._assemble()
        self._frame_at, self._switch = pipeline.frame_at, pipeline.switch
        self._tell_of_fault()
        _forget(_STAGE_MODULES)
        hardware.tidy_heap()
        self._sample_with(pipeline.sample, given["rate_hz"], pipeline.is_on_pins)
        given["rate_hz"] = self._job.rate_hz

    def _assemble(self) -> "Pipeline":
        from .assembly import begin, open_sources

        pipeline = open_sources(self._sources, self._given, self._warn, self._is_knob)
        _forget(_SOURCE_MODULES)  # before the stages are loaded, so that both never need room
        begin(pipeline, self._given, self._warn)
        return pipeline

    def _open_channels(self) -> "list[Channel]":
        from .inputs.channel import open_channels

        return open_channels(self._sources, self._given["oversample"], self._given["settle_reads"])

    def _use(self, given: "dict[str, Any]") -> None:
        from .assembly import use_options

        use_options(self._pipeline, given)
        self._given = given

    @micropython.native
    def _rest(self) -> None:
        self._pipeline.stop()

    @micropython.native
    def _before_read(self) -> None:
        Control._before_read(self)
        if self._pipeline.untold_fault():
            # A print can block, so the program first gets a sample in which to stop its motors.
            if self._fault_read_at < 0:
                self._fault_read_at = self._pipeline.now()
            if self._fault_read_at != self._pipeline.now():
                self._tell_of_fault()
            self._pipeline.ask_control(True)

    def _describe(self, fault: int) -> str:
        labels = self._pipeline.labels[:]  # in an interrupt this fails, before a file is opened
        from .faults import describe

        return describe(fault, labels)

    def _tell_of_fault(self) -> None:
        """Print a new fault. A read does this, since printing could block a sample."""
        fault = self._pipeline.untold_fault()
        try:
            if fault:
                self._warn(self._describe(fault))
                self._pipeline.told(fault)
                self._fault_read_at = -1
        except MemoryError:  # this read is in an interrupt, so a later one will do it
            pass

    def _before_output(self) -> None:
        self._pipeline.ask_control(False)
        try:
            self._before_read()
        finally:
            if self._sampler <= _EACH_READ:
                self._pipeline.ask_control(True)

    def changed(self) -> bool:
        """Whether the output differs from what it was at the last call."""
        self._before_read()
        return self._pipeline.changed()

    @property
    def noise(self) -> int:
        """The RMS noise now, in counts, of the noisier axis."""
        self._before_read()
        return self._pipeline.noise()

    @property
    def fault(self) -> "str | None":
        """What is wrong with its wires or its source, or None."""
        self._before_read()
        self._tell_of_fault()
        fault = self._pipeline.fault()
        return self._describe(fault) if fault else None

    @property
    def armed(self) -> bool:
        """False while a fault, or the wait for rest, holds the output at rest."""
        self._before_read()
        return self._pipeline.is_armed()

    @property
    def pressed(self) -> bool:
        """Whether the button is down."""
        self._before_read()
        return self._switch.is_pressed() if self._switch else False

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._before_read()
        return self._switch.presses() if self._switch else 0

    def recenter(self) -> None:
        """Take the present rest as the centre, keeping the ends. It watches for 0.2 s."""
        from .calibration.recenter import recentered

        if not self._given.get("centered", True):
            raise ValueError("recenter() needs a centre, and this has centered=False")
        self._raise_error()
        # While the timer has the sources, a second reader could garble a bus.
        latest = self._pipeline.readings if self.running else None
        calibration = recentered(self.calibration, self._open_channels(), latest)
        self._raise_error()  # or else that was a frozen reading
        self.calibration = calibration

    def calibrate(
        self, seconds: int = 6, say: "Callable[[str], None]" = print, *, marks: int = 0
    ) -> "Calibration":
        """Run the guided routine on these sources, save the result, use it, and return it."""
        from .calibration.routine import guide

        name, centered = self._given["name"], self._given.get("centered", True)
        was_running, sampler = self.running, self._sampler
        self.stop()
        try:
            channels, asks = self._open_channels(), self._given["check_wires"]
            self.calibration = guide(channels, name, seconds, centered, say, marks, asks)
        finally:
            if sampler != _THE_PROGRAM:  # the next read starts it again
                self._sampler = _NOBODY_YET
                self._pipeline.ask_control(True)
            elif was_running:
                self.start(hard=self._job.hard)
        return self.calibration


def _add_options() -> None:
    from .options import TABLE  # here, so that nothing keeps it loaded

    for name in TABLE:
        setattr(AnalogControl, name, _Option(name))


_add_options()
