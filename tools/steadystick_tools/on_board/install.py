"""Unpacks the library, and swaps it in. Cut at any point, it leaves a whole library, old or new.

A rename is atomic, but cannot replace a folder. So the new library first goes to the root, which
is searched before /lib, and hides the old one while that is taken away. A copy that the user
put in the root hides it just as well, and is then set aside.
"""

import os
import sys

import deflate

ARCHIVE, STAGING, TRASH = "/steadystick.pack", "/.steadystick-new", "/.steadystick-old"
HOME, SHADOW = "/lib/steadystick", "/steadystick"
SHADOW_IS_OURS = "/.steadystick-moving"  # marks the copy in the root as not the user's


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


def move_home(library: str) -> None:
    make_folders("/lib")
    if exists(HOME):
        os.rename(HOME, TRASH)
    os.rename(library, HOME)
    remove(TRASH)


def set_shadow_aside() -> None:
    copy = 1
    while exists(f"{SHADOW}.bak{copy}"):
        copy += 1
    os.rename(SHADOW, f"{SHADOW}.bak{copy}")
    print(f"Your own {SHADOW} would hide the library, so it is kept as {SHADOW}.bak{copy}.")


def install() -> None:
    remove(STAGING)
    remove(TRASH)
    if exists(SHADOW_IS_OURS) and exists(SHADOW):  # from a flash that was cut
        move_home(SHADOW)
    remove(SHADOW_IS_OURS)
    unpack()
    sys.path.insert(0, STAGING)
    __import__("steadystick")  # if this board cannot load it, the old one stays
    if exists(SHADOW):
        move_home(STAGING + SHADOW)
        set_shadow_aside()
    else:
        os.mkdir(SHADOW_IS_OURS)
        os.rename(STAGING + SHADOW, SHADOW)
        move_home(SHADOW)
        remove(SHADOW_IS_OURS)


try:
    if exists(ARCHIVE):  # or else this is a second try, after the first got through
        install()
finally:
    remove(STAGING)
    remove(ARCHIVE)
