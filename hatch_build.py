"""Depend on mpy-cross only where it has a wheel. Without it, `flash` sends source."""

import platform
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# This one writes the format of MicroPython 1.25 to 1.29, without the later viper bugs.
MPY_CROSS = (
    "mpy-cross==1.25.0.post2; sys_platform == 'darwin'"
    " or (sys_platform == 'win32' and platform_machine in 'AMD64 x86')"
    " or (sys_platform == 'linux' and platform_machine in 'x86_64 i686 aarch64 armv7l')"
)


def compilers() -> list[str]:
    """No marker can detect musl, so look at build time. That serves an install from source."""
    return [] if sys.platform == "linux" and platform.libc_ver()[0] != "glibc" else [MPY_CROSS]


class AddCompiler(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["dependencies"] += compilers()
