"""Prints what the board runs. It must work on a MicroPython that is too old for the rest."""

import os
import sys

version = sys.implementation.version
print("port", sys.platform, getattr(sys.implementation, "_mpy", 0))
print(sys.implementation.name, version[0], version[1], os.uname().machine)
