"""Where each control goes in a HID report, so that hosts take it for what it is."""

# HID's usages, on its generic desktop page.
X, Y, Z, RX, RY, RZ, SLIDER, DIAL = 0x30, 0x31, 0x32, 0x33, 0x34, 0x35, 0x36, 0x37
STICK_USAGES = (X, Y, RX, RY)
TRIGGER_USAGES = (Z, RZ)
MOST_VALUES = 8

# The numbers at which Linux and SDL look for each button.
BUTTON_NUMBERS = {
    "a": 1,
    "b": 2,
    "x": 4,
    "y": 5,
    "lb": 7,
    "rb": 8,
    "select": 11,
    "start": 12,
    "home": 13,
    "ls": 14,
    "rs": 15,
}
HAT_AT_REST = 8
_BYTE_BITS = 8


def spare_usage(taken: list[int], is_signed: bool) -> int:
    """Prefer Slider and Dial, and then a stick's usage if it is signed, or a trigger's if not."""
    others = (RX, RY, X, Y, Z, RZ) if is_signed else (Z, RZ, RX, RY, X, Y)
    return next(usage for usage in (SLIDER, DIAL) + others if usage not in taken)


def idle_usages(taken: list[int]) -> list[int]:
    """Return the sticks' axes that must be there, at rest, though nothing moves them.

    SDL sees no joystick without X and Y. Without Rx and Ry, it takes Z and Rz for a right stick.
    """
    has_right = any(usage in taken for usage in (Z, RZ, RX, RY))
    return [usage for usage in STICK_USAGES[: 4 if has_right else 2] if usage not in taken]


def descriptor(values: list[tuple[int, bool]], has_hat: bool, buttons: int) -> bytes:
    """Describe a report of 16-bit `values`, each (usage, is signed), then a hat, then buttons."""
    items = b"\x05\x01\x09\x05\xa1\x01"  # generic desktop, gamepad, application collection
    items += b"\x26\xff\x7f\x75\x10\x95\x01"  # up to 32767, in 16 bits, one at a time
    for usage, is_signed in values:  # from -32767, or from 0
        items += (
            bytes([0x09, usage]) + (b"\x16\x01\x80" if is_signed else b"\x15\x00") + b"\x81\x02"
        )
    if has_hat:  # 0..7 for 0..315 degrees, in 4 bits with a null state
        items += b"\x09\x39\x15\x00\x25\x07\x35\x00\x46\x3b\x01\x65\x14\x75\x04\x81\x42"
        items += b"\x45\x00\x65\x00\x81\x03"  # no units from here on, and 4 bits of padding
    items += b"\x05\x09\x19\x01\x29" + bytes([buttons]) + b"\x15\x00\x25\x01"  # buttons 1 and up
    items += b"\x75\x01\x95" + bytes([buttons]) + b"\x81\x02"  # a bit each
    if buttons % _BYTE_BITS:
        items += b"\x95" + bytes([-buttons % _BYTE_BITS]) + b"\x81\x03"
    return items + b"\xc0"
