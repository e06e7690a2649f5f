"""Refusing a misspelt attribute, which Python would take in silence."""

from typing import TYPE_CHECKING

from .viper import object


def is_ours(target: object) -> bool:
    """Tell whether its class is the library's own. A program's subclass may have any attribute."""
    return bool(type(target).__module__.startswith("steadystick."))


def refuse_if_unknown(target: object, name: str) -> None:
    is_known = name[0] == "_" or hasattr(type(target), name) or name in target.__dict__
    if is_ours(target) and not is_known:
        raise AttributeError(f"{type(target).__name__} has no attribute {name}")


class Strict:
    """A subclass sets `_is_made` last of all, and lists in `_shown` what its repr has."""

    _is_made = False
    _shown: tuple[str, ...] = ()

    if not TYPE_CHECKING:  # or a checker would accept any name

        def __setattr__(self, name: str, value: object) -> None:
            if self._is_made:
                refuse_if_unknown(self, name)
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        shown = [f"{name.lstrip('_')}={repr(getattr(self, name))}" for name in self._shown]
        return f"<{type(self).__name__} {', '.join(shown)}>"
