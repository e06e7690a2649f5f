"""Prints 1 if the flash memory has a CircuitPython drive, and 0 if not. It writes nothing."""

import uctypes

# The drive starts after the firmware (1020 kB, or 1536 kB on a W) and 4 kB of settings.
DRIVES = (0x10100000, 0x10181000)

sectors = [uctypes.bytes_at(start, 512) for start in DRIVES]
# A FAT boot sector opens with a jump, and ends with a signature.
print(int(any(each[0] == 0xEB and each[510:] == b"\x55\xaa" for each in sectors)))
