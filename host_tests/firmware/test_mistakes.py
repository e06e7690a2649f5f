"""A beginner's mistake is refused, and the error says what to write."""

import inspect
import json
from pathlib import Path

import pytest

import steadystick
from rig import FULL
from steadystick import Axis, Button, Gamepad, Knob, Mux, Stick, calibrate

MADE = [
    "Stick(26, 27)",
    "Axis(26)",
    "Knob(26)",
    "Button(5)",
    "Dpad(Stick(26, 27))",
    "Cursor(Stick(26, 27))",
    "Mux(26, (2, 3))",
    "Gamepad(buttons=[Button(5)])",
    "Calibration((0, 1, 2))",
    "Spring(20)",
    "AdaptiveSpring(9)",
    "Median()",
    "SlidingAverage(3)",
    "WeightedAverage([1])",
    "Chain(Median())",
]
PUBLIC = {name: getattr(steadystick, name) for name in dir(steadystick)}


@pytest.mark.parametrize("text", MADE)
def test_an_attribute_that_a_class_lacks_is_refused_but_a_subclass_may_have_its_own(pico, text):
    kind = text.partition("(")[0]
    with pytest.raises(AttributeError, match=f"{kind} has no attribute sped"):
        eval(text, PUBLIC).sped = 5
    own = eval(text, PUBLIC | {kind: type("Own", (PUBLIC[kind],), {"__module__": __name__})})
    own.sped = own.angle = 5
    assert (own.sped, own.angle) == (5, 5)


def test_what_can_only_be_read_says_so(pico):
    with pytest.raises(AttributeError, match="angle can only be read"):
        Stick(26, 27).angle = 3


@pytest.mark.parametrize(
    "text",
    [
        *(f"Stick(26, 27, {name}='False')" for name in ("invert_x", "failsafe", "check_wires")),
        *(f"Axis(26, {name}='no')" for name in ("invert", "centered", "snapback", "track_center")),
        "setattr(Stick(26, 27), 'invert_y', 'False')",
        "Stick(26, 27).start(hard='False')",
        "Button(5, pull_up='False')",
        "calibrate(26, centered='False')",
    ],
)
def test_a_yes_or_no_option_refuses_text(pico, text):
    with pytest.raises(ValueError, match="must be True or False"):
        eval(text, PUBLIC)


def test_a_button_on_an_axiss_pin_is_refused(pico):
    mux = Mux(26, (2, 3))
    for sources, pin, owner in (
        ((26, 27), 27, "an axis has GP27"),
        ((26, 27), pico.machine.Pin(26), "an axis has GP26"),
        ((mux[0], mux[1]), 3, "the Mux has GP3"),
    ):
        with pytest.raises(ValueError, match="button needs a pin of its own, and " + owner):
            Stick(*sources, button=pin)


def test_a_pull_is_not_taken_for_a_rate(pico):
    for pull in (pico.machine.Pin.PULL_UP, pico.machine.Pin.PULL_DOWN):
        with pytest.raises(ValueError, match="pull_up=False"):
            Button(14, pull)


def test_a_gamepads_y_and_its_hat_both_say_up(pico):
    from hosts import decode

    stick = Stick(26, 27)
    pad = Gamepad(sticks=[stick], dpad=steadystick.Dpad(stick))
    pad.start()
    pico.adc[27] = 65535
    for _ in range(50):
        pico.advance_ms(1)
        pad.update()
    report = decode(pico.usb.descriptor, pico.usb.reports[-1])
    assert (report["y"], report["hat"]) == (-FULL, 0)  # HID counts y downward, and the hat from up


def test_a_knob_does_not_borrow_a_sticks_travel_as_an_axis_does(pico):
    narrow = [20000, 32768, 45000]
    saved = {"version": 1, "pins": {"26,27": {"x": narrow, "y": narrow}}}
    Path("steadystick.json").write_text(json.dumps(saved))
    pico.adc[26] = 16384
    assert Knob(26, 101).value == pytest.approx(25, abs=2)
    assert Axis(26).value == -FULL


@pytest.mark.parametrize("rest", [0, 2500, 65535])
def test_calibrating_a_knob_as_a_stick_names_the_option(pico, rest):
    pico.adc[28] = lambda now: rest if now < 2.5 else 32768
    with pytest.raises(ValueError, match="give centered=False"):
        calibrate(28, seconds=1)


def test_an_axiss_fault_has_its_name_or_its_pin(pico):
    wires = pico.stick(26, 27)
    axes = Axis(26, name="throttle"), Axis(27)
    wires.cut("x")
    wires.cut("y")
    for axis in axes:
        axis.start()
    pico.advance_ms(300)
    assert [axis.fault.partition(" is ")[0] for axis in axes] == ["throttle (GP26)", "GP27"]


def test_the_classes_agree_on_each_option_and_declare_it():
    own_defaults = {Axis: {"track_center", "snapback"}, Knob: {"centered", "deadzone", "margin"}}
    for kind, like in ((Axis, Stick), (Knob, Axis)):
        options, others = (inspect.signature(each).parameters for each in (kind, like))
        differ = {n for n in options.keys() & others if options[n].default != others[n].default}
        assert differ == own_defaults[kind]
    for kind in (Stick, Axis, Knob):
        declared = {name for each in kind.__mro__ for name in vars(each).get("__annotations__", ())}
        assert set(inspect.signature(kind).parameters) - declared <= {"x", "y", "source", "steps"}


def test_the_adcs_fourth_channel_is_gp29(pico, monkeypatch):
    monkeypatch.setattr("steadystick.inputs.pins._has_a_radio", lambda: True)
    with pytest.raises(ValueError, match="GP29 is not free"):
        Axis(pico.machine.ADC(3))


def test_a_muxs_channel_is_named_when_it_is_refused_as_a_button(pico):
    with pytest.raises(ValueError, match="got <channel 3 of the Mux on GP26>"):
        Button(Mux(26, (2, 3))[3])
