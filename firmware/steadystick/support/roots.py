"""Square roots that are the same on every interpreter."""


def square_root(square: int) -> int:
    """Return the nearest whole root. The float is only a guess, so every interpreter agrees."""
    root = int(square**0.5) + 1
    while root and root * (root - 1) >= square:
        root -= 1
    return root
