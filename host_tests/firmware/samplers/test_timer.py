"""start() and stop(). boards/on_board/sampling.py has what needs real interrupts."""

import gc
import re
import sys
import threading
import time
import weakref

import pytest

import steadystick
from rig import EVEN, FULL, TICKS, Source, plain
from steadystick import Axis, Button, Calibration, Stick
from steadystick.gamepad import Gamepad
from steadystick.support import viper

KNOWN = {"calibration": Calibration(EVEN, EVEN, 0), "oversample": 1}
AWAKE = KNOWN | {"rate_hz": 1000}  # so that it takes no naps


class Costly(Source):
    def __init__(self, pico, cost_us):
        super().__init__()
        self.pico, self.cost_us, self.times = pico, cost_us, []

    def read_u16(self):
        self.times.append(self.pico.clock.now_us)
        self.pico.stall_ms(self.cost_us / 1000)
        return super().read_u16()


@pytest.mark.parametrize(
    ("offered", "asked", "hard"), [(True, True, True), (False, True, False), (True, False, False)]
)
def test_the_timer_is_hard_where_that_is_offered(pico, offered, asked, hard):
    pico.has_hard_timers = offered
    Stick(26, 27).start(hard=asked)
    assert [alarm.hard for alarm in pico.clock.alarms] == [hard]


@pytest.mark.parametrize("rates", [(1000, 250), (300, 200, 1), (1000, 700, 333), (5000, 60)])
def test_one_timer_runs_each_control_at_its_own_rate(pico, rates):
    sources = [Costly(pico, 0) for _ in rates]
    calibration = steadystick.Calibration(EVEN, noise=0)
    for source, rate_hz in zip(sources, rates, strict=True):
        control = steadystick.Axis(source, rate_hz=rate_hz, calibration=calibration, oversample=1)
        control.start()
        control.start()  # a second start changes nothing
    for source in sources:
        source.times.clear()
    began = pico.clock.now_us
    pico.advance_ms(1000.1)
    assert len(pico.clock.alarms) == 1
    for source, rate_hz in zip(sources, rates, strict=True):
        times = sorted(set(source.times))  # at a low rate, a sample reads again at once
        assert len(times) == pytest.approx(rate_hz, abs=1)
        for count, time_us in enumerate(times, 1):
            assert time_us - began == pytest.approx(1e6 * count / rate_hz, abs=260 + time_us / 2000)
    assert (control.late, control.missed) == (0, 0)


def test_stopping_one_leaves_the_others_and_stopping_all_frees_the_timer(pico):
    stick, knob = Stick(26, 27), Axis(28, centered=False, rate_hz=250)
    stick.start()
    knob.start()
    stick.stop()
    stick.stop()
    pico.adc[26] = pico.adc[28] = 65535
    pico.advance_ms(100)
    assert (stick.position, knob.value, knob.missed) == ((0, 0), FULL, 0)
    knob.stop()
    assert not pico.clock.alarms


@pytest.mark.parametrize("hard", [True, False])
@pytest.mark.parametrize("start_us", [0, TICKS - 102_000])
@pytest.mark.parametrize(
    ("stall_ms", "late", "missed"), [(1.3, 0, 0), (1.7, 1, 0), (5.2, 1, 4), (9000.2, 1, 8999)]
)
def test_late_and_missed_samples_are_counted(pico, hard, start_us, stall_ms, late, missed):
    stick = steadystick.Stick(26, 27, rate_hz=1000, check_wires=False)
    pico.clock.now_us = start_us
    stick.start(hard=hard)
    pico.advance_ms(100)
    pico.stall_ms(stall_ms)
    pico.advance_ms(10)
    assert (stick.late, stick.missed) == (late, missed)


@pytest.mark.parametrize("stall_ms", [2, 6, 20])
def test_missed_samples_do_not_upset_the_filter(pico, stall_ms):
    pico.adc[26] = lambda seconds: 10000 + 100_000 * seconds
    axis = steadystick.Axis(
        26, calibration=steadystick.Calibration(EVEN, noise=80), deadzone=0, margin=0
    )
    axis.start()
    pico.advance_ms(200)
    pico.stall_ms(stall_ms)
    for _ in range(40):
        pico.advance_ms(1)
        expected = pico.level(pico.adc[26])
        assert axis.value + 32768 == pytest.approx(expected, abs=250)  # 2.5 ms of the move


@pytest.mark.parametrize(("count", "cost_us", "rate_hz"), [(8, 80, 1000), (2, 65, 5000)])
@pytest.mark.parametrize("stall_ms", [3, 20, 400])
def test_after_a_stall_under_load_all_goes_on(pico, count, cost_us, rate_hz, stall_ms):
    controls = [Axis(Costly(pico, cost_us), rate_hz=rate_hz, **KNOWN) for _ in range(count)]
    for control in controls:
        control.start()
    pico.stall_ms(stall_ms)
    pico.advance_ms(50)
    missed = [control.missed for control in controls]
    assert all(0 < each < (stall_ms + 5) * rate_hz / 1000 for each in missed)
    pico.advance_ms(200)
    assert [control.missed for control in controls] == missed
    assert not any(control.warnings for control in controls)


@pytest.mark.parametrize("grows_later", [False, True])
def test_too_much_work_is_shed_evenly_counted_and_warned_of(pico, grows_later, capsys):
    sources = [Costly(pico, 10 if grows_later else 400) for _ in range(4)]
    controls = [Axis(source, **AWAKE) for source in sources]
    for control in controls:
        control.start()
    pico.advance_ms(20)
    for source in sources:
        source.cost_us = 400
        source.times.clear()
    missed_before = controls[0].missed
    pico.advance_ms(1000)
    taken = [len(source.times) for source in sources]
    assert 0.7 < sum(taken) * 400 / 1e6 < 0.76  # so the program has a quarter
    assert max(taken) - min(taken) <= 1
    assert controls[0].missed - missed_before == pytest.approx(1000 - taken[0], abs=4)
    (warning,) = capsys.readouterr().out.splitlines()
    assert "shed" in warning and "rate_hz" in warning


def test_a_rate_that_would_starve_the_program_is_refused(pico):
    with pytest.raises(ValueError, match=r"rate_hz=2000 is too fast .* give rate_hz=1000 or less"):
        Axis(Costly(pico, 400), rate_hz=2000, **KNOWN).start()
    assert not pico.clock.alarms


class Failing(Source):
    error = None

    def read_u16(self):
        if self.error:
            raise self.error
        return super().read_u16()


@pytest.mark.parametrize("error", [OSError(5), RuntimeError("sensor"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    "first_use", ["x", "y", "position", "pressed", "changed", "stop", "start", "update"]
)
def test_an_error_is_raised_once_and_leaves_rest_and_stops_no_other(pico, error, first_use):
    x, other = Failing(65535), Button(5)
    stick = Stick(x, 27, **KNOWN)
    stick.start()
    other.start()
    x.error, pico.pins[5] = error, 0
    pico.advance_ms(20)
    x.error = None
    assert not stick.running
    with pytest.raises(type(error)):
        getattr(stick, first_use)()
    assert (stick.position, stick.running, other.pressed) == ((0, 0), False, True)
    stick.stop()
    stick.start()
    pico.advance_ms(5)
    assert stick.position == (FULL, 0)


def test_a_full_stack_costs_only_those_samples(pico):
    source = Failing()
    axis = Axis(source, **KNOWN)
    axis.start()
    source.error = RuntimeError("maximum recursion depth exceeded")
    pico.advance_ms(3)
    source.error, source.level = None, 0
    pico.advance_ms(3)
    assert (axis.value, axis.missed) == (-FULL, 3)


def test_a_source_that_allocates_only_later_moves_to_a_soft_timer(pico):
    source = Failing()
    axis = Axis(source, **KNOWN)
    axis.start()
    source.error = MemoryError()
    pico.advance_ms(1)
    source.error, source.level = None, 0
    pico.advance_ms(5)
    assert (axis.value, [alarm.hard for alarm in pico.clock.alarms]) == (-FULL, [False])
    assert "soft timer" in axis.warnings[0]


def test_a_started_control_needs_no_other_reference(pico):
    stick = Stick(26, 27)
    stick.start()
    still_there = weakref.ref(stick)
    del stick
    gc.collect()
    assert still_there().running


def test_position_never_mixes_two_samples_or_two_settings_across_threads():
    stick, x, y = plain(steadystick, shape="square", smoothing=lambda: steadystick.Median(1))
    flipped = Calibration((1, 40000, 65535), (1, 40000, 65535))

    def sample():
        for count in range(4000):
            x.level = y.level = 10000 + 11 * count
            stick.update()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        thread = threading.Thread(target=sample)
        thread.start()
        seen = []
        while thread.is_alive():
            stick.calibration = flipped if len(seen) % 200 else KNOWN["calibration"]
            seen += [stick.position for _ in range(100)]
    finally:
        sys.setswitchinterval(interval)
    assert seen and all(first == second for first, second in seen)


def test_a_stop_in_the_middle_of_a_sample_leaves_rest(pico):
    class Interrupted(steadystick.Median):
        def update(self, sample):
            if pico.seconds > 0.01:
                axis.stop()
            return sample

    axis = Axis(Source(65535), smoothing=Interrupted, **KNOWN)
    axis.start(hard=False)
    pico.advance_ms(20)
    assert (axis.value, axis.running) == (0, False)


def test_a_soft_timer_asks_for_one_tick_at_a_time(pico):
    Axis(Source(), **AWAKE).start(hard=False)
    pico.advance_ms(50)
    assert [alarm.period_us for alarm in pico.clock.alarms] == [0]


@pytest.mark.parametrize("hard", [True, False])
def test_a_read_restarts_a_timer_that_micropython_has_dropped(pico, hard):
    axis = Axis(26, **KNOWN)
    axis.start(hard=hard)
    pico.clock.alarms.clear()
    for pico.adc[26], wait_ms, expected in ((0, 150, -FULL), (65535, 30, FULL)):
        pico.advance_ms(wait_ms)
        assert axis.value == expected


def test_controls_at_a_low_rate_all_get_their_looks(pico, monkeypatch):
    monkeypatch.setattr(viper.micropython, "schedule", pico.clock.schedule)
    sources = [Source(40000, noise=300, seed=seed) for seed in range(4)]
    axes = [Axis(source, rate_hz=20, **KNOWN) for source in sources]
    for axis in axes:
        axis.start()
    pico.advance_ms(20_000)
    assert [axis.noise for axis in axes] == pytest.approx([300] * 4, rel=0.3)


def test_update_from_the_programs_own_timer_is_the_only_sampler(pico):
    stick = Stick(26, 27)
    timer = pico.machine.Timer(freq=333, callback=lambda _: stick.update())
    for pico.adc[26], expected in ((32768, 0), (65535, FULL), (0, -FULL)):
        assert [(stick.x, pico.advance_ms(1))[0] for _ in range(200)][-1] == expected
    timer.deinit()
    assert not (stick.running or pico.clock.alarms)


def test_a_panel_needs_no_options(pico, capsys):
    select = (2, 3, 4, 5)
    pots = [pico.stick(f"26:{channel}", select=select, noise=90) for channel in range(16)]
    knobs = [steadystick.Knob(channel) for channel in steadystick.Mux(26, select=select)]
    buttons = [Button(pin) for pin in range(6, 18)]
    for control in knobs + buttons:
        control.start()
    for place, expected in ((1, 127), (-1, 0)):
        for pot in pots:
            pot.move(place, ms=300)
        pico.advance_ms(350)
        assert [knob.value for knob in knobs] == [expected] * 16
    assert capsys.readouterr().out == ""


class LoadCell(Source):
    """It has a new reading 80 times a second, and a read waits for the next."""

    taken = -1

    def read_u16(self):
        if time.ticks_us() // 12_500 == self.taken:
            time.sleep_us(12_500 - time.ticks_us() % 12_500)
        self.taken = time.ticks_us() // 12_500
        return super().read_u16()


@pytest.mark.parametrize("begin", ["read", "start", "gamepad", "update"])
def test_a_slow_source_gets_a_rate_that_fits_it(pico, begin):
    cell = LoadCell(0)
    brake = Axis(cell, centered=False)
    if begin != "read":
        getattr(
            Gamepad(triggers=[brake]) if begin == "gamepad" else brake,
            "update" if begin == "update" else "start",
        )()
    for cell.level in (0, 65535, 0):
        began = pico.seconds
        value = (begin == "update" and brake.update(), brake.value)[1]
        assert pico.seconds - began <= 0.0126
        pico.advance_ms(100)
        value = (begin == "update" and brake.update(), brake.value)[1]
        assert value == cell.level // 2
    assert brake.running == (begin != "update") and brake.oversample == 1 and not brake.warnings
    assert not any(alarm.hard for alarm in pico.clock.alarms)


@pytest.mark.parametrize("until_next_us", [300, 3000, 12_000])
def test_its_rate_does_not_depend_on_when_its_next_reading_is_due(pico, until_next_us):
    time.sleep_us(25_000 - time.ticks_us() % 12_500 - until_next_us)
    assert Axis(LoadCell(), centered=False).rate_hz == pytest.approx(0.4 * 80, abs=2)


@pytest.mark.parametrize("options", [{"rate_hz": 500}, {"rate_hz": 100, "oversample": 4}])
def test_values_that_cannot_work_are_refused_with_ones_that_do(pico, options):
    with pytest.raises(ValueError, match="too fast") as refusal:
        Axis(LoadCell(), **options).start()
    advised = int(re.search(r"give rate_hz=(\d+)", str(refusal.value))[1])
    Axis(LoadCell(), **options | {"rate_hz": advised}).start()
