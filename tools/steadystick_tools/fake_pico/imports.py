"""A program may import only what a board has, what is beside it, and what its test supplies."""

from collections.abc import Callable, Container
from typing import Any

from .program import INSTALLED

# What is built into a Pico or a Pico W, and has the same name in CPython.
_SHARED = """array asyncio binascii builtins cmath collections errno gc hashlib heapq io json
    math os platform random re select socket ssl struct sys time _thread"""
SHARED_MODULES = _SHARED.split()


def import_as_a_board(
    supplied: Container[str], real: Callable[..., Any], name: str, *arguments: Any, **options: Any
) -> Any:
    __tracebackhide__ = True
    try:
        module = real(name, *arguments, **options)
    except ModuleNotFoundError as error:
        if error.name not in (name, name.partition(".")[0]):  # it came from further in
            raise
        raise _missing(name, "the pico fixture has no stand-in for it") from None
    top = module.__name__.partition(".")[0] if hasattr(module, "__spec__") else ""
    origin = getattr(getattr(module, "__spec__", None), "origin", None) or ""
    is_the_computers = origin.startswith((*INSTALLED, "built-in", "frozen"))
    is_known = top in (*SHARED_MODULES, "steadystick") or name.partition(".")[0] in supplied
    if is_the_computers and not is_known:
        raise _missing(name, "a board does not have it built in")
    return module


def _missing(name: str, reason: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"no module named '{name}': {reason}. Put its file beside your program or in lib/, "
        f'or call pico.supply("{name}", stand_in) before pico.run()'
    )
