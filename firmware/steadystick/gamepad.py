"""A USB gamepad. Starting one needs `mpremote mip install usb-device-hid`."""

import time
from collections.abc import Sequence
from typing import Any

from .analog import AnalogControl
from .axis import Axis
from .button import Button
from .control import Control
from .hid.layout import (
    BUTTON_NUMBERS,
    HAT_AT_REST,
    MOST_VALUES,
    STICK_USAGES,
    TRIGGER_USAGES,
    descriptor,
    idle_usages,
    spare_usage,
)
from .hid.packing import chain_switches, chain_values, pack_switches, pack_values
from .samplers.job import NAP_US, PERIOD_US
from .stick import Stick
from .support.numbers import FULL
from .support.strict import Strict
from .support.viper import micropython
from .support.words import words

# The hat's 0..7, clockwise from up, or 8 at rest, for each state of four buttons' bits.
# From the lowest bit, those are up, down, left and right.
_HAT_OF_BUTTONS = b"\x08\x00\x04\x08\x06\x07\x05\x06\x02\x01\x03\x02\x08\x00\x04\x08"
_X_BIT = 0  # where each axis begins in a control's output word
_Y_BIT = 16
_MOST_BUTTONS = 32
_LONGEST_NAME = 40  # MicroPython cuts a USB string there, and takes each byte for a letter


def _listed(name: str, given: Any, most: int, kinds: Any) -> list[Any]:
    """Check that the argument `name` is a list of up to `most` of these classes, and copy it."""
    is_list = isinstance(given, (list, tuple))
    if not (is_list and len(given) <= most and all(isinstance(each, kinds) for each in given)):
        classes = " or ".join(kind.__name__ for kind in kinds)
        raise ValueError(
            f"{name} must be a list of up to {most}, each of class {classes}, got {repr(given)}"
        )
    return list(given)


def _values_of(controls: list[Any]) -> list[tuple[Any, int]]:
    """Return each axis as its control, and its first bit in that control's output."""
    bits = (_X_BIT, _Y_BIT)
    return [(each, bit) for each in controls for bit in bits[: 2 if isinstance(each, Stick) else 1]]


def _is_signed(control: Control) -> bool:
    return isinstance(control, Stick) or (isinstance(control, Axis) and control._settings.centered)


def _values_by_usage(sticks: Any, triggers: Any, axes: Any) -> list[tuple[int, Any]]:
    """Return each value of the report as (its HID usage, (its control, its first bit))."""
    values = list(zip(STICK_USAGES, _values_of(_listed("sticks", sticks, 2, (Stick,)))))
    values += zip(TRIGGER_USAGES, _values_of(_listed("triggers", triggers, 2, (Axis, Button))))
    if any(map(_is_signed, triggers)):
        raise ValueError(
            "a trigger goes from 0 to full: give it centered=False, or put a centred Axis in axes"
        )
    others = _values_of(_listed("axes", axes, MOST_VALUES, (Axis, Stick)))
    if len(values + others) > MOST_VALUES:
        raise ValueError(
            f"sticks, triggers and axes may have {MOST_VALUES} values in all, "
            f"got {len(values + others)}"
        )
    for value in others:
        taken = [usage for usage, _ in values]
        values.append((spare_usage(taken, _is_signed(value[0])), value))
    return values


def _buttons_by_number(buttons: Any) -> list[tuple[int, Control]]:
    kinds = (Button, Stick, Axis)
    if not isinstance(buttons, dict):
        return list(enumerate(_listed("buttons", buttons, _MOST_BUTTONS, kinds), 1))
    for name in buttons:
        if name not in BUTTON_NUMBERS:
            names = ", ".join(sorted(BUTTON_NUMBERS))
            raise ValueError(f"a button's name must be one of {names}, got {repr(name)}")
    switches = _listed("buttons", list(buttons.values()), _MOST_BUTTONS, kinds)
    return [(BUTTON_NUMBERS[name], switch) for name, switch in zip(buttons, switches)]


def _checked_name(name: str) -> str:
    if not (isinstance(name, str) and 0 < len(name) == len(name.encode()) <= _LONGEST_NAME):
        raise ValueError(f"name must be 1..{_LONGEST_NAME} ASCII characters, got {repr(name)}")
    return name


class Gamepad(Strict):
    """Presents controls to a computer as a USB gamepad.

    `dpad` is a `Dpad`, or four Buttons: up, down, left and right.

    `buttons` is a list, or a dict by name. A Stick among them gives its own button.
    A Button among the `triggers` is at rest or full.
    """

    _shown = ("_name", "_controls")

    def __init__(
        self,
        sticks: Sequence[Stick] = (),
        triggers: Sequence[Axis | Button] = (),
        buttons: Sequence[Control] | dict[str, Control] = (),
        dpad: Any = (),
        axes: Sequence[AnalogControl] = (),
        name: str = "steadystick",
    ) -> None:
        # Check the arguments, and list every control that must be started and stopped.
        self._name = _checked_name(name)
        values, numbered = _values_by_usage(sticks, triggers, axes), _buttons_by_number(buttons)
        if isinstance(dpad, Stick):
            raise ValueError("dpad must be four Buttons or a Dpad: give Dpad(stick)")
        stick_pad = dpad if hasattr(dpad, "pushes") else None  # isinstance() would load Dpad
        arrows = [] if stick_pad else _listed("dpad", dpad, 4, (Button,))
        if len(arrows) not in (0, 4):
            raise ValueError(f"dpad must be four Buttons: up, down, left, right, got {len(arrows)}")
        self._controls = [control for _, (control, _) in values] + arrows
        self._controls += [switch for _, switch in numbered]
        self._controls += [stick_pad.stick] if stick_pad else []
        if not self._controls:
            raise ValueError("a Gamepad needs sticks, triggers, buttons, a dpad or axes, got none")

        # Lay out the report: the 16-bit values, then the hat's byte, then the buttons' bits.
        fields = [(usage, _is_signed(control)) for usage, (control, _) in values]
        fields += [(usage, True) for usage in idle_usages([usage for usage, _ in values])]
        # Without a first button, SDL sees no gamepad.
        button_count = max([1] + [number for number, _ in numbered])
        self.descriptor = descriptor(fields, bool(dpad), button_count)
        value_bytes, hat = 2 * len(fields), bytes([HAT_AT_REST] if dpad else [])
        self._at_rest = bytes(value_bytes) + hat + bytes((button_count + 7) // 8)

        # Say where update() is to pack each control. The four arrows go into the hat's byte as
        # bits, which it then replaces with the hat's value.
        bits = [(bit, arrow, 1) for bit, arrow in enumerate(arrows, 8 * value_bytes)]
        first_button = 8 * (value_bytes + len(hat))
        bits += [(first_button + number - 1, switch, 1) for number, switch in numbered]
        analog = []
        for place, (_, (control, first_bit)) in enumerate(values):
            if isinstance(control, Button):
                bits.append((16 * place, control, FULL))
            else:
                analog.append((2 * place, control, first_bit))
        hat_byte = value_bytes if dpad else 0  # X and Y come first, so 0 can mean none
        told, hat_of_pad = words(len(bits) + 1), None
        if stick_pad:
            from .hid.hat import Hat

            hat_of_pad = Hat(stick_pad)
        self._parts = (chain_values(analog), told, chain_switches(bits), hat_of_pad, hat_byte)
        self._link: Any = None
        self._running: Any = None  # while started, the link and the parts, for one quick lookup
        self._is_made = True

    def start(self) -> None:
        """Start the controls, and join USB. The first start reconnects USB, which drops a REPL."""
        from .hid.link import Link

        for control in self._controls:
            times = control._job.words
            times[NAP_US] = times[PERIOD_US]  # a game cannot wait for a nap
            if not control.running:
                control.start()
        self._link = self._link or Link(self.descriptor, self._at_rest, self._name)
        self._link.start()
        self._running = (self._link,) + self._parts

    def stop(self) -> None:
        """Tell the host that all is at rest, stop the controls, and raise any error of theirs."""
        if self._running:
            self._running = None
            self._link.stop()
        errors = []
        for control in self._controls:
            try:
                control.stop()
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def run(self) -> None:
        """Be a gamepad until Ctrl-C."""
        try:
            self.start()
            while True:
                self.update()
                time.sleep_ms(1)
        finally:
            self.stop()

    @micropython.native
    def update(self) -> None:
        """Send a report if anything has changed. It never waits, and allocates nothing."""
        parts = self._running
        if not parts:
            if not self._link:
                raise RuntimeError("call start() before update(), or just run()")
            return
        link, values, told, switches, hat, hat_byte = parts
        draft = link.draft
        pack_values(draft, values)
        # Packing a switch uses up one of its edges, so wait until the last report has gone.
        if not link.is_unsent:
            is_afresh = link.host_is_new
            pack_switches(draft, told, switches, is_afresh)
            if hat:
                draft[hat_byte] = hat.next_value(is_afresh)
            elif hat_byte:
                draft[hat_byte] = _HAT_OF_BUTTONS[draft[hat_byte] & 0xF]
        link.offer()
