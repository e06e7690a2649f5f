"""One sample, from end to end: running the stages that plan.py has built."""

from .._viper import address, const, micropython, object, ptr32, uint

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._viper import Step
    from ..inputs.switch import Switch
    from .core import Stage

    Sample = Callable[[int, int], None]
    Call = Callable[[uint, object], None]
    Link = tuple[Call, object, "Link | None"]
    # A call from a linked list takes half as long again, so the steps that always run are not in
    # one. The last of `Rarely` is there only to keep the stages' arrays alive.
    Shaping = tuple[Call, object, Call, object, Link | None]
    Rarely = tuple[Link | None, Any, Any, list[Stage]]
    Plan = tuple[uint, Call, object, Link | None, Call, object, Rarely, Any, Shaping, Step]

# The frame's words, as core.py has them.
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)
_NOISE_LIMIT = const(6)
_LAST = const(5)
_ANCHOR = const(7)
_BAND = const(8)
_POSITION = const(10)
_RECENT = const(15)
_HELD_BACK = const(14)
_Y = const(19)
_OUTPUT = const(38)
_PERIODS = const(40)
_NOW = const(41)
_STOPPED = const(42)
_NEEDS_CONTROL = const(43)
_ALERT = const(44)
_IS_SLOW = const(54)
_UNSETTLED = const(46)
_TURN = const(47)
_VETO = const(48)
_RESTING = const(49)
_IS_RANGED = const(39)
_SEEN = const(65)
_IS_FOLLOWED = const(68)
_FAULT = const(50)
_UNTOLD_FAULT = const(56)
_WIRES = const(57)
_WIRES_TURN = const(58)
_LEAST_READING = const(59)
_MOST_READING = const(61)
_BROKEN = const(2)
_MUTE = const(2)
_ZERO = const(32768)

_MOST_PERIODS = const(30000)  # so that a stage may shift a time by 16 bits
_WRAP = const(0x3FFFFFFF)
_SEEN_BIAS = const(1 << 29)


def _new_sampler(
    restart: "Callable[[], None]",
) -> "tuple[Sample, Callable[[Plan], None], Callable[[Link], None]]":
    """Return the function that takes a sample, and two that give it its steps in one store."""
    plan: Plan  # a closure finds this three times as fast as a method finds an attribute
    followers: Link

    def use(new_plan: "Plan") -> None:
        nonlocal plan
        plan = new_plan

    def use_followers(link: "Link") -> None:
        nonlocal followers
        followers = link

    @micropython.viper
    def sample(periods: int, most_passes: object) -> object:
        frame_at, read, reader, link, smooth, smoother, rarely, wires, shaping, noise = plan
        frame = ptr32(uint(frame_at))
        if frame[_STOPPED]:
            restart()
            periods = 1
        frame[_PERIODS] = periods if periods < _MOST_PERIODS else _MOST_PERIODS
        frame[_NOW] = (frame[_NOW] + periods) & _WRAP
        read(frame_at, reader)
        while link:
            step, state, link = link
            step(frame_at, state)
        if frame[_WIRES]:
            hide_or_retry, step, state = wires
            if hide_or_retry():  # a wire is broken, so its readings mean nothing
                return None
            if frame[_STOPPED]:
                restart()
        x = frame[_READING]
        y = frame[_Y + _READING]
        x_room = (x - frame[_LEAST_READING]) | (frame[_MOST_READING] - x)
        y_room = (y - frame[_LEAST_READING + 1]) | (frame[_MOST_READING + 1] - y)
        wires_room = x_room | y_room

        # Some stages have work only after a jump or a gap, or when they have asked for a call.
        x -= frame[_LAST]
        y -= frame[_Y + _LAST]
        x_room = (frame[_NOISE_LIMIT] - x) | (frame[_NOISE_LIMIT] + x)
        y_room = (frame[_Y + _NOISE_LIMIT] - y) | (frame[_Y + _NOISE_LIMIT] + y)
        if frame[_ALERT] | (periods - 1) or (x_room | y_room) < 0:
            frame[_ALERT] = frame[_IS_SLOW]
            link, catch_up, parts, _stages = rarely
            while link:
                step, state, link = link
                step(frame_at, state)
            catch_up(frame_at, parts, most_passes)
        smooth(frame_at, smoother)
        frame[_LAST] = frame[_READING]
        frame[_Y + _LAST] = frame[_Y + _READING]

        # The wires are asked now and then, and at a rail. Nothing is read after that.
        turn = frame[_WIRES_TURN] - periods
        frame[_WIRES_TURN] = turn if turn > 0 else 0
        if (wires_room | (turn - 1)) < 0 and wires:
            _hide_or_retry, step, state = wires
            if step(frame_at, state):
                return None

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

        if frame[_IS_FOLLOWED]:
            step, state, link = followers
            step(frame_at, state)
            while link:
                step, state, link = link
                step(frame_at, state)

        # Noise changes slowly, so its stage takes a turn only every few samples.
        turn = frame[_TURN] - 1
        frame[_TURN] = turn if turn else 1  # in case Ctrl-C or the stack cuts the turn short
        if turn < 4:
            frame[_RECENT + turn] = frame[_READING]
            frame[_Y + _RECENT + turn] = frame[_Y + _READING]
            if not turn:
                step, state, _kept = noise
                step(frame_at, state)

    return sample, use, use_followers


@micropython.viper
def poll(frame_at: uint, sample_switch: object) -> object:
    sample_switch(ptr32(frame_at)[_PERIODS], None)


class Pipeline:
    """A frame and its stages.

    `sample(periods, most_passes)` runs them for a sample that comes `periods` after the last, and
    an interrupt may call it. catch_up.py explains the passes.
    """

    def __init__(
        self,
        axes: "list[ptr32]",
        reader: "Step",
        switch: "Switch | None",
        labels: "list[str]",
        is_on_pins: bool,
    ) -> None:
        self.labels, self.is_on_pins = labels, is_on_pins
        self._axes, self.frame = axes, axes[0]
        self.frame_at = address(self.frame)
        self.reader, self.switch = reader, switch
        self.sample, self._use_plan, self.use_followers = _new_sampler(self._restart)
        self.settings: dict[str, Any] = {}
        self.stages: list[Stage] = []
        self.in_range: Any = None
        self.followers: list[Any] = []  # follower.py keeps this

    def use(self, plan: "Plan", stages: "list[Stage]", settings: "dict[str, Any]") -> None:
        self._use_plan(plan)
        self.settings, self.stages = settings, stages
        self.frame[_UNSETTLED] = 1

    def use_range(self, in_range: "Callable[[uint, int, int], int] | None") -> None:
        self.in_range = in_range or self.in_range  # a read may be about to call the last one
        self.frame[_IS_RANGED] = in_range is not None

    def reset(self, stage: "Stage") -> None:
        for place in range(len(stage.records)):  # zip() would allocate
            stage.reset(stage.records[place], self._axes[place], self.frame)

    @micropython.native  # an interrupt calls this, where bytecode would take a pending Ctrl-C
    def stop(self) -> None:
        self.frame[_STOPPED] = self.frame[_NEEDS_CONTROL] = 1
        if not self.settings["is_knob"]:  # a knob has no rest
            self.frame[_OUTPUT] = 0
        if self.switch:
            self.switch.stop()

    def _restart(self) -> None:
        """Start from a fresh reading, since the stick may have moved while it was stopped."""
        self.reader[0](self.frame_at, self.reader[1])
        for stage in self.stages:
            self.reset(stage)
        self.frame[_STOPPED] = 0
        self.frame[_UNSETTLED] = 1

    def ask_control(self, is_needed: bool) -> None:
        """Say whether a read of the output must go through the control first."""
        self.frame[_NEEDS_CONTROL] = is_needed

    @micropython.viper
    def changed(self) -> bool:
        frame = ptr32(uint(self.frame_at))
        output = frame[_OUTPUT]
        x = ((output >> 16 & 0xFFFF) ^ 0x8000) - 0x8000
        y = ((output & 0xFFFF) ^ 0x8000) - 0x8000
        if frame[_IS_RANGED]:
            x = int(self.in_range(self.frame_at, 0, x))
            y = int(self.in_range(self.frame_at, 1, y))
        differs = x + _SEEN_BIAS != frame[_SEEN] or y + _SEEN_BIAS != frame[_SEEN + 1]
        frame[_SEEN], frame[_SEEN + 1] = x + _SEEN_BIAS, y + _SEEN_BIAS
        return differs

    @micropython.viper
    def is_pushed(self) -> bool:
        return ptr32(uint(self.frame_at))[_OUTPUT] != 0

    def readings(self) -> "list[int]":
        return [(axis[_HELD_BACK] or axis[_READING] + 1) - 1 for axis in self._axes]

    def noise(self) -> int:
        return (max(self.frame[_NOISE], self.frame[_Y + _NOISE]) + 8) >> 4

    def fault(self) -> int:
        return self.frame[_FAULT]

    def is_armed(self) -> bool:
        return self.frame[_VETO] != _MUTE and self.frame[_WIRES] != _BROKEN

    @micropython.native
    def untold_fault(self) -> int:
        return self.frame[_UNTOLD_FAULT]

    def told(self, fault: int) -> None:
        if self.frame[_UNTOLD_FAULT] == fault:  # or else a newer one has come meanwhile
            self.frame[_UNTOLD_FAULT] = 0

    def now(self) -> int:
        return self.frame[_NOW]

    def is_at_rest(self) -> bool:
        return self.frame[_RESTING] != 0
