"""A USB gamepad. Starting one needs `mpremote mip install usb-device-hid`."""

import time

from ._viper import const, micropython, words
from .button import Button
from .hid import layout
from .hid.packing import pack_switches, pack_values
from .stick import Axis, Stick

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .dpad import Dpad

    Switch = Button | Stick | Axis
    Value = tuple[Stick | Axis, int]  # a control, and its axis's first bit in the output

# The hat's 0..7, clockwise from up, or 8 at rest: for each state of the bits (up, down, left,
# right), and for each of a Dpad's directions.
_HAT_OF_BUTTONS = b"\x08\x00\x04\x08\x06\x07\x05\x06\x02\x01\x03\x02\x08\x00\x04\x08"
_HAT_OF_DIRECTION = b"\x05\x04\x03\x06\x08\x02\x07\x00\x01"
_X_BIT = const(16)
_Y_BIT = const(0)
_MOST_BUTTONS = const(32)
_LONGEST_NAME = const(40)  # MicroPython cuts a USB string there, and takes each byte for a letter


def _listed(name: str, given: "Any", most: int, kinds: "Any") -> "list[Any]":
    is_list = isinstance(given, (list, tuple))
    if not (is_list and len(given) <= most and all(isinstance(each, kinds) for each in given)):
        raise ValueError(
            f"{name} must be a list of up to {most}, each a {kinds[0].__name__}, got {repr(given)}"
        )
    return list(given)


def _values_of(controls: "list[Any]") -> "list[Value]":
    bits = (_X_BIT, _Y_BIT)
    return [(each, bit) for each in controls for bit in bits[: 2 if isinstance(each, Stick) else 1]]


def _is_signed(control: "Stick | Axis") -> bool:
    return isinstance(control, Stick) or control.centered


def _values_by_usage(sticks: "Any", triggers: "Any", axes: "Any") -> "list[tuple[int, Value]]":
    values = list(zip(layout.STICK_USAGES, _values_of(_listed("sticks", sticks, 2, (Stick,)))))
    values += zip(layout.TRIGGER_USAGES, _values_of(_listed("triggers", triggers, 2, (Axis,))))
    if any(each.centered for each in triggers):
        raise ValueError(
            "a trigger goes from 0 to full: give it centered=False, or put a centred Axis in axes"
        )
    others = _values_of(_listed("axes", axes, layout.MOST_VALUES, (Axis, Stick)))
    if len(values + others) > layout.MOST_VALUES:
        raise ValueError(
            f"sticks, triggers and axes may have {layout.MOST_VALUES} values in all, "
            f"got {len(values + others)}"
        )
    for value in others:
        taken = [usage for usage, _ in values]
        values.append((layout.spare_usage(taken, _is_signed(value[0])), value))
    return values


def _buttons_by_number(buttons: "Any") -> "list[tuple[int, Switch]]":
    kinds = (Button, Stick, Axis)
    if not isinstance(buttons, dict):
        return list(enumerate(_listed("buttons", buttons, _MOST_BUTTONS, kinds), 1))
    for name in buttons:
        if name not in layout.BUTTON_NUMBERS:
            names = ", ".join(sorted(layout.BUTTON_NUMBERS))
            raise ValueError(f"a button's name must be one of {names}, got {repr(name)}")
    switches = _listed("buttons", list(buttons.values()), _MOST_BUTTONS, kinds)
    return [(layout.BUTTON_NUMBERS[name], switch) for name, switch in zip(buttons, switches)]


def _edge_counter(switch: "Any") -> "Any":
    button = switch if isinstance(switch, Button) else switch._switch
    if not button:
        raise ValueError("a Stick or an Axis in buttons needs its own button=, and one has none")
    return button.edges


def _checked_name(name: str) -> str:
    if not (isinstance(name, str) and 0 < len(name) == len(name.encode()) <= _LONGEST_NAME):
        raise ValueError(f"name must be 1..{_LONGEST_NAME} ASCII characters, got {repr(name)}")
    return name


class Gamepad:
    """`dpad` is a `Dpad`, or four Buttons: up, down, left and right.

    `buttons` is a list, or a dict by name. A Stick among them gives its own button.
    """

    def __init__(
        self,
        sticks: "Sequence[Stick]" = (),
        triggers: "Sequence[Axis]" = (),
        buttons: "Sequence[Switch] | dict[str, Switch]" = (),
        dpad: "Sequence[Button] | Dpad" = (),
        axes: "Sequence[Axis | Stick]" = (),
        name: str = "steadystick",
    ) -> None:
        self._name = _checked_name(name)
        values, numbered = _values_by_usage(sticks, triggers, axes), _buttons_by_number(buttons)
        self._dpad: Any = None
        if hasattr(dpad, "pushes"):  # isinstance() would load Dpad
            self._dpad = dpad
        arrows = [] if self._dpad else _listed("dpad", dpad, 4, (Button,))
        if len(arrows) not in (0, 4):
            raise ValueError(f"dpad must be four Buttons: up, down, left, right, got {len(arrows)}")
        self._controls = [control for _, (control, _) in values] + arrows
        self._controls += [switch for _, switch in numbered]
        self._controls += [self._dpad.stick] if self._dpad else []
        if not self._controls:
            raise ValueError("a Gamepad needs sticks, triggers, buttons, a dpad or axes, got none")

        fields = [(usage, _is_signed(control)) for usage, (control, _) in values]
        fields += [(usage, True) for usage in layout.idle_usages([usage for usage, _ in values])]
        # Without a first button, SDL sees no gamepad.
        button_count = max([1] + [number for number, _ in numbered])
        self._has_hat = bool(dpad)
        self.descriptor = layout.descriptor(fields, self._has_hat, button_count)
        self._hat_byte = 2 * len(fields)
        hat = bytes([layout.HAT_AT_REST] if dpad else [])
        self._at_rest = bytes(self._hat_byte) + hat + bytes((button_count + 7) // 8)

        self._values: Any = None
        for place, (_, (control, bit)) in enumerate(values):
            self._values = (control, control._frame_at, bit, 2 * place, self._values)
        first_button_bit = 8 * (self._hat_byte + len(hat))
        bits = list(enumerate(arrows, 8 * self._hat_byte))
        bits += [(first_button_bit + number - 1, switch) for number, switch in numbered]
        self._switches: Any = None
        for bit, switch in bits:
            self._switches = (_edge_counter(switch), bit, self._switches)
        self._told = words(len(bits) + 1)
        self._link: Any = None
        self._is_started = False

    def start(self) -> None:
        """Start the controls, and join USB. That reconnects it, so a console has to as well."""
        from .hid.link import Link

        for control in self._controls:
            if not control.running:
                control.start()
        self._link = self._link or Link(self.descriptor, self._at_rest, self._name)
        self._link.start()
        self._is_started = True

    def stop(self) -> None:
        """Tell the host that all is at rest, stop the controls, and raise any error of theirs."""
        if self._is_started:
            self._is_started = False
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
        link = self._link
        if not link:
            raise RuntimeError("call start() before update(), or just run()")
        if self._is_started and link.wants_draft():
            draft = link.draft
            pack_values(draft, self._values)
            pack_switches(draft, self._told, self._switches, link.host_is_new)
            if self._dpad:
                draft[self._hat_byte] = _HAT_OF_DIRECTION[self._dpad._for_hat(link.host_is_new)]
            elif self._has_hat:
                draft[self._hat_byte] = _HAT_OF_BUTTONS[draft[self._hat_byte] & 0xF]
            link.offer()
