"""What a roll shows: each axis's ends, the gate, and any releases."""

from ..filters.median import Median
from ..safety.faults import rail_causes
from ..support.rules import TOP, is_still
from ..support.types import Travel
from . import rest
from .guard import Guard
from .releases import Releases
from .rim import Rim
from .values import Calibration

_LEAST_SIDE = 1200
_STILL_MS = 500
_PEAK_SIGMAS = 3  # these are single readings, which are noisier than a mean

# The kinds of finding.
RESTS_HIGH, NO_GATE, _SHORT_TRAVEL, _SNAPBACK = 0, 1, 2, 3


def _least_side(found: rest.Rest) -> int:
    """A side with less travel than this would turn a touch, or noise, into a full push."""
    return max(_LEAST_SIDE, 6 * found.noise)


def _check_rest(name: str, found: rest.Rest, centered: bool) -> None:
    if not found.still:
        raise ValueError(
            f"{name} would not keep still ({found.noise} counts RMS): either it was touched, "
            "or the pin is floating because a wire is loose or on another pin"
        )
    if centered and found.at_rail:
        fault = rail_causes(found.center)
        raise ValueError(f"{name} rests at {found.center}, the end of the range: likely {fault}")


def _travel(name: str, found: rest.Rest, low: int, high: int, centered: bool) -> Travel:
    least = _least_side(found)
    center = found.center if centered else (low + high) // 2
    if max(center - low, high - center) < least:
        raise ValueError(
            f"{name} stayed near {center} ({low}..{high}): move it all the way to both ends; "
            "if you did, the pin is floating or shorted, so check that its wire is firm"
        )
    if min(center - low, high - center) < least:
        raise ValueError(
            f"{name} went only one way ({low}..{high}, resting at {center}): leave it alone "
            "at first, then move it to both ends; if you did, check its 3V3 and ground wires"
        )
    low, high = rest.travel_ends(low, high, found.noise)
    return low, center, high


class Survey:
    """Takes readings about a ms apart. A likely wiring fault is a `ValueError`."""

    def __init__(self, names: list[str], rests: list[rest.Rest], centered: bool) -> None:
        for name, found in zip(names, rests):
            _check_rest(name, found, centered)
        self._names, self._rests, self._centered = names, rests, centered
        self._center = (rests[0].center, rests[1].center if len(rests) > 1 else 0)
        # The median keeps a spike from being taken for an end.
        self._calm_x, self._calm_y = (Median(5, center).update for center in self._center)
        self._guard = Guard(rests)
        self._ends = [[center, center] for center in self._center]
        self._noise = max(found.noise for found in rests)
        self._rim = Rim(self._center) if centered and len(rests) == 2 else None
        self._releases = Releases(self._noise)
        self._place, self._span = self._center, 0
        self._now_ms = 0
        self.moved_ms = self.grew_ms = 0  # when it last moved, and last went further than before

    def add(self, now_ms: int, x: int, y: int) -> None:
        if self._centered:
            self._releases.add(now_ms, x - self._center[0], y - self._center[1])
        gap_ms, self._now_ms = now_ms - self._now_ms, now_ms
        if self._guard.holds_back(gap_ms, x, y):  # a burst would pass the median
            return
        x, y = self._calm_x(x), self._calm_y(y)
        x_ends, y_ends = self._ends
        if not x_ends[0] <= x <= x_ends[1]:
            x_ends[x > x_ends[1]] = x
        if not y_ends[0] <= y <= y_ends[1]:
            y_ends[y > y_ends[1]] = y
        if self._rim:
            self._rim.add(x, y)
        noise = _PEAK_SIGMAS * self._noise
        if not (is_still(x - self._place[0], noise) and is_still(y - self._place[1], noise)):
            self._place, self.moved_ms = (x, y), now_ms
            span = x_ends[1] - x_ends[0] + y_ends[1] - y_ends[0]
            if not is_still(span - self._span, noise // 2):
                self._span, self.grew_ms = span, now_ms

    def is_complete(self) -> bool:
        """Tell whether it has been to both sides on each axis, and in every direction."""
        for found, (low, high) in zip(self._rests, self._ends):
            center = found.center if self._centered else (low + high) // 2
            if min(center - low, high - center) < _least_side(found):
                return False
        return not self.unseen()

    def unseen(self) -> str:
        """Return the directions in which the rim has not been reached, if it has one."""
        return ", ".join(self._rim.unseen(self._ends)) if self._rim else ""

    def calibration(self) -> Calibration:
        travels = [
            _travel(name, found, low, high, self._centered)
            for name, found, (low, high) in zip(self._names, self._rests, self._ends)
        ]
        if self._centered and self._now_ms - self.moved_ms >= _STILL_MS:
            for name, (low, center, high), last in zip(self._names, travels, self._place):
                middle = (low + high) // 2
                if abs(center - middle) - abs(last - middle) > (high - low) // 25:
                    raise ValueError(
                        f"{name} was at {center} at first, but came to rest at {last}: "
                        "keep your hand off it until it asks you to move it"
                    )
        noises = [found.noise for found in self._rests if not found.at_rail]
        has_gate = self._rim and not self.unseen()
        return Calibration(
            travels[0],
            travels[1] if len(travels) > 1 else None,
            max(noises) if noises else None,
            gate=self._rim.gate(travels, self._noise) if self._rim and has_gate else None,
            snapback=self._releases.snapback(),
            rests_high=self._rests_high(),
        )

    def _rests_high(self) -> bool:
        low, high = self._ends[0]
        return not self._centered and high - self._center[0] < (high - low) // 10

    def findings(self) -> list[tuple[int, str]]:
        """Return each thing that is worth telling, as its kind and its words."""
        found = []
        if self._rests_high():
            found.append((RESTS_HIGH, "It rests at its high end, so that end reads 0."))
        for name, (low, high) in zip(self._names, self._ends):
            if high - low < TOP // 4:
                share = 100 * (high - low) // TOP
                text = f"{name} moved only {share}% of the range: redo this if it goes further."
                found.append((_SHORT_TRAVEL, text))
        if self.unseen():
            text = f"The gate's shape is left out, as it never went {self.unseen()}."
            found.append((NO_GATE, text))
        if self._releases.swings:
            found.append((_SNAPBACK, self._releases.describe()))
        return found
