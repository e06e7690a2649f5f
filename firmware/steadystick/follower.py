"""What a `Dpad` and a `Cursor` share: a step that sees a control's output after every sample."""

from ._viper import address, const, ptr32
from .control import AnalogControl

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .stages.pipeline import Link

_IS_FOLLOWED = const(68)  # as stages/core.py has it
_MOST_FOLLOWERS = const(8)


def fixed(name: str) -> "Any":
    """Return a member through which an option can be read, but not set."""

    def refuse(_follower: "Follower", _value: object) -> None:
        raise AttributeError(f"{name} is fixed: give it when the object is made")

    return property(lambda follower: follower._given[name], refuse)


def checked_control(stick: "Any") -> AnalogControl:
    if not isinstance(stick, AnalogControl):
        raise ValueError(f"stick must be a Stick or an Axis, got {repr(stick)}")
    return stick


class Follower:
    """A program may make a new one for each screen, and nothing says when the old is done with.

    So a control runs only the eight that were last read. One that was dropped rejoins when read.
    """

    def __init__(
        self, stick: AnalogControl, step: "Callable[..., None]", state: ptr32, **given: object
    ) -> None:
        self.stick, self._given = stick, given
        self._step, self._state = step, state
        self._followers = stick._pipeline.followers  # the one that was last read comes first
        self._join()

    def _join(self) -> None:
        self._followers.insert(0, self)  # the list keeps alive each array that a sample uses
        link: Link | None = None
        for each in self._followers[:_MOST_FOLLOWERS]:
            link = (each._step, address(each._state), link)
        pipeline: Any = self.stick._pipeline
        pipeline.use_followers(link)
        del self._followers[_MOST_FOLLOWERS:]
        pipeline.frame[_IS_FOLLOWED] = 1

    def _before_read(self) -> None:
        followers = self._followers
        if self not in followers:
            self._join()
        for place in range(followers.index(self), 0, -1):  # insert() could allocate
            followers[place], followers[place - 1] = followers[place - 1], self
        self.stick._before_read()
