"""Hands with habits, on sticks with friction.

A driver comes back to the same light push again and again, without letting go. Someone in a menu
pushes one way many times, on a stick that stops a little short of its centre. Nobody holds the
stick at power-on, so a plain read does well here, and so must a `Stick`.
"""

import numpy as np

from .plays import RING_MS, SETTLE_MS, Hand, Play

_HABITS = 3  # in a play


def _let_go(hand: Hand, friction: float) -> None:
    hand.move(hand.at / np.hypot(*hand.at) * friction, 120)
    hand.add(np.tile(hand.at, (800, 1)), "rest", SETTLE_MS - RING_MS)


def _push_one_way(hand: Hand, friction: float) -> None:
    random = hand.random
    way = hand.somewhere(1, 1)
    light_push = way * random.uniform(0.07, 0.16) if random.random() < 0.5 else None
    for _ in range(random.integers(3, 8)):
        hand.move(way * random.uniform(0.4, 0.85), random.uniform(80, 250))
        hand.hold(random.uniform(300, 500))
        if light_push is None:
            _let_go(hand, friction)
        else:
            hand.move(light_push, random.uniform(80, 250))
            hand.hold(random.uniform(400, 800))
    if random.random() < 0.5:
        hand.move(-way * 0.7, 200)
    if np.hypot(*hand.at) > 0.05:
        _let_go(hand, friction)


def make_habits(seed: int) -> Play:
    random = np.random.default_rng(seed)
    rest = random.uniform(-1, 1, 2) * random.choice([0.03, 0.06, 0.12])
    is_calibrated, friction = random.random() < 0.5, random.choice([0, 0.02, 0.035])
    play = Play(rest, rest if is_calibrated else None, random.uniform(20, 120), has_y_spring=True)
    hand = Hand(play, random)
    hand.add(np.zeros((1000, 2)), "rest", SETTLE_MS)
    for _ in range(_HABITS):
        _push_one_way(hand, friction)
    return play
