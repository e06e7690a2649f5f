"""A calibration in one line, for a person. Its own repr is for pasting into a program."""

from .values import Calibration


def summary(calibration: Calibration) -> str:
    parts = [
        f"{name} goes from {low} to {high}, with its centre at {center}"
        for name, (low, center, high) in zip(
            "xy" if calibration.y else ["it"], calibration.travels()
        )
    ]
    if calibration.noise is not None:
        parts.append(f"noise {calibration.noise}")
    learned = [name for name in ("gate", "snapback", "marks") if getattr(calibration, name)]
    if learned:
        parts.append(" and ".join(learned) + " learned")
    return "; ".join(parts)


class _Readable(Calibration):
    def __repr__(self) -> str:
        return f"<Calibration: {summary(self)}>"


def readable(calibration: Calibration) -> Calibration:
    """Return an equal one, for the routine to return, since a Shell prints that."""
    return _Readable(**calibration.fields())
