"""One sample, from end to end: which stages there are, in what order, and running them."""

from .._viper import address, const, micropython, object, ptr32, uint
from ..inputs.channel import readers
from ..inputs.hardware import chip
from ..stages import new_frame, stage_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..inputs.channel import Channel
    from .settings import Settings

    Stage = tuple[Any, Any]

LONGEST_BRIDGE = const(8)  # bounds the time spent catching up

# After the readers: each stage's module, the setting that turns it on, and the settings whose
# change makes it afresh. Otherwise it keeps its memory.
STAGES = (
    ("watch", "failsafe", "calibration invert_x"),
    ("smooth", None, ""),
    ("hold", None, ""),
    ("track_center", "track_center", "calibration"),
    ("scale", None, "calibration invert_x"),
    ("gate", "gate", "calibration shape"),
    ("snapback", "snapback", "calibration"),
    ("axis_snap", "snap", "axis_snap shape"),
    ("outline", None, "deadzone margin curve shape invert_x invert_y anti_deadzone"),
    ("steps", "steps", "calibration deadzone margin curve"),
)

_RAW = const(1)
_STAND_IN = const(9)
_SKIPPED = const(10)
_TURN = const(20)
_Y = const(16)
_RECENT = const(23)


def argument(state: object) -> object:
    """Return what a step is given. Viper takes an address three times as fast as an array."""
    return address(state) if hasattr(state, "extend") else state


def _linked(stages: "list[Stage]") -> object:
    link: Any = None
    for step, state in reversed(stages):
        link = (step, argument(state), state, link)  # the state itself, to keep it alive
    return link


@micropython.viper
def run(frame_at: object, link: object) -> object:
    while link:
        step, state, _kept, link = link
        step(frame_at, state)


@micropython.viper
def _poll(_frame_at: object, update: object) -> object:
    update()


def new_sampler() -> "tuple[Callable[[], None], Callable[[Any], None]]":
    """Return the function that takes a sample, and the one that gives it a plan."""
    plan: Any = None  # a closure finds this three times as fast as a method finds an attribute

    def use(new_plan: object) -> None:
        nonlocal plan
        plan = new_plan

    @micropython.viper
    def sample() -> object:
        at, a, of_a, b, of_b, c, of_c, d, of_d, e, of_e, link, noise, _kept = plan
        a(at, of_a)
        b(at, of_b)
        c(at, of_c)
        d(at, of_d)
        e(at, of_e)
        while link:
            step, state, _kept, link = link
            step(at, state)

        # Noise changes slowly, so it takes its turn only every few samples.
        frame = ptr32(uint(at))
        turn = frame[_TURN] - 1
        frame[_TURN] = turn
        if not turn >> 2:
            frame[turn + _RECENT] = frame[_RAW]
            frame[turn + (_RECENT + 4)] = frame[_Y + _RAW]
            if not turn:
                frame[_TURN] = 1  # in case Ctrl-C or the stack cuts the step short
                step, state = noise
                step(at, state)

    return sample, use


class Pipeline:
    """A frame and its stages. `sample()` runs them, and an interrupt may call it."""

    def __init__(
        self, settings: "Settings", channels: "list[Channel]", readings: "list[int]", button: "Any"
    ) -> None:
        self.channels, self.button = channels, button
        self.frame = new_frame(readings)
        self.frame_at = address(self.frame)
        self.stages: dict[str, Stage] = {}
        self.sample, self._use_plan = new_sampler()
        self._readers = readers(channels)
        if settings.failsafe and not (chip() and all(each.adc_pin for each in channels)):
            # Only registers never raise.
            self._readers = [stage_module("watch").guard(run, _linked(self._readers), self.frame)]
        self.restart_noise(settings)
        self.use(settings, "")
        run(self.frame_at, self._bridging[1])  # so that there is an output before any sample

    def restart_noise(self, settings: "Settings") -> None:
        self._noise = stage_module("noise").build(settings, self.frame)

    def use(self, settings: "Settings", changed: str) -> None:
        """Remake the stages that depend on the setting `changed`, and swap all in at once."""
        stages, later = {}, []
        for name, switch, made_from in STAGES:
            if not switch or getattr(settings, switch):
                stage = None if changed in made_from.split() else self.stages.get(name)
                stages[name] = stage or stage_module(name).build(settings, self.frame)
                later.append(stages[name])
        every = self._readers + later + ([(_poll, self.button.update)] if self.button else [])
        # There are always five, and a call takes a third longer in a loop.
        plan = [part for step, state in every[:5] for part in (step, argument(state))]
        self._use_plan(tuple([self.frame_at] + plan + [_linked(every[5:]), self._noise, every]))
        self._bridging = (_linked(self._readers), _linked(later))
        self.settings, self.stages = settings, stages

    @micropython.viper
    def bridge(self, missed: int, may_catch_up: object) -> object:
        """Send a straight line across a gap through the stages. An interrupt may call this."""
        frame_at = self.frame_at
        reading, later = self._bridging
        frame = ptr32(uint(frame_at))
        frame[_SKIPPED] = missed
        if not may_catch_up:
            return None
        x = frame[_RAW]
        y = frame[_Y + _RAW]
        run(frame_at, reading)
        moved_x = frame[_RAW] - x
        moved_y = frame[_Y + _RAW] - y
        steps = (missed if missed < LONGEST_BRIDGE else LONGEST_BRIDGE) + 1
        frame[_STAND_IN] = 1
        try:
            for step in range(1, steps):
                frame[_RAW] = x + moved_x * step // steps
                frame[_Y + _RAW] = y + moved_y * step // steps
                run(frame_at, later)
        finally:
            frame[_STAND_IN] = 0
