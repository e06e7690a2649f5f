"""What a `Dpad` and a `Cursor` share: a step that sees a control's output after every sample."""

from collections.abc import Callable
from typing import Any

from ._viper import address, ptr32
from .analog import AnalogControl

_MOST_FOLLOWERS = 8


class Follower:
    """A program may make a new one for each screen, and nothing says when the old is done with.

    So a control keeps a list of its followers, with the most recently read first, and runs only
    the first eight. One that has dropped off the list joins it again when it is read.
    """

    _fixed: tuple[str, ...]  # the options, which cannot be set once it has its state
    _step: Callable[..., Any]
    _state: ptr32

    def __init__(self, stick: AnalogControl) -> None:
        if not isinstance(stick, AnalogControl):
            raise ValueError(f"stick must be a Stick or an Axis, got {repr(stick)}")
        self.stick = stick

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fixed and hasattr(self, "_state"):
            raise AttributeError(f"{name} is fixed: give it when the object is made")
        object.__setattr__(self, name, value)

    def _join(self) -> None:
        pipeline = self.stick._pipeline
        followers = [self] + pipeline.followers[: _MOST_FOLLOWERS - 1]
        link: Any = None
        for each in followers:
            link = (each._step, address(each._state), link)
        pipeline.last = link
        pipeline.plan(pipeline.shaping)
        pipeline.followers = followers  # which keeps alive each array that a sample uses

    def _before_read(self) -> None:
        if self not in self.stick._pipeline.followers:
            self._join()
        followers = self.stick._pipeline.followers
        for place in range(followers.index(self), 0, -1):  # insert() could allocate
            followers[place], followers[place - 1] = followers[place - 1], self
        self.stick._before_read()
