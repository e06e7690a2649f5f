"""Puts .steadystick-main in the place of main.py, and keeps any different one that was there."""

import hashlib
import os


def digest(path: str) -> bytes:
    summary = hashlib.sha256()
    with open(path, "rb") as file:
        while chunk := file.read(512):
            summary.update(chunk)
    return summary.digest()


names = os.listdir("/")
is_new = ".steadystick-main" in names  # or else this is a second try, after the first got through
if is_new and "main.py" in names and digest("/main.py") != digest("/.steadystick-main"):
    copy = 1
    while f"main.py.bak{copy}" in names and digest(f"/main.py.bak{copy}") != digest("/main.py"):
        copy += 1
    os.rename("/main.py", f"/main.py.bak{copy}")
    print(f"Your main.py is kept on the board as main.py.bak{copy}.")
if is_new:
    os.rename("/.steadystick-main", "/main.py")
