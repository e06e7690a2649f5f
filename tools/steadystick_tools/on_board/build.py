"""Prints what an upgrade must keep: the modules that are built in, and the disk's kind and size."""

import rp2

_BLOCK_COUNT, _BLOCK_BYTES = 4, 5

help("modules")
disk = rp2.Flash()
block_bytes = disk.ioctl(_BLOCK_BYTES, 0) or 0
start = bytearray(2 * block_bytes)  # either of littlefs's first two blocks has its name
disk.readblocks(0, start)
is_littlefs = b"littlefs" in (start[8:16], start[block_bytes + 8 : block_bytes + 16])
print("disk", int(is_littlefs), (disk.ioctl(_BLOCK_COUNT, 0) or 0) * block_bytes)
