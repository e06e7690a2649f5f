"""MicroPython's C functions are stricter about their arguments than Python's are."""

from operator import index
from typing import Any


def whole(value: Any) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"can't convert {type(value).__name__} to int")
    return index(value)


def checked_id(kind: str, id: Any, count: int) -> int:
    if whole(id) not in range(count):
        raise ValueError(f"{kind}({id}) doesn't exist")
    return whole(id)
