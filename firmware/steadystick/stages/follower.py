"""What a `Dpad` and a `Cursor` share: a step that sees a control's output after every sample.

A program may make a new one for each screen, and nothing says when the old is done with. So a
control runs only the eight that were read most recently. One that was dropped joins again when it
is read.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..support.steps import Step
from ..support.strict import Strict
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import WRAP
from .frame import READS
from .plan import plan

if TYPE_CHECKING:
    from ..analog import AnalogControl

# A follower's first record has these words. Its own come after them.
_IS_FOLLOWING = 1
_READ_AT = 2  # by its control's count of READS
FOLLOWER_WORDS = 3

_MOST_FOLLOWERS = 8


class Follower(Strict):
    def __init__(self, stick: "AnalogControl", step: Callable[..., Any], state: ptr32) -> None:
        self.stick = stick
        self._step, self._state = Step(step, address(state), state), state
        self._parts = (stick._job.before_read, address(stick._frame), address(state))
        self._follow()
        self._is_made = True

    def _follow(self) -> None:
        pipeline, frame = self.stick._pipeline, self.stick._frame
        frame[READS] = self._state[_READ_AT] = (frame[READS] + 1) & WRAP
        others = pipeline.followers[:]
        others.sort(key=lambda each: (frame[READS] - each._state[_READ_AT]) & WRAP)
        if len(others) == _MOST_FOLLOWERS:
            others.pop()._state[_IS_FOLLOWING] = 0
        pipeline.followers = others + [self]
        plan(pipeline)
        self._state[_IS_FOLLOWING] = 1


@micropython.viper
def bring_up_to_date(follower: object) -> object:
    """Bring its control up to date, and return the address of its own first record."""
    before_read, frame_at, state_at = follower._parts
    frame = ptr32(uint(frame_at))
    state = ptr32(uint(state_at))
    state[_READ_AT] = (frame[READS] + 1) & WRAP
    frame[READS] = state[_READ_AT]
    if not state[_IS_FOLLOWING]:
        follower._follow()
    before_read()
    return state_at


def check_stick(stick: "AnalogControl") -> None:
    if not hasattr(stick, "_pipeline"):
        raise ValueError(f"stick must be a Stick or an Axis, got {repr(stick)}")
