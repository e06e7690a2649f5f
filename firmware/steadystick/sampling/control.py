"""What a stick, an axis and a knob have in common: a frame, its stages, and live settings."""

from .._viper import const, micropython, object, ptr32, uint
from ..stages import FAILED, FAULT, NOISE, OUTPUT, RAW, RESTING, each_axis, stage_module
from .sampled import Sampled
from .settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..calibration.values import Calibration

_SEEN = const(14)


def setting(name: str) -> "Any":
    """Return a property that reads a setting, and changes it between two samples."""
    return property(
        lambda self: getattr(self._pipeline.settings, name),
        lambda self, value: self._set(name, value),
    )


class Control(Sampled):
    _published = OUTPUT  # the word of the frame that the program reads
    _unmeasured_noise: "int | None" = None  # what to assume, if not the typical noise

    deadzone = setting("deadzone")
    margin = setting("margin")
    curve = setting("curve")
    anti_deadzone = setting("anti_deadzone")
    calibration = setting("calibration")

    def __init__(
        self, sources: "tuple[Any, ...]", reads: "tuple[int, int]", button: "Any", **options: "Any"
    ) -> None:
        # Imported here, so that a program which wants only a filter does not load them.
        from ..calibration import startup
        from ..inputs.channel import open_channels
        from .pipeline import Pipeline

        super().__init__(options["rate_hz"])
        options.update(axes=len(sources), rate_hz=self.rate_hz)
        settings = Settings(options)
        channels = open_channels(sources, *reads)
        if button is not None:
            from ..button import Button

            button = Button(button, self.rate_hz)
        found, readings = startup.settle(
            channels,
            settings.calibration,
            settings.centered,
            self._warn,
            settings.name,
            self._unmeasured_noise,
        )
        settings = settings.but("calibration", found)
        # Few attributes, because a property is found only after a search of them all.
        pipeline = self._pipeline = Pipeline(settings, channels, readings, button)
        self._frame_at = pipeline.frame_at
        self._update_directly(Control, pipeline.sample)
        self.changed()
        for mismatch in stage_module("smooth").rate_mismatches(pipeline.stages["smooth"], settings):
            self._warn(mismatch)
        if settings.failsafe and not pipeline.frame[RESTING]:
            self._warn(self.fault or "it is not at rest, so it reads 0 until it has been")

    def _set(self, name: str, value: object) -> None:
        before = self._pipeline.settings
        if name == "calibration":
            before.check_calibration(value)
        settings = before.but(name, value)
        if settings.calibration.noise not in (None, before.calibration.noise):
            self._pipeline.restart_noise(settings)
        self._pipeline.use(settings, name)

    def update(self) -> None:
        """Take one sample. Call it once a period, or call `start()` once.

        It allocates nothing, so an interrupt may call it.
        """
        self._pipeline.sample()

    @micropython.viper
    def changed(self) -> bool:
        """Whether the output differs from what it was at the last call."""
        self._raise_if_failed()
        frame = ptr32(uint(self._frame_at))
        output = frame[int(self._published)]
        differs = output != frame[_SEEN]
        frame[_SEEN] = output
        return differs

    @property
    def noise(self) -> int:
        """The RMS noise now, in counts, of the noisier axis."""
        return (max(each_axis(self._pipeline.frame, NOISE)) + 8) >> 4

    @property
    def fault(self) -> "str | None":
        """With `failsafe=True`, why it reads 0. Otherwise None."""
        fault = self._pipeline.frame[FAULT]
        return stage_module("watch").describe(fault, self._pipeline.channels) if fault else None

    @property
    def pressed(self) -> bool:
        """Whether the button is down."""
        self._raise_if_failed()
        button = self._pipeline.button
        return button.pressed if button else False

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._raise_if_failed()
        button = self._pipeline.button
        return button.presses if button else 0

    def recenter(self) -> None:
        """Take the present rest as the centre, keeping the ends. It watches for 0.2 s."""
        from ..calibration import rest, startup

        pipeline = self._pipeline
        if not pipeline.settings.centered:
            raise ValueError("recenter() needs a centre, and this has centered=False")
        self._raise_if_failed()
        # While the timer has the sources, a second reader could garble a bus.
        latest = (lambda: each_axis(pipeline.frame, RAW)) if self.running else None
        rests = rest.measure(pipeline.channels, 1, latest)
        self.calibration = startup.recentered(self.calibration, pipeline.channels, rests)

    def calibrate(self, seconds: int = 6, say: "Callable[[str], None]" = print) -> "Calibration":
        """Run the guided routine on these sources, save the result, use it, and return it."""
        from ..calibration.routine import guide

        channels, settings = self._pipeline.channels, self._pipeline.settings
        resume = self._pause()
        try:
            self._stopped(False)
            self.calibration = guide(channels, settings.name, seconds, settings.centered, say)
        finally:
            resume()
        return self.calibration

    @micropython.native
    def _bridge(self, missed: int, may_catch_up: bool) -> None:
        self._pipeline.bridge(missed, may_catch_up)

    @micropython.native
    def _set_error(self, error: "BaseException | None") -> None:
        self._error = error
        self._pipeline.frame[FAILED] = 1 if error else 0  # quicker to look at than an attribute

    def _stopped(self, failed: bool) -> None:
        if self._pipeline.settings.failsafe:
            stage_module("watch").disarm(self._pipeline.frame, self._pipeline.stages["watch"])
        if failed or self._pipeline.settings.failsafe:
            self._pipeline.frame[self._published] = 0
