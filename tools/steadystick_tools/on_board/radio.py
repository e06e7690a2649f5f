"""Prints what shows whether a board that runs the plain image is a W. It writes nothing."""

import os

import machine
import uctypes

FLASH = 0x10000000
W_FILES = 0x180000 if "RP2350" in os.uname().machine else 0x12C000
BLOCK_BYTES, NAME_OFFSET = 4096, 8  # either of littlefs's first two blocks has its name
NEAR_ZERO = 4096  # a plain board's GP29 has a third of VSYS; a W's has it only while GP25 is high

starts = [FLASH + W_FILES + block * BLOCK_BYTES + NAME_OFFSET for block in (0, 1)]
has_w_files = any(uctypes.bytes_at(start, 8) == b"littlefs" for start in starts)
machine.Pin(25, machine.Pin.OUT, value=0)
has_radio = machine.ADC(machine.Pin(29)).read_u16() < NEAR_ZERO
print("signs", int(bool(os.listdir("/"))), int(has_w_files), int(has_radio))
