"""A control's life: its options, and stopping, failing and starting again."""

import gc
import re
import weakref

import numpy as np
import pytest

import steadystick
from rig import EVEN, FULL, ROOT, Source, drive, glide, plain
from steadystick import Axis, Button, Calibration, Knob, Mux, Stick
from steadystick.support import viper

MIDDLE = 32768
KINDS = {Stick: (26, 27), Axis: (26,), Knob: (26,)}
LIVE = "deadzone margin shape curve anti_deadzone axis_snap invert invert_x invert_y calibration"
LIVE += " range rotate"


def options_of(kind):
    """Return each default, as docs/api.md gives it."""
    manual = (ROOT / "docs" / "api.md").read_text().split("### ")[0]
    words = {"none": None, "the saved one": None}
    options = {
        name: words[default] if default in words else eval(default.strip("`").split(", or")[0])
        for names, default in re.findall(
            r"^\| (`[^|]*`) \| ([^|]*) \|[^|]*\|[^|]*\|$", manual, re.M
        )
        for name in re.findall(r"`(\w+)`", names)
    }
    assert len(options) == 22
    if kind is not Stick:
        for name in ("shape", "axis_snap", "rotate", "invert_x", "invert_y"):
            del options[name]
        options |= {"invert": False, "centered": True, "snapback": False, "track_center": False}
    return options | ({"centered": False, "deadzone": 2, "margin": 2} if kind is Knob else {})


@pytest.mark.parametrize("kind", KINDS)
def test_every_option_reads_back_and_is_either_live_or_refuses_to_be_set(pico, kind):
    control = kind(*KINDS[kind])
    for name, default in options_of(kind).items():
        assert name in ("calibration", "range") or getattr(control, name) == default
        if name in LIVE.split():
            setattr(control, name, getattr(control, name))
        else:
            with pytest.raises(AttributeError, match=f"{name} is fixed"):
                setattr(control, name, default)


def test_another_kinds_option_is_an_error(pico):
    with pytest.raises(AttributeError, match="Stick has no attribute invert"):
        Stick(26, 27).invert = True
    with pytest.raises(AttributeError, match="Axis has no attribute shape"):
        Axis(26).shape = "square"
    with pytest.raises(AttributeError):
        Button(5).rate_hz = 50


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize("smoothing", [None, lambda: steadystick.Spring(30)])
def test_stop_leaves_rest_and_what_follows_never_shows_the_old_push(pico, started, smoothing):
    stick = steadystick.Stick(26, 27, button=22, smoothing=smoothing)
    pico.adc[26], pico.pins[22] = 65535, 0
    if started:
        stick.start()
    for _ in range(300):
        pico.advance_ms(1) if started else stick.update()
    assert (stick.position, stick.pressed) == ((FULL, 0), True)
    stick.stop()
    pico.advance_ms(50)
    assert (stick.position, stick.pressed, stick.changed()) == ((0, 0), False, False)
    assert not stick.armed
    pico.adc[26], pico.adc[27] = 32768, 0
    stick.start() if started else stick.update()
    assert (stick.position, stick.pressed, stick.presses) == ((0, -FULL), True, 1)


def test_it_reads_rest_while_it_is_being_calibrated(pico):
    stick = Stick(26, 27)
    stick.start()
    pico.adc[26] = 65535
    pico.advance_ms(20)
    seen = []
    with pytest.raises(ValueError, match="rests at 65535"):
        stick.calibrate(say=lambda _: seen.append(stick.position))
    assert (seen, stick.running, stick.position) == ([(0, 0)], True, (FULL, 0))


class Failing(Source):
    is_broken = False

    def read_u16(self):
        if self.is_broken:
            raise OSError(5)
        return super().read_u16()


def test_a_knob_keeps_its_value_through_an_error_a_stop_and_a_start(pico):
    source = Failing(45000)
    knob = steadystick.Knob(source)
    knob.start()
    assert knob.value == 88
    source.is_broken = True
    pico.advance_ms(5)
    with pytest.raises(OSError):
        knob.stop()
    assert knob.value == 88
    source.is_broken = False
    knob.start()
    pico.advance_ms(5)
    assert knob.value == 88


def test_a_start_that_fails_leaves_rest(pico):
    source = Failing(65535)
    axis = Axis(source, calibration=Calibration(EVEN, noise=0))
    source.is_broken = True
    with pytest.raises(OSError):
        axis.start()
    assert (axis.value, axis.running) == (0, False)


def test_an_axis_that_is_inverted_later_is_as_if_made_that_way():
    options = {"centered": False, "track_center": True, "deadzone": 5, "rate_hz": 100}
    later, source = plain(steadystick, "Axis", **options)
    made, its_source = plain(steadystick, "Axis", invert=True, **options)
    drive(later, [source], [32768] * 5)
    later.invert = True
    wander = np.r_[glide(32768, 65535, 20), np.linspace(65535, 60000, 6000), [20000] * 50]
    outputs = drive(later, [source], wander)
    assert not outputs[30:6000].any()
    assert outputs[-1] == pytest.approx(drive(made, [its_source], wander)[-1], abs=2) != 0


@pytest.mark.parametrize("name", ["invert_x", "deadzone", "calibration"])
def test_setting_an_option_to_its_own_value_does_nothing(pico, name):
    stick = Stick(26, 27, failsafe=True)
    stick.start()
    for step in range(30):
        pico.adc[26] = 32768 if step < 15 else 50000
        setattr(stick, name, getattr(stick, name))
        pico.advance_ms(10)
    assert stick.x > FULL // 2


@pytest.mark.parametrize("invert", [False, True])
def test_a_knob_gives_every_step_that_its_source_can_tell_apart(invert):
    source = Source(30000)
    calibration = Calibration((0, 9, 65535), noise=0)
    knob = Knob(source, 65536, calibration=calibration, oversample=1, invert=invert)
    values = drive(knob, [source], np.arange(30000, 34000))[500:]
    assert len(set(values)) == len(values)
    assert (np.diff(values) * (-1 if invert else 1) > 0).all()


def test_import_star_gives_every_public_name():
    names = {}
    exec("from steadystick import *", names)
    assert {"Knob", "Mux", "Button", "Stick", "FULL", "calibrate"} <= set(names)
    assert not hasattr(steadystick, "Joystick")


def test_a_button_that_was_let_go_while_stopped_never_reads_as_down(pico):
    button, pico.pins[5] = steadystick.Button(5), 0
    assert [(button.update(), button.pressed)[1] for _ in range(20)][-1]
    button.stop()
    pico.pins[5] = 1
    assert not any((button.update(), button.pressed)[1] for _ in range(20))


def test_a_new_control_on_the_same_pins_frees_one_that_only_a_read_started(pico):
    def read_once():
        stick = Stick(26, 27)
        assert stick.x == 0
        return weakref.ref(stick)

    started, elsewhere = Axis(27), Axis(28)
    started.start()
    assert elsewhere.value == 0
    made = [read_once() for _ in range(4)]
    gc.collect()
    assert [each() is not None for each in made] == [False, False, False, True]
    assert started.running and elsewhere.running


def test_a_control_that_made_way_starts_again_when_it_is_read(pico):
    old = Stick(26, 27)
    assert old.x == 0
    Axis(26)
    pico.adc[26] = 65535
    assert (old.running, old.x, old.running) == (False, FULL, True)


def test_a_program_that_only_reads_goes_on_after_an_error(pico):
    source = Failing()
    axis = Axis(source)
    assert axis.value == 0
    source.is_broken = True
    pico.advance_ms(5)
    for _ in range(2):
        with pytest.raises(OSError):
            _ = axis.value
    source.is_broken, source.level = False, 65535
    assert (axis.value, axis.running) == (FULL, True)


def test_with_no_timer_free_each_read_takes_a_sample(pico):
    timers = [pico.machine.Timer(-1, freq=1) for _ in range(16)]
    stick = Stick(26, 27)
    for pico.adc[26], expected in ((65535, FULL), (MIDDLE, 0), (0, -FULL)):
        pico.advance_ms(100)
        assert (stick.x, stick.running) == (expected, False)
    with pytest.raises(OSError):
        stick.start()
    timers[0].deinit()
    stick.start()
    assert stick.running


def test_a_first_read_in_an_interrupt_takes_its_own_sample_and_starts_no_timer(pico, monkeypatch):
    stick, pico.adc[26], later = Stick(26, 27), 65535, []
    with monkeypatch.context() as interrupt:
        interrupt.setattr(viper.micropython, "heap_unlock", lambda: 1)
        interrupt.setattr(viper.micropython, "schedule", lambda *call: later.append(call))
        assert (stick.x, stick.running) == (FULL, False)
    function, argument = later[0]
    function(argument)
    assert stick.running


def test_sixteen_faders_start_in_under_a_second(pico):
    mux = Mux(26, select=(2, 3, 4, 5))
    for channel in range(16):
        pico.stick(f"26:{channel}", select=(2, 3, 4, 5))
    assert [Knob(each).value for each in mux] == pytest.approx([63.5] * 16, abs=1)
    assert pico.seconds < 0.5


def test_running_out_of_memory_at_start_says_how_much_is_needed():
    class Greedy(Source):
        def read_u16(self):
            raise MemoryError

    with pytest.raises(MemoryError, match=r"buffer first.* 5. kB"):
        Axis(Greedy())


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match="dead_zone"):
        Stick(Source(), Source(), dead_zone=3)
