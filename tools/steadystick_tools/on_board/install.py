"""Unpacks the library and swaps it in. If power is cut, a whole library is left, old or new.

A rename is atomic, but cannot replace a folder. So the new library first goes to the root, which
is searched before /lib, and hides the old one while that is taken away. A copy that the user
put in the root hides it just as well, and is then set aside.

A file is deleted only if its fingerprint is in KNOWN, which the computer sets, or in the list
that an earlier flash left beside it.
"""

import hashlib
import os
import sys
import time

import deflate

ARCHIVE, STAGING, TRASH = "/.steadystick-pack", "/.steadystick-new", "/.steadystick-old"
HOME, SHADOW = "/lib/steadystick", "/steadystick"
SHADOW_IS_OURS = "/.steadystick-moving"  # marks the copy in the root as not the user's
FINGERPRINT_LIST = "/.flashed"  # in the library's folder
SCRATCH, MOST_LOG_ENTRIES = "/.steadystick-scratch", 12
KNOWN = globals()["KNOWN"]


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def is_folder(path: str) -> bool:
    return bool(os.stat(path)[0] & 0x4000)


def remove(path: str) -> None:
    if not exists(path):
        return
    if is_folder(path):
        for name in os.listdir(path):
            remove(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)


def fingerprint(path: str, name: str) -> str:
    """Hash a file as device/install.py does. A folder gives its path, which matches nothing."""
    if is_folder(path):
        return path
    summary = hashlib.sha256(name.encode())
    with open(path, "rb") as file:
        while chunk := file.read(512):
            summary.update(chunk.replace(b"\r", b""))
    return summary.digest()[:6].hex()


def set_aside(path: str, stem: str) -> str:
    """Rename it to the first `stem`.bakN that is free or has the same bytes, and return that."""
    copy = 1
    while exists(backup := f"{stem}.bak{copy}"):
        if fingerprint(backup, "") == fingerprint(path, ""):
            break
        copy += 1
    os.rename(path, backup)
    return backup


def remove_known(name: str, known: str) -> list:
    """Delete our own files at or under `name` in the trash, and return the names of the rest."""
    path = TRASH + name
    if is_folder(path):
        rest = []
        for each in sorted(os.listdir(path)):
            if f"{name}/{each}" != FINGERPRINT_LIST:
                rest += remove_known(f"{name}/{each}", known)
        if name and not rest:
            os.rmdir(path)
        return rest
    if fingerprint(path, "steadystick" + name) not in known:
        return [name]
    os.remove(path)
    return []


def empty_trash() -> None:
    """Delete the old library, but keep as a backup any file that the user added or changed."""
    if not exists(TRASH):
        return
    known = KNOWN
    if exists(TRASH + FINGERPRINT_LIST):
        with open(TRASH + FINGERPRINT_LIST) as file:
            known += " " + file.read()
    names = remove_known("", known)
    remove(TRASH + FINGERPRINT_LIST)
    if names:
        backup = set_aside(TRASH, HOME)
        for name in names:
            print(f"{HOME}{name} is new or changed, so it is kept as {backup}{name}.")
    remove(TRASH)


def make_folders(path: str) -> None:
    if path and not exists(path):
        make_folders(path.rsplit("/", 1)[0])
        os.mkdir(path)


def unpack() -> None:
    """Unpack into STAGING. For each file, the archive has a line of path and size, then bytes."""
    with open(ARCHIVE, "rb") as packed:
        stream = deflate.DeflateIO(packed, deflate.ZLIB)
        while (line := stream.readline()) != b"end\n":
            name, size = line.decode().split()
            path = STAGING + "/" + name
            make_folders(path.rsplit("/", 1)[0])
            with open(path, "wb") as file:
                file.write(stream.read(int(size)))


def move_home(library: str) -> None:
    """Move this folder to HOME, in place of any library that is there."""
    make_folders("/lib")
    if exists(HOME):
        os.rename(HOME, TRASH)
    os.rename(library, HOME)
    empty_trash()


def replace_main() -> None:
    if exists("/main.py") and fingerprint("/main.py", "main.py") not in KNOWN:
        print(f"Your main.py is kept on the board as {set_aside('/main.py', '/main.py')[1:]}.")
    os.rename(STAGING + "/main.py", "/main.py")


def lookup_us(path: str) -> int:
    began = time.ticks_us()
    exists(path)
    return time.ticks_diff(time.ticks_us(), began)


def shorten_log(folder: str) -> None:
    """Make imports from here up to twice as quick.

    Each lookup reads a folder's whole log of changes, which littlefs shortens only once it is
    full. So add to the log, until a lookup gets quicker.
    """
    path = folder + SCRATCH
    remove(path)
    for _ in range(MOST_LOG_ENTRIES):
        before_us = lookup_us(path)
        try:
            os.mkdir(path)
        except OSError:  # the disk is full, and this can be done without
            return
        os.rmdir(path)
        if 5 * lookup_us(path) < 4 * before_us:
            return


def install() -> None:
    # Finish or clear away whatever an interrupted flash left.
    remove(STAGING)
    empty_trash()
    if exists(SHADOW_IS_OURS) and exists(SHADOW):
        move_home(SHADOW)
    remove(SHADOW_IS_OURS)

    unpack()
    shorten_log(STAGING + SHADOW)
    sys.path.insert(0, STAGING)
    __import__("steadystick")  # if this board cannot load it, the old one stays

    # Swap it in, while a copy in the root hides HOME: the user's if there is one, or else ours.
    if exists(SHADOW):
        move_home(STAGING + SHADOW)
    else:
        os.mkdir(SHADOW_IS_OURS)
        os.rename(STAGING + SHADOW, SHADOW)
        move_home(SHADOW)
        remove(SHADOW_IS_OURS)

    for path in (SHADOW, SHADOW + ".py", SHADOW + ".mpy"):
        if exists(path):
            print(f"Your {path} would hide the library, so it is kept as {set_aside(path, path)}.")
    if exists(STAGING + "/main.py"):
        replace_main()
    shorten_log("/lib")


try:
    if exists(ARCHIVE):  # or else this is a second try, after the first got through
        install()
finally:
    remove(STAGING)
    remove(ARCHIVE)
shorten_log("")
