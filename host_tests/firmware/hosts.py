"""What a computer makes of a gamepad, by an independent parser and by Linux's and SDL's rules."""

import hid_parser

NAMES = dict(enumerate(["x", "y", "z", "rx", "ry", "rz", "slider", "dial", "wheel", "hat"], 0x30))
SDL_BUTTONS = {1: "a", 2: "b", 4: "x", 5: "y", 7: "lb", 8: "rb"}
SDL_BUTTONS |= {11: "select", 12: "start", 13: "home", 14: "ls", 15: "rs"}


def signed(word):
    return word - (word >> 15 << 16) if word > 0 else word  # the parser gives limits unsigned


def fields_of(descriptor):
    """Return each field's item by name, with buttons by number, and a report's size in bits."""
    parsed = hid_parser.ReportDescriptor(list(descriptor))
    items = [item for item in parsed.get_input_items() if hasattr(item, "usage")]
    fields = {
        each.usage.usage if each.usage.page == 9 else NAMES[each.usage.usage]: each
        for each in items
    }
    assert len(fields) == len(items) and all(item.absolute for item in items)
    return fields, int(parsed.get_input_report_size())


def decode(descriptor, report):
    """Return each field's value, having checked it against its limits."""
    fields, bits = fields_of(descriptor)
    assert 8 * len(report) == bits
    values = {}
    for name, item in fields.items():
        value = int.from_bytes(report, "little") >> int(item.offset) & (1 << int(item.size)) - 1
        is_null = name == "hat" and item.null_state and value > item.logical_max
        assert is_null or signed(item.logical_min) <= signed(value) <= item.logical_max
        values[name] = None if is_null else signed(value)
    return values


class Linux:
    """It polls while it is open, drops the first 50 ms, and smooths small changes of an axis."""

    def __init__(self, pico):
        self.pico, self.state, self.presses = pico, {}, 0
        pico.usb.polling = False

    def open(self):
        self.opened_s, self.pico.usb.polling = self.pico.seconds, True

    def close(self):
        self.pico.usb.polling = False

    def listen(self):
        usb = self.pico.usb
        for report in (
            usb.reports if self.pico.seconds - getattr(self, "opened_s", 0) > 0.05 else ()
        ):
            for name, new in decode(usb.descriptor, report).items():
                old = self.state.get(name, 0)
                self.presses += isinstance(name, int) and new > old
                self.state[name] = self.defuzzed(name, old, new)
        usb.reports.clear()

    def defuzzed(self, name, old, new):
        if name == "hat" or isinstance(name, int):
            return new
        item = fields_of(self.pico.usb.descriptor)[0][name]
        fuzz, change = (item.logical_max - signed(item.logical_min)) >> 8, abs(new - old)
        if change < fuzz // 2:
            return old
        share = 1 / 4 if change < fuzz else 1 / 2 if change < 2 * fuzz else 1
        return int(old + share * (new - old))


def in_sdl(descriptor, report):
    """Return the sticks, from -1 to 1, and the buttons that are down; or None for no gamepad."""
    fields, values = fields_of(descriptor)[0], decode(descriptor, report)
    if not {1, "x", "y"} <= set(fields):
        return None

    def place(name):
        if name not in fields:
            return 0
        low, high = signed(fields[name].logical_min), fields[name].logical_max
        return 2 * (values[name] - low) / (high - low) - 1

    right = ("rx", "ry") if {"rx", "ry"} <= set(fields) else ("z", "rz")
    down = {name for number, name in SDL_BUTTONS.items() if values.get(number)}
    return (place("x"), place("y")), tuple(map(place, right)), down
