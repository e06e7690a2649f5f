"""Prints what an upgrade must keep: the modules that are built in, and the size of the disk."""

import rp2

_BLOCK_COUNT, _BLOCK_BYTES = 4, 5

help("modules")
disk = rp2.Flash()
print("disk", (disk.ioctl(_BLOCK_COUNT, 0) or 0) * (disk.ioctl(_BLOCK_BYTES, 0) or 0))
