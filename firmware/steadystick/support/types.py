"""Names that only a type checker needs. The build leaves this file out."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

Say: TypeAlias = Callable[[str], None]
Travel: TypeAlias = tuple[int, int, int]  # an axis's (low, rest, high), in counts
Options: TypeAlias = dict[str, Any]
Update: TypeAlias = Callable[[Any], Any]
Sample: TypeAlias = Callable[[int, int], Any]  # takes the periods since the last, and who calls
# A viper function of the frame, its second argument, and whatever keeps that argument valid.
Step: TypeAlias = tuple[Callable[..., Any], Any, Any]
Link: TypeAlias = tuple[Callable[..., Any], Any, Any]  # the first two of those, and the next link


class Smoother(Protocol):
    def update(self, sample: Any) -> Any: ...
    def reset(self, value: Any) -> None: ...
