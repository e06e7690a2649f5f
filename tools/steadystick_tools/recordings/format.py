"""What the user has said about a file, and what they have yet to say."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Format:
    """None means "work it out"."""

    rate_hz: int | None = None
    bits: int | None = None
    time_unit: str | None = None
    columns: str | None = None
    range: Sequence[float] | None = None


@dataclass
class Remarks:
    """A step that needs an option says so here and carries on, so that one refusal has them all."""

    needs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed
