"""Angles, clicks, waiting, functions as sources, and what a control says of itself."""

import asyncio
import math

import pytest

import steadystick
from rig import FULL
from steadystick import Axis, Button, Knob, Stick


def push(pico, degrees, size):
    pico.adc[26] = round(32768 + 32767 * size * math.cos(math.radians(degrees)))
    pico.adc[27] = round(32768 + 32767 * size * math.sin(math.radians(degrees)))
    pico.advance_ms(300)


@pytest.mark.parametrize("ends", [None, (0, 180), (1.0, -1.0)])
@pytest.mark.parametrize("degrees", [0, 30, 90, 180, 225, 270, 358])
def test_angle_and_magnitude_follow_the_push_whatever_the_range(pico, degrees, ends):
    stick = Stick(26, 27, range=ends)
    assert (stick.angle, stick.magnitude) == (None, 0.0)
    push(pico, degrees, 0.51)
    assert stick.angle == pytest.approx(degrees, abs=0.2)
    assert stick.magnitude == pytest.approx((0.51 - 0.05) / 0.92, abs=0.003)
    push(pico, degrees, 1)
    assert stick.magnitude == 1.0


def test_an_axis_has_a_magnitude_and_no_angle(pico):
    axis = Axis(26)
    axis.start()
    push(pico, 180, 1)
    assert axis.magnitude == 1.0 and not hasattr(axis, "angle")


@pytest.fixture(params=["Button", "Stick"])
def clicker(request, pico):
    control = Button(22) if request.param == "Button" else Stick(26, 27, 22)
    control.start()
    return control


def test_was_pressed_tells_of_a_click_once_even_after_it_is_over(pico, clicker):
    told = [clicker.was_pressed()]
    for pico.pins[22] in (0, 1):
        pico.advance_ms(30)
    told += [clicker.was_pressed(), clicker.was_pressed()]
    for pico.pins[22] in (0, 0, 1):
        pico.advance_ms(30)
        told.append(clicker.was_pressed())
    assert told == [False, True, False, True, False, False]


def test_held_ms_counts_from_each_press(pico, clicker):
    for down_ms in (700, 40, 5000):
        assert clicker.held_ms == 0
        pico.pins[22] = 0
        pico.advance_ms(down_ms)
        assert clicker.held_ms == pytest.approx(down_ms, abs=10)
        pico.pins[22] = 1
        pico.advance_ms(30)


def told_tasks(wait, act):
    """Return how many of three waiting tasks have been told, before and after `act`."""

    async def main():
        tasks = [asyncio.create_task(wait()) for _ in range(3)]
        await asyncio.sleep(0.03)
        before = sum(task.done() for task in tasks)
        act()
        await asyncio.sleep(0.03)
        return before, sum(task.done() for task in tasks)

    return asyncio.run(main())


def test_every_task_that_waits_is_told_of_a_click_that_it_slept_through(pico, clicker):
    def click():
        for pico.pins[22] in (0, 1):
            pico.advance_ms(30)

    assert told_tasks(clicker.wait_for_press, click) == (0, 3)
    if isinstance(clicker, Button):
        assert told_tasks(clicker.wait_for_change, click) == (0, 3)


@pytest.mark.parametrize("make", [lambda: Stick(27, 26), lambda: Knob(26)])
def test_every_task_that_waits_is_told_of_a_move(pico, make):
    control = make()
    assert told_tasks(control.wait_for_change, lambda: push(pico, 0, 1)) == (0, 3)
    assert control.changed()


def test_waiting_for_a_button_that_it_lacks_is_refused(pico):
    with pytest.raises(ValueError, match="button="):
        Stick(26, 27).wait_for_press()


def test_a_function_is_a_source():
    reading = 32768
    axis = Axis(lambda: reading)
    reading = 65535
    for _ in range(20):
        axis.update()
    assert axis.value == FULL
    with pytest.raises(ValueError, match=r"must return an integer .* got 0\.5"):
        Axis(lambda: 0.5)


def test_repr_has_the_class_the_pins_and_the_place_and_starts_nothing(pico):
    stick, knob, button = Stick(26, 27, 22), Knob(28, name="volume"), Button(14)
    pico.adc[26] = pico.adc[28] = 65535
    pico.pins[14] = 0
    assert [*map(repr, (stick, knob, button))] == [
        "<Stick: x (GP26) at 32767, y (GP27) at 0, not pressed>",
        "<Knob: volume (GP28) at 127>",
        "<Button: GP14, pressed>",
    ]
    assert "speed=200" in repr(steadystick.Cursor(stick))
    assert not (stick.running or knob.running or button.running)
    assert repr(steadystick.Median(3, 7)) == "<Median value=7>"


def test_dir_lists_the_public_names_alone():
    assert dir(steadystick) == sorted([*steadystick.__all__, "Gamepad"])


@pytest.mark.parametrize("resume", ["start", "update"])
def test_held_ms_starts_again_after_a_stop(pico, resume):
    button = Button(14)
    button.start()
    pico.pins[14] = 0
    pico.advance_ms(300)
    button.stop()
    pico.advance_ms(1000)
    getattr(button, resume)()
    assert button.pressed and button.held_ms < 30
