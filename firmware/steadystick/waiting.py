"""Waiting in asyncio. Each task polls for itself, so none takes another's news."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

_POLL_SECONDS = 0.01


async def _until_not(before: object, read: Callable[[Any], object], control: object) -> None:
    while read(control) == before:
        await asyncio.sleep(_POLL_SECONDS)


def until_changed(read: Callable[[Any], object], control: object) -> Coroutine[Any, Any, None]:
    """It takes the first reading now, so a change before its task runs counts too."""
    return _until_not(read(control), read, control)


def until_pressed(control: Any) -> Coroutine[Any, Any, None]:
    if not control._switch:
        raise ValueError("wait_for_press() needs a button: give this control a button=")
    return until_changed(lambda control: control.presses, control)
