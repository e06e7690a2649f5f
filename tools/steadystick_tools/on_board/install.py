"""Unpacks the library, and swaps it in. Cut at any point, it leaves a whole library, old or new.

A rename is atomic, but cannot replace a folder. So the new library first goes to the root, which
is searched before /lib, and hides the old one while that is taken away.
"""

import os
import sys

import deflate

ARCHIVE, STAGING, TRASH = "/steadystick.pack", "/steadystick.new", "/steadystick.old"
HOME, SHADOW = "/lib/steadystick", "/steadystick"


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def remove(path: str) -> None:
    if not exists(path):
        return
    if os.stat(path)[0] & 0x4000:
        for name in os.listdir(path):
            remove(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)


def make_folders(path: str) -> None:
    if path and not exists(path):
        make_folders(path.rsplit("/", 1)[0])
        os.mkdir(path)


def unpack() -> None:
    """It is zlib data: for each file, a line with its path and size, and then its bytes."""
    with open(ARCHIVE, "rb") as packed:
        stream = deflate.DeflateIO(packed, deflate.ZLIB)
        while (line := stream.readline()) != b"end\n":
            name, size = line.decode().split()
            path = STAGING + "/" + name
            make_folders(path.rsplit("/", 1)[0])
            with open(path, "wb") as file:
                file.write(stream.read(int(size)))


def move_home() -> None:
    make_folders("/lib")
    if exists(HOME):
        os.rename(HOME, TRASH)
    os.rename(SHADOW, HOME)
    remove(TRASH)


def install() -> None:
    remove(STAGING)
    remove(TRASH)
    if exists(SHADOW):  # from a flash that was cut, or a copy made by hand
        if not (exists(SHADOW + "/__init__.py") or exists(SHADOW + "/__init__.mpy")):
            raise OSError(SHADOW + " is not the library, and would hide it: rename it")
        move_home()
    unpack()
    sys.path.insert(0, STAGING)
    __import__("steadystick")  # if this board cannot load it, the old one stays
    os.rename(STAGING + SHADOW, SHADOW)
    move_home()


try:
    if exists(ARCHIVE):  # or else this is a second try, after the first got through
        install()
finally:
    remove(STAGING)
    remove(ARCHIVE)
