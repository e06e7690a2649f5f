"""`failsafe=True`: the wait for rest, and each sign of a fault."""

from types import SimpleNamespace

import numpy as np
import pytest

import steadystick
from checked import library as checked
from rig import FULL, Source, drive, glide, plain, shared_trace

NARROW, RAIL_TO_RAIL = (7000, 33000, 60700), (0, 33000, 65535)
each_travel = pytest.mark.parametrize("travel", [NARROW, RAIL_TO_RAIL])


def armed(travel=NARROW, library=steadystick, noise=80, **options):
    stick, *sources = plain(
        library, travel=travel, noise=noise, failsafe=True, deadzone=5, **options
    )
    drive(stick, sources, [(33000, 33000)] * 100)
    return stick, sources


@each_travel
@pytest.mark.parametrize("smoothing", [None, lambda: steadystick.SlidingAverage(2)])
@pytest.mark.parametrize(("rail", "wire"), [(65400, "ground wire"), (250, "3V3 wire")])
def test_a_broken_supply_wire_never_gives_any_output(travel, smoothing, rail, wire):
    stick, sources = armed(travel, smoothing=smoothing)
    assert not drive(stick, sources, [(rail, rail)] * 500).any()
    assert wire in stick.fault


@each_travel
@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_nor_does_one_that_breaks_in_the_middle_of_a_sample(travel, share):
    stick, sources = armed(travel)
    levels = [(33000, 33000 + share * 32500)] + [(33000, 65500)] * 50
    assert not drive(stick, sources, levels).any()
    assert stick.fault.startswith("y ")


@each_travel
@pytest.mark.parametrize("stall_ms", [0, 3])
def test_a_break_in_a_gap_is_not_bridged_into_a_move(pico, travel, stall_ms):
    pico.adc[26] = pico.adc[27] = 33000
    stick = steadystick.Stick(
        26, 27, calibration=steadystick.Calibration(travel, travel, 80), failsafe=True
    )
    stick.start()
    pico.advance_ms(200)
    pico.stall_ms(stall_ms)
    pico.adc[26] = 65535
    assert {(pico.advance_ms(0.5), stick.position)[1] for _ in range(50)} == {(0, 0)}
    assert "GP26" in stick.fault


@each_travel
def test_powered_on_with_a_wire_off_it_is_a_fault_from_the_first(travel):
    calibration = steadystick.Calibration(travel, travel, 80)
    sources = Source(65535), Source(65535)
    stick = steadystick.Stick(*sources, calibration=calibration, failsafe=True)
    assert stick.position == (0, 0)
    assert "ground wire" in stick.fault
    assert not drive(stick, sources, [(65535, 65535)] * 300).any()
    assert stick.fault
    drive(stick, sources, [(33000, 33000)] * 200)
    assert stick.fault is None


@pytest.mark.parametrize(
    ("level", "is_fault"), [(3000, True), (4500, False), (63500, False), (64300, True)]
)
def test_a_sixteenth_past_the_travel_is_a_fault_however_gently_it_comes(level, is_fault):
    stick, sources = armed(noise=0)  # the limits are 7000 - 3356, and 60700 + 3356
    x = np.r_[glide(33000, level, 300), [level] * 20]
    outputs = drive(stick, sources, np.c_[x, np.full(len(x), 33000)])
    assert outputs[-1].any() != is_fault
    assert ("outside its travel" in (stick.fault or "")) == is_fault


def test_a_rail_just_past_the_travel_is_a_fault():
    stick, sources = armed((3500, 33000, 62000))
    drive(stick, sources, glide((33000, 33000), (300, 33000), 300))
    assert "outside its travel" in stick.fault


def test_a_break_while_it_is_held_at_the_other_rail_is_a_fault():
    stick, sources = armed(RAIL_TO_RAIL)
    drive(stick, sources, glide((33000, 33000), (0, 33000), 200))
    assert drive(stick, sources, [(65535, 33000)] * 5)[:, 0].tolist() == [-FULL, 0, 0, 0, 0]
    assert "jumped to a rail" in stick.fault


def test_a_throttle_may_drop_to_its_zero_end_at_a_rail():
    axis, source = plain(
        steadystick, "Axis", RAIL_TO_RAIL, failsafe=True, centered=False, deadzone=5
    )
    levels = np.r_[[0] * 100, glide(0, 40000, 100), [0] * 20, glide(0, 40000, 30)]
    assert drive(axis, [source], levels)[-1] > 0.5 * FULL
    assert axis.fault is None


@pytest.mark.parametrize("spike", [0, 65535])
def test_a_lone_spike_freezes_one_sample_and_is_no_fault(spike):
    stick, sources = armed(noise=0, smoothing=lambda: steadystick.SlidingAverage(1), snapback=False)
    (*_, held) = drive(stick, sources, glide((33000, 33000), (50000, 33000), 100))[:, 0]
    outputs = drive(stick, sources, [(spike, 33000)] + [(50000, 33000)] * 20)[:, 0]
    assert outputs == pytest.approx(held, abs=20) and held > 0.5 * FULL
    assert stick.fault is None


@pytest.mark.parametrize("rate_hz", [250, 1000])
@pytest.mark.parametrize(("hertz", "size", "noise"), [(50, 6000, 1500), (60, 4000, 300)])
def test_a_floating_wiper_is_a_fault_within_two_seconds_until_it_is_mended(
    rate_hz, hertz, size, noise
):
    stick, sources = armed(RAIL_TO_RAIL, rate_hz=rate_hz)
    sources[0].noise = noise
    x = 22000 + size * np.sin(2 * np.pi * hertz * np.arange(3 * rate_hz) / rate_hz)
    outputs = drive(stick, sources, np.c_[x, np.full(len(x), 33000)])
    assert not outputs[2 * rate_hz :].any()
    assert "floating" in stick.fault
    sources[0].noise = 80
    drive(stick, sources, [(33000, 33000)] * 2 * rate_hz)
    assert stick.armed and stick.fault is None


def test_one_fault_prints_once(capsys):
    stick, sources = armed()
    drive(stick, sources, [(65535, 33000)] * 30 + [(65535, 65535)] * 30 + [(0, 0)] * 30)
    assert capsys.readouterr().out.count("\n") == 1
    assert stick.fault.startswith("x ") and "ground wire" in stick.fault


@each_travel
@pytest.mark.parametrize("farads", [0, 100e-9])
@pytest.mark.parametrize("wire", ["ground", "supply"])
def test_so_does_one_that_the_wire_check_finds_too(pico, capsys, travel, farads, wire):
    wires = pico.stick(26, 27, farads=farads)
    stick = steadystick.Stick(
        26, 27, calibration=steadystick.Calibration(travel, travel, 80), failsafe=True
    )
    assert [(stick.armed, pico.advance_ms(1))[0] for _ in range(200)][-1]
    wires.cut(wire)
    outputs = [(pico.advance_ms(1), stick.position)[1] for _ in range(500)]
    assert set(outputs[10:]) == {(0, 0)} and stick.fault
    assert capsys.readouterr().out.count("\n") == 1
    wires.mend()
    pico.advance_ms(1000)
    assert stick.armed


def test_a_jump_is_left_to_the_wire_check_where_that_can_test_it(pico):
    wires = pico.stick(26, 27)
    stick = steadystick.Stick(26, 27, failsafe=True)
    stick.start()
    pico.advance_ms(500)
    wires.move(1, 0)
    pico.advance_ms(100)
    assert stick.fault is None and stick.x > 0.95 * FULL


@pytest.mark.parametrize(("rate_hz", "samples"), [(10, 1), (100, 5), (1000, 50)])
def test_the_wait_for_rest_is_50_ms(rate_hz, samples):
    stick, *_ = plain(steadystick, travel=NARROW, failsafe=True, deadzone=5, rate_hz=rate_hz)
    stick.stop()
    stick.update()  # the first sample at rest
    states = [(stick.armed, stick.update())[0] for _ in range(100)]
    assert states.index(True) == samples


@pytest.mark.parametrize("throttle", [0, 14000])
def test_a_gimbal_with_its_throttle_down_is_told_to_use_an_uncentred_axis(capsys, throttle):
    calibration = steadystick.Calibration(RAIL_TO_RAIL, (throttle, 33000, 65535 - throttle), 80)
    stick = steadystick.Stick(
        Source(33000), Source(throttle), calibration=calibration, failsafe=True
    )
    assert stick.position == (0, 0) and not stick.armed
    assert "an Axis of its own, with centered=False" in capsys.readouterr().out


def test_an_uncalibrated_throttle_that_stops_short_is_told_to_calibrate():
    axis = steadystick.Axis(Source(14000, 80), centered=False, failsafe=True)
    assert "calibrate it" in axis.warnings[0] and not axis.armed


@pytest.mark.parametrize(
    ("kind", "options", "rest"),
    [
        ("Stick", {}, 33000),
        ("Axis", {"centered": False}, 7000),
        ("Axis", {"centered": False, "invert": True}, 60700),
    ],
)
def test_held_at_power_on_it_reads_zero_until_it_has_rested(kind, options, rest):
    count = 2 if kind == "Stick" else 1
    sources = [Source(50000, 80, seed) for seed in range(count)]
    calibration = steadystick.Calibration(NARROW, NARROW, 80)
    control = getattr(steadystick, kind)(
        *sources, calibration=calibration, failsafe=True, **options
    )
    assert "not at rest" in control.warnings[0]
    through = np.r_[[50000] * 300, glide(50000, rest, 60), glide(rest, 50000, 60), [50000] * 100]
    assert not drive(control, sources, np.c_[(through,) * count]).any()
    assert control.fault is None
    assert drive(control, sources, np.c_[([rest] * 100 + [50000] * 5,) * count])[-1].all()


def test_after_a_fault_it_waits_for_sound_readings_and_then_for_rest():
    stick, sources = armed()
    assert drive(stick, sources, [(50000, 33000)] * 20)[-1, 0] > 0
    outputs = drive(stick, sources, [(0, 33000)] * 2 + [(50000, 33000)] * 500)
    assert not outputs[1:].any() and stick.fault
    drive(stick, sources, [(33000, 33000)] * 150)
    assert stick.fault is None
    assert drive(stick, sources, [(60700, 33000)] * 20)[-1, 0] > 0.98 * FULL


def test_a_source_that_raises_is_a_fault_and_it_recovers(pico):
    errors = []

    def read_over_a_bus():
        if errors:
            raise errors.pop()
        return level

    level = 32768
    axis = steadystick.Axis(SimpleNamespace(read_u16=read_over_a_bus), failsafe=True)
    axis.start()
    pico.advance_ms(100)
    level = 50000
    pico.advance_ms(10)
    assert axis.value
    errors.append(OSError(5))
    pico.advance_ms(300)
    assert (axis.value, "bus" in axis.fault) == (0, True)
    level = 32768
    pico.advance_ms(200)
    level = 50000
    pico.advance_ms(10)
    assert axis.value and axis.fault is None
    axis.deadzone = 8  # which is no reason to stop
    pico.advance_ms(2)
    assert axis.value
    axis.stop()
    assert axis.value == 0
    axis.start()
    pico.advance_ms(100)
    assert axis.value == 0


def test_a_source_that_goes_on_raising_at_rest_never_arms():
    stick, sources = armed()
    sources[0].play([None])  # which cannot be rounded
    for _ in range(200):
        stick.update()
        assert not stick.armed and "raised an error" in stick.fault


def test_without_failsafe_there_is_no_fault():
    stick, *sources = plain(steadystick, travel=NARROW)
    assert drive(stick, sources, [(65535, 65535)] * 5)[-1].all()
    assert stick.fault is None


def test_a_spike_in_the_fastest_part_of_a_flick_is_no_fault():
    stick, sources = armed(RAIL_TO_RAIL)
    flick = np.r_[glide(33000, 2000, 30), 4000, 11700, 21000, 35000, 65535, 50000, 55000]
    drive(stick, sources, np.c_[flick, np.full(len(flick), 33000)])
    assert stick.fault is None


@pytest.mark.parametrize("spike", [0, 20000, 45000])
@pytest.mark.parametrize("place", range(2, 10))
def test_nor_is_one_as_a_flick_meets_a_rail(place, spike):
    stick, sources = armed(RAIL_TO_RAIL)
    flick = np.minimum(33000 + 4500 * np.arange(20), 65535)
    flick[place] = spike
    assert drive(stick, sources, np.c_[flick, np.full(len(flick), 33000)])[-1, 0] > 0.9 * FULL
    assert stick.fault is None


def test_an_old_jump_says_nothing_of_a_push_that_a_slow_loop_did_not_see(pico):
    stick, sources = armed(RAIL_TO_RAIL)
    for sources[0].level, gap_ms in [(33000, 1)] * 99 + [(50000, 1)] * 30 + [(0, 100)] * 3:
        pico.advance_ms(gap_ms)
        stick.update()
    assert stick.fault is None and stick.x < -0.95 * FULL


def hard_use(seconds, seed, ring):
    """15 ms flicks to corners, holds, releases, lone spikes, and noise that grows tenfold."""
    random = np.random.default_rng(seed)
    parts, place = [np.zeros((200, 2))], np.zeros(2)
    while sum(map(len, parts)) < 1000 * seconds:
        end = random.choice([-1.05, 0, 1.05], 2)
        straight = np.linspace(place, end, 16)[1:]
        parts += [glide(place, end, 15) if random.random() < 0.5 else straight]
        parts += [np.tile(end, (random.integers(20, 300), 1))]
        place = end
        if random.random() < 0.4:
            parts += [np.outer(ring, place), np.zeros((random.integers(1, 200), 2))]
            place = np.zeros(2)
    levels = 33000 + 32700 * np.concatenate(parts)
    levels += (
        random.normal(0, 1, levels.shape)
        * np.where(np.arange(len(levels)) % 9000 < 4000, 80, 800)[:, None]
    )
    spikes = np.cumsum(random.integers(3, 400, len(levels) // 210))
    spikes = spikes[(spikes > 200) & (spikes < len(levels))]
    levels[spikes, spikes % 2] = random.choice([0, 20000, 45000, 65535], len(spikes))
    return levels


@pytest.mark.slow
@pytest.mark.parametrize("real", [False, True])
def test_hard_use_is_no_fault(real):
    ring = np.exp(-np.arange(150) / 37) * np.cos(np.arange(150) * 0.38)  # 60 Hz, and 80% back
    if real:
        trace = shared_trace("gamecube_release_1khz.csv")
        ring = np.loadtxt(trace, delimiter=",", skiprows=1)[:, 1] / -100
    stick, sources = armed(RAIL_TO_RAIL, steadystick, noise=0)
    for sources[0].level, sources[1].level in hard_use(60, 1, ring).tolist():
        stick.update()
        assert stick.fault is None


@pytest.mark.parametrize("throttle", [-1, -0.57])  # at its rail, and at 14000
def test_an_uncalibrated_gimbal_on_sound_wires_is_told_so_too(pico, capsys, throttle):
    pico.stick(26, 27, noise=80).move(0, throttle)
    pico.advance_ms(10)
    stick = steadystick.Stick(26, 27, range=(1000, 2000), failsafe=True)
    assert not any((pico.advance_ms(1), stick.armed)[1] for _ in range(1000))
    assert "an Axis of its own, with centered=False" in capsys.readouterr().out


def test_hard_use_overflows_nothing():
    stick, sources = armed(RAIL_TO_RAIL, checked, noise=0)
    drive(stick, sources, hard_use(1, 2, np.zeros(1)))
    assert stick.fault is None


@pytest.mark.parametrize("rate_hz", [100, 250, 500, 1000])
def test_flicks_from_corner_to_corner_are_not_a_floating_pin(rate_hz):
    stick, sources = armed(RAIL_TO_RAIL, rate_hz=rate_hz)
    ends = [33000] + [0, 65535] * 60
    durations_ms = np.random.default_rng(0).integers(15, 60, len(ends))
    path = np.concatenate(list(map(glide, ends, ends[1:], durations_ms)))[:: 1000 // rate_hz]
    drive(stick, sources, np.c_[path, path])
    assert stick.noise < 100 and not stick.warnings


@pytest.mark.parametrize("loop_ms", [10, 50, 100])
@pytest.mark.parametrize(("wire", "held"), [("supply", 1), ("supply", 0.3), ("ground", -0.5)])
def test_a_mended_stick_that_is_still_held_stays_disarmed(pico, loop_ms, wire, held):
    wires = pico.stick(26, 27)
    stick = steadystick.Stick(26, 27, failsafe=True)

    def is_ever_armed():
        armed = []
        for _ in range(1000 // loop_ms):
            stick.update()
            armed.append(stick.armed)
            pico.advance_ms(loop_ms)
        return any(armed)

    assert is_ever_armed()
    wires.move(0, held)
    is_ever_armed()
    wires.cut(wire)
    is_ever_armed()
    wires.mend()
    assert not is_ever_armed()
