"""One sample, from end to end: which stages there are, in what order, and running them."""

from .._viper import address, const, micropython, object, ptr32, uint
from .core import new_frame

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._viper import Step
    from ..inputs.channel import Channel
    from ..inputs.switch import Switch
    from .core import Stage

    Call = Callable[[uint, object], None]
    Link = tuple[Call, object, "Link | None"]
    Shaping = tuple[Call, object, Call, object, Link | None]
    Plan = tuple[uint, Call, object, Link | None, Call, object, Shaping, Step]

# Each stage's place in a sample, the setting that turns it on, and its module and class.
_STAGES = (
    ("guard", "failsafe", "watch", "Watch"),
    ("guard", "track_center", "track_center", "TrackCenter"),
    ("smooth", "adaptive", "core", "Smooth"),
    ("smooth", "smoothing", "own_filters", "OwnFilters"),
    ("shape", None, "core", "HoldAndScale"),
    ("shape", "gate", "gate", "Gate"),
    ("shape", "snapback", "snapback", "Snapback"),
    ("shape", "axis_snap", "axis_snap", "AxisSnap"),
    ("shape", None, "core", "Outline"),
    ("shape", "is_knob", "steps", "Steps"),
    ("noise", None, "noise", "Noise"),
)

LONGEST_BRIDGE = const(8)  # bounds the time spent catching up

# The frame's words, as core.py has them.
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)
_ANCHOR = const(14)
_POSITION = const(5)
_RECENT = const(6)
_BAND = const(10)
_Y = const(15)
_OUTPUT = const(30)
_STOPPED = const(31)
_UNSETTLED = const(32)
_TURN = const(33)
_VETO = const(34)
_STAND_IN = const(35)
_RESTING = const(36)
_SKIPPED = const(37)
_SEEN = const(39)
_MUTE = const(2)
_ZERO = const(32768)


def _new_sampler(restart: "Callable[[], None]") -> "tuple[Any, Callable[[Plan], None]]":
    """Return the function that takes a sample, and the one that gives it a plan in one store."""
    plan: Plan  # a closure finds this three times as fast as a method finds an attribute

    def use(new_plan: "Plan") -> None:
        nonlocal plan
        plan = new_plan

    @micropython.viper
    def sample() -> object:
        frame_at, read, reader, link, smooth, smoother, shaping, noise = plan
        frame = ptr32(uint(frame_at))
        if frame[_STOPPED]:
            restart()
        if not frame[_STAND_IN]:
            read(frame_at, reader)
        while link:
            step, state, link = link
            step(frame_at, state)
        smooth(frame_at, smoother)

        # While the hold has both levels within their bands, the output cannot change.
        x = frame[_LEVEL] - frame[_ANCHOR]
        y = frame[_Y + _LEVEL] - frame[_Y + _ANCHOR]
        x_room = (frame[_BAND] - x) | (frame[_BAND] + x)
        y_room = (frame[_Y + _BAND] - y) | (frame[_Y + _BAND] + y)
        if frame[_UNSETTLED] | frame[_VETO] or (x_room | y_room) < 0:
            frame[_UNSETTLED] = frame[_VETO]  # so that the sample after a veto is published
            hold, holder, step, state, link = shaping
            hold(frame_at, holder)
            step(frame_at, state)
            while link:
                step, state, link = link
                step(frame_at, state)
            if not frame[_VETO]:
                x = frame[_POSITION] - _ZERO
                y = frame[_Y + _POSITION] - _ZERO
                frame[_OUTPUT] = (x << 16) | (y & 0xFFFF)
            elif frame[_VETO] == _MUTE:
                frame[_OUTPUT] = 0

        # Noise changes slowly, so its stage takes a turn only every few samples.
        if not frame[_STAND_IN]:
            turn = frame[_TURN] - 1
            frame[_TURN] = turn if turn else 1  # in case Ctrl-C or the stack cuts the turn short
            if turn < 4:
                frame[_RECENT + turn] = frame[_READING]
                frame[_Y + _RECENT + turn] = frame[_Y + _READING]
                if not turn:
                    step, state, _kept = noise
                    step(frame_at, state)

    return sample, use


def _linked(steps: "list[Step]") -> "Link | None":
    link: Link | None = None
    for step, state, _ in reversed(steps):
        link = (step, state, link)
    return link


@micropython.viper
def _poll(_frame_at: object, sample: object) -> object:
    sample()


class Pipeline:
    """A frame and its stages. `sample()` runs them, and an interrupt may call it."""

    def __init__(
        self,
        settings: "dict[str, Any]",
        channels: "list[Channel]",
        readings: "list[int]",
        switch: "Switch | None",
        raise_error: "Callable[[], None]",
    ) -> None:
        from ..inputs.channel import reader, uses_registers

        self._axes = new_frame(len(channels))
        self._frame = self._axes[0]
        self.frame_at = address(self._frame)
        self._labels = [channel.label(axis) for axis, channel in enumerate(channels)]
        self._switch, self._raise_error = switch, raise_error
        self._reader = reader(channels)
        if settings["failsafe"] and not uses_registers(channels):
            from .watch import guarded

            self._reader = guarded(self._reader, self._frame)
        for axis, reading in zip(self._axes, readings):
            axis[_READING] = reading
        self.sample, self._use_plan = _new_sampler(self._restart)
        self._settings = settings
        self._stages: list[Stage] = []
        self.use(settings)
        self._frame[_STAND_IN] = 1
        self.sample()  # so that there is an output before the first real one
        self._frame[_STAND_IN] = 0

    def use(self, settings: "dict[str, Any]") -> None:
        """Build each stage whose settings have changed, and swap them all in at once."""
        if settings["noise"] is None:  # the estimate goes on
            settings["noise"] = self._settings["noise"]
        stages = []
        steps: dict[str, list[Step]] = {"guard": [], "smooth": [], "shape": [], "noise": []}
        for place, needs, module, name in _STAGES:
            if not needs or settings[needs]:
                stage = self._stage(
                    getattr(__import__(module, globals(), None, (name,), 1), name), settings
                )
                stages.append(stage)
                steps[place].append((stage.step, stage.state, stages))
        if self._switch:
            steps["guard"].append((_poll, self._switch.sample, None))
        hold, second = steps["shape"][:2]
        shaping = (hold[0], hold[1], second[0], second[1], _linked(steps["shape"][2:]))
        read, reader, _ = self._reader
        smooth, smoother, _ = steps["smooth"][0]
        guards, noise = _linked(steps["guard"]), steps["noise"][0]
        self._use_plan((self.frame_at, read, reader, guards, smooth, smoother, shaping, noise))
        self._settings, self._stages = settings, stages
        self._frame[_UNSETTLED] = 1

    def _stage(self, kind: "Any", settings: "dict[str, Any]") -> "Stage":
        """Return the stage that is in use, if it would be built the same, or else a new one."""
        for stage in self._stages:
            if type(stage) is kind and all(
                settings[name] == self._settings[name] for name in kind.made_from
            ):
                return stage
        stage = kind(*[settings[name] for name in kind.made_from])
        self._reset(stage)
        return stage

    def _reset(self, stage: "Stage") -> None:
        for place in range(len(stage.records)):  # zip() would allocate
            stage.reset(stage.records[place], self._axes[place], self._frame)

    @micropython.native  # an interrupt calls this, where bytecode would take a pending Ctrl-C
    def stop(self) -> None:
        self._frame[_STOPPED] = 1
        if not self._settings["is_knob"]:  # a knob has no rest
            self._frame[_OUTPUT] = 0
        if self._switch:
            self._switch.stop()

    def _restart(self) -> None:
        """Start from a fresh reading, since the stick may have moved while it was stopped."""
        self._raise_error()
        self._reader[0](self.frame_at, self._reader[1])
        for stage in self._stages:
            self._reset(stage)
        self._frame[_STOPPED] = 0
        self._frame[_UNSETTLED] = 1

    @micropython.viper
    def bridge(self, missed: int, may_catch_up: object) -> object:
        """Send a straight line across a gap through the stages. An interrupt may call this."""
        frame_at = self.frame_at
        frame = ptr32(uint(frame_at))
        frame[_SKIPPED] = missed
        if not may_catch_up:
            return None
        x = frame[_READING]
        y = frame[_Y + _READING]
        read, reader, _kept = self._reader
        read(frame_at, reader)
        moved_x = frame[_READING] - x
        moved_y = frame[_Y + _READING] - y
        steps = (missed if missed < LONGEST_BRIDGE else LONGEST_BRIDGE) + 1
        frame[_STAND_IN] = 1
        try:
            for step in range(1, steps):
                frame[_READING] = x + moved_x * step // steps
                frame[_Y + _READING] = y + moved_y * step // steps
                self.sample()
        finally:
            frame[_STAND_IN] = 0

    @micropython.viper
    def changed(self) -> bool:
        frame = ptr32(uint(self.frame_at))
        output = frame[_OUTPUT]
        differs = output != frame[_SEEN]
        frame[_SEEN] = output
        return differs

    def readings(self) -> "list[int]":
        return [axis[_READING] for axis in self._axes]

    def noise(self) -> int:
        return (max(self._frame[_NOISE], self._frame[_Y + _NOISE]) + 8) >> 4

    def fault(self) -> "str | None":
        if not self._settings["failsafe"]:
            return None
        from .watch import describe

        return describe(self._frame, self._labels)

    def warnings(self) -> "list[str]":
        """Return what is amiss as it starts."""
        found = [each for stage in self._stages for each in getattr(stage, "warnings", ())]
        if self._frame[_VETO] and not self._frame[_RESTING]:
            found.append(self.fault() or "it is not at rest, so it reads 0 until it has been")
        return found
