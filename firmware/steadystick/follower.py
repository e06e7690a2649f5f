"""What a `Dpad` and a `Cursor` share: a step that sees a control's output after every sample.

A program may make a new one for each screen, and nothing says when the old is done with. So a
control keeps a list of its followers, with the most recently read first, and runs only the first
eight. One that has dropped off the list joins it again when it is read.
"""

from typing import Any

from ._viper import address

_MOST_FOLLOWERS = 8


def follow(follower: Any) -> None:
    """Put a follower first on its `stick`'s list. It must have a `_step` and a `_state`."""
    pipeline = follower.stick._pipeline
    followers = pipeline.followers
    if follower in followers:
        for place in range(followers.index(follower), 0, -1):  # insert() could allocate
            followers[place], followers[place - 1] = followers[place - 1], follower
        return
    # It is new, or had dropped off. Rebuild the chain of (step, state, next) that a sample runs.
    followers = [follower] + followers[: _MOST_FOLLOWERS - 1]
    link: Any = None
    for each in followers:
        link = (each._step, address(each._state), link)
    pipeline.last = link
    pipeline.plan(pipeline.shaping)
    pipeline.followers = followers  # this keeps alive each array that the chain points to
