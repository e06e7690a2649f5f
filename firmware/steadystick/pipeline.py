"""One sample, from end to end: read, smooth, calibrate, shape.

Each stage is a viper function and its state. They wait in one tuple, because unpacking it
is several times quicker than looking up each as an attribute or a global.
"""

from ._viper import micropython
from .button import debounce
from .filter import stage
from .shaping import shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .button import Button
    from .channel import Channel
    from .filter import Smoother
    from .shaping import Shaper


def build(
    axes: "list[tuple[Channel, Smoother]]", shaper: "Shaper", button: "Button"
) -> "Callable[[], None]":
    """Return the function that takes one sample of one axis or two."""
    stages: tuple[Any, ...] = (shape, shaper.state)
    for channel, smoother in axes:
        stages += (channel.step, channel.state) + stage(smoother)

    @micropython.viper
    def sample_one():  # type: ignore[no-untyped-def]
        shape, shaping, read, pin, smooth, past = stages
        shape(shaping, smooth(past, read(pin)), 0)

    @micropython.viper
    def sample_two():  # type: ignore[no-untyped-def]
        shape, shaping, read_x, pin_x, smooth_x, past_x, read_y, pin_y, smooth_y, past_y = stages
        shape(shaping, smooth_x(past_x, read_x(pin_x)), smooth_y(past_y, read_y(pin_y)))

    sample_axes = sample_one if len(axes) == 1 else sample_two
    switch: tuple[Any, ...] = (sample_axes, debounce, button.state, button.level)

    @micropython.viper
    def sample_with_button():  # type: ignore[no-untyped-def]
        sample_axes, debounce, bounces, level = switch
        sample_axes()
        debounce(bounces, level())

    return sample_with_button if button.level else sample_axes
