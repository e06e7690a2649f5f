"""The search for a peer's best settings."""

from dataclasses import dataclass

import numpy as np

from steadystick_tools.analysis.signals import Floats, Motion, noisy, simulated_motion

from .figures import score
from .peers import Peer

NOISES = (24, 80, 200)
TUNING_SEED, SCORING_SEED = 1, 2
HOLD_ERROR_PER_JITTER = 2.5  # a quarter of the noise, beside a tenth

_SPREADS = (0.12, 0.06, 0.03, 0.012)  # of each round, as a share of a setting's range


@dataclass
class Search:
    """Every setting tried, and how it did. Row 0 of `tracking` is simulated, row 1 recorded."""

    settings: Floats
    jitter: Floats
    hold_error: Floats
    tracking: Floats

    def best(self, jitter_limit: float, motion: int = 0) -> int:
        """Return the best try within the limits, or failing that the nearest to them."""
        need = np.maximum(self.jitter, self.hold_error / HOLD_ERROR_PER_JITTER)
        within = need <= max(jitter_limit, need.min())
        return int(np.argmin(np.where(within, self.tracking[motion], np.inf)))


Searches = dict[tuple[Peer, int], Search]  # by peer and noise


def _try(
    peer: Peer,
    settings: Floats,
    noise: float,
    rate_hz: int,
    simulated: Motion,
    recorded: list[Motion],
) -> Search:
    figures = [
        score(peer.bank(noisy(motion.truth, noise, TUNING_SEED), settings, rate_hz), motion)
        for motion in (simulated, *recorded)
    ]
    tracking = [figures[0].tracking_error]
    if recorded:
        tracking.append(np.sqrt(np.mean([each.tracking_error**2 for each in figures[1:]], axis=0)))
    return Search(settings, figures[0].jitter, figures[0].hold_error, np.array(tracking))


def search(
    peer: Peer,
    noise: float,
    jitter_limit: float,
    recorded: list[Motion],
    rate_hz: int = 1000,
    seconds: int = 60,
) -> Search:
    """Scatter settings over their ranges, then close in on the best ones, round by round."""
    random = np.random.default_rng(TUNING_SEED)
    simulated = simulated_motion(TUNING_SEED, seconds, rate_hz)
    low, high = np.log(list(peer.ranges.values())).T
    strata = [random.permutation(np.linspace(0, 1, peer.tries)) for _ in low]
    settings = np.exp(low + (high - low) * np.column_stack(strata))
    found = _try(peer, settings, noise, rate_hz, simulated, recorded)
    for spread in _SPREADS:
        # Most tries go to the limit itself. The others fill in the plot's curve.
        parents = [found.best(jitter_limit, motion) for motion in (0, -1, 0, -1)]
        parents += [found.best(jitter_limit * 0.6), found.best(jitter_limit * 2.5)]
        centers = np.log(found.settings[np.resize(parents, peer.tries)])
        nudges = random.normal(0, spread, centers.shape) * (high - low)
        settings = np.exp(np.clip(centers + nudges, low, high))
        more = _try(peer, settings, noise, rate_hz, simulated, recorded)
        found = Search(
            np.r_[found.settings, more.settings],
            np.r_[found.jitter, more.jitter],
            np.r_[found.hold_error, more.hold_error],
            np.c_[found.tracking, more.tracking],
        )
    return found
