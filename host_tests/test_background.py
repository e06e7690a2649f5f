"""start() and stop(), on a board whose clock the test controls."""

import pytest

from checked import library as lib
from rig import FULL, TICKS
from steadystick import Axis, Stick


@pytest.mark.parametrize(
    ("offered", "asked", "hard"), [(True, True, True), (False, True, False), (True, False, False)]
)
def test_the_timer_is_hard_where_that_is_offered(board, offered, asked, hard):
    board.has_hard_timers = offered
    Stick(26, 27).start(hard=asked)
    assert [timer.hard for timer in board.timers] == [hard]


def test_several_controls_sample_together_each_at_its_rate(board):
    stick, knob = Stick(26, 27, oversample=1), Axis(28, centered=False, rate_hz=250, oversample=1)
    stick.start()
    stick.start()  # a second start makes no second timer
    knob.start()
    board.adcs[26].level = board.adcs[28].level = 65535
    board.adcs[26].reads = board.adcs[28].reads = 0
    board.sleep_us(100_000)
    assert (stick.position, knob.value) == ((FULL, 0), FULL)
    stick.stop()
    stick.stop()
    board.sleep_us(100_000)
    assert (board.adcs[26].reads, board.adcs[28].reads) == (100, 50)


@pytest.mark.parametrize("start_us", [0, TICKS - 102_000])
@pytest.mark.parametrize(
    ("stall_us", "late", "missed"),
    [(1300, 0, 0), (1700, 1, 0), (5200, 1, 4), (900_000_200, 1, 899_999)],
)
def test_late_and_missed_samples_are_counted(board, start_us, stall_us, late, missed):
    stick = lib.Stick(26, 27)
    board.now_us = start_us
    stick.start()
    board.sleep_us(100_000)
    board.stall_us(stall_us)
    board.timers[0].due += max(missed - 7, 0) * 1000  # the soft queue holds 8, and drops the rest
    board.sleep_us(10_000)
    assert (stick.late, stick.missed) == (late, missed)


@pytest.mark.parametrize("stall_ms", [2, 6, 20])
def test_missed_samples_do_not_upset_the_filter(board, stall_ms):
    travel = lib.Calibration((1, 32768, 65535), noise=80)
    board.adcs[26].read_u16 = lambda: 10000 + 100 * board.now_us // 1000
    axis = lib.Axis(26, calibration=travel, deadzone=0, margin=0)
    axis.start()
    board.sleep_us(200_000)
    board.stall_us(1000 * stall_ms)
    for _ in range(40):
        board.sleep_us(1000)
        assert axis.value + 32768 == pytest.approx(
            board.adcs[26].read_u16(), abs=2 if stall_ms < 9 else 100
        )


@pytest.mark.parametrize("error", [OSError(5), KeyboardInterrupt()])
def test_an_error_in_the_callback_reaches_the_program(board, error):
    broken = False

    def read_u16():
        if broken:
            raise error
        return 32768

    board.adcs[27].read_u16 = read_u16
    stick = Stick(26, 27)
    stick.start()
    broken = True
    board.sleep_us(5000)
    for use in (
        lambda: stick.x,
        lambda: stick.y,
        lambda: stick.position,
        lambda: stick.pressed,
        stick.stop,
    ):
        with pytest.raises(type(error)):
            use()
    assert not board.timers
    broken = False
    stick.start()
    board.sleep_us(5000)
    assert stick.position == (0, 0)


def test_a_rate_that_would_starve_the_program_is_refused(board):
    board.adcs[26].read_u16 = lambda: board.stall_us(100) or 32768
    with pytest.raises(ValueError, match=r"rate_hz must be in 1\.\.1250 .* got 2000"):
        Stick(26, 27, rate_hz=2000).start()
    assert not board.timers


def test_position_is_from_one_sample_even_if_one_arrives_midway(board):
    stick = Stick(26, 27, shape="square", smoothing=lambda: lib.SlidingAverage(1))
    state = stick._shaper.state

    class Interrupted:
        def __getitem__(self, word):
            if word == 1 and state[0] == 0:  # between the reads of x and of y
                board.adcs[26].level = board.adcs[27].level = 65535
                stick.update()
            return state[word]

    stick._shaper.state = Interrupted()
    assert stick.position == (FULL, FULL)
