"""Names that only a type checker needs. The build leaves this file out."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, TypeAlias

from .viper import ptr32

Records: TypeAlias = tuple[ptr32, ...]  # one for each axis
Say: TypeAlias = Callable[[str], None]
Travel: TypeAlias = tuple[int, int, int]  # an axis's (low, rest, high), in counts
Ends: TypeAlias = tuple[float, float]
Range: TypeAlias = Ends | tuple[Ends, Ends]
Shape: TypeAlias = Literal["circle", "square"]
Update: TypeAlias = Callable[[Any], Any]
Sample: TypeAlias = Callable[[int, int], Any]  # takes the periods since the last, and who calls
InRange: TypeAlias = Callable[[Any, int, int], Any]  # takes the frame, an axis and its output
Link: TypeAlias = "tuple[Callable[..., Any], object, Link] | None"


class Smoother(Protocol):
    def update(self, sample: Any, /) -> Any: ...
    def reset(self, value: Any, /) -> None: ...


class Readable(Protocol):
    def read_u16(self) -> int: ...


class Switchable(Protocol):
    def value(self) -> Any: ...


Source: TypeAlias = int | Switchable | Readable | Callable[[], int]
SwitchSource: TypeAlias = int | Switchable
