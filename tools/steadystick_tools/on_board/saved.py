"""Prints the file of saved calibrations in hex, if there is one."""

import binascii
import os

if "steadystick.json" in os.listdir("/"):
    with open("/steadystick.json", "rb") as file:
        print(binascii.hexlify(file.read()).decode())
