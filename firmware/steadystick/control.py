"""What a stick and a single axis have in common: the stages, the button and the timer."""

from . import pipeline, startup
from ._checks import sample_rate
from ._viper import const
from .adaptive import AdaptiveSpring
from .button import Button
from .calibration import Calibration
from .channel import Channel
from .filter import is_smoother
from .sampler import Sampler
from .shaping import Shaper, shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .filter import Smoother

LONGEST_BRIDGE = const(8)  # bounds the time spent catching up


def _make_filters(smoothing: "Callable[[], Smoother]", count: int) -> "list[Smoother]":
    filters = [smoothing() for _ in range(count)] if callable(smoothing) else [smoothing]
    if (
        not (callable(smoothing) and all(map(is_smoother, filters)))
        or filters.count(filters[0]) > 1
    ):
        raise ValueError(
            "smoothing must make a new filter at each call, as in "
            f"smoothing=lambda: Spring(20), got {repr(smoothing)}"
        )
    return filters


class Control:
    def __init__(
        self,
        channels: "list[Channel]",
        inverts: "tuple[bool, ...]",
        centered: bool,
        shaper: Shaper,
        rate_hz: int,
        smoothing: "Callable[[], Smoother] | None",
        calibration: "Calibration | None",
        button: "Any",
    ) -> None:
        rate_hz = sample_rate(rate_hz)
        if calibration is not None and not (
            isinstance(calibration, Calibration) and len(calibration.travels()) >= len(channels)
        ):
            axes = " and ".join("xy"[: len(channels)])
            raise ValueError(
                f"calibration must be a Calibration of {axes}, got {repr(calibration)}"
            )
        filters = [] if smoothing is None else _make_filters(smoothing, len(channels))
        self._button = Button(button, rate_hz)
        self._sampler = Sampler(rate_hz)
        self._shaper = shaper
        self.warnings: list[str] = []
        self.calibration, readings = startup.settle(channels, calibration, centered, self._warn)

        noise = self.calibration.noise or 0
        filters = filters or [AdaptiveSpring(noise, rate_hz) for _ in channels]
        shaper.hold_against(noise, rate_hz)
        self._axes = list(zip(channels, filters))
        travels = self.calibration.travels()
        for smoother, travel, invert, reading in zip(filters, travels, inverts, readings):
            smoother.reset(reading)
            shaper.add_axis(travel, centered, invert, reading)
        shape(shaper.state, readings[0], readings[-1])
        self._update = pipeline.build(self._axes, shaper, self._button)
        if type(self).update is Control.update:
            self.update = self._update  # type: ignore[method-assign]  # one call fewer

    def update(self) -> None:
        """Take one sample. Call it once a period, or call `start()` once."""
        self._update()

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background. Pass `hard=False` if a source or a filter allocates."""
        self._sampler.start(self.update, self._bridge, hard)

    def stop(self) -> None:
        """Stop sampling in the background, and raise any error that it met."""
        self._sampler.stop()

    @property
    def pressed(self) -> bool:
        """Whether the button is down."""
        self._raise_if_failed()
        return self._button.pressed()

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._raise_if_failed()
        return self._button.presses()

    @property
    def late(self) -> int:
        """Samples since `start()` that were taken more than half a period late."""
        return self._sampler.late()

    @property
    def missed(self) -> int:
        """Samples since `start()` that were never taken."""
        return self._sampler.missed()

    def _raise_if_failed(self) -> None:
        if self._sampler.error:
            raise self._sampler.error

    def _warn(self, message: str) -> None:
        self.warnings.append(message)
        print("steadystick:", message)

    def _bridge(self, missed: int) -> None:
        # A straight line across the gap keeps the filters' sense of time and speed.
        steps = min(missed, LONGEST_BRIDGE) + 1
        for channel, smoother in self._axes:
            before = channel.last()
            moved = channel.read() - before
            for step in range(1, steps):
                smoother.update(before + moved * step // steps)
