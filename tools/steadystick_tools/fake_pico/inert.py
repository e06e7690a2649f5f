"""Stand-ins that do nothing, for the modules behind a screen, a strip of LEDs or a radio."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

_ADDRESSES = ("192.0.2.2", "255.255.255.0", "192.0.2.1", "192.0.2.1")  # reserved for documentation
_GOT_IP = 3


def _answering(answer: object) -> Callable[..., object]:
    return lambda *_arguments, **_options: answer


def _inert(name: str, methods: str, constants: dict[str, int], **answers: object) -> type:
    """Return a class that has only the methods of the real one, so that a slip still fails."""
    answers = dict.fromkeys(["__init__", *methods.split()]) | answers
    members = {method: _answering(answer) for method, answer in answers.items()}
    return type(name, (), {**members, **constants})


class NeoPixel:
    def __init__(self, pin: object, n: int, bpp: int = 3, timing: int = 1) -> None:
        self.pin, self.n, self.bpp = pin, n, bpp
        self._colours = [(0,) * bpp] * n

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, place: int) -> tuple[int, ...]:
        return self._colours[place]

    def __setitem__(self, place: int, colour: Any) -> None:
        self._colours[place] = tuple(bytes(colour[part] for part in range(self.bpp)))

    def fill(self, colour: Any) -> None:
        for place in range(self.n):
            self[place] = colour

    def write(self) -> None:
        """There is no strip to write to."""


def _module(name: str, constants: str = "", **members: object) -> ModuleType:
    module = ModuleType(name)
    vars(module).update({each: n for n, each in enumerate(constants.split())}, **members)
    return module


def inert_modules() -> dict[str, ModuleType]:
    drawing = "blit ellipse fill fill_rect hline line poly rect scroll text vline"
    frame_buffer = _inert("FrameBuffer", drawing, {}, pixel=0)
    wlan = _inert(
        "WLAN",
        "connect deinit disconnect",
        {"IF_STA": 0, "IF_AP": 1},
        config=bytes(6),  # its MAC address is what programs ask for
        ipconfig=_ADDRESSES[:2],
        active=True,
        isconnected=True,
        status=_GOT_IP,
        ifconfig=_ADDRESSES,
        scan=[],
    )
    settings = {"IN_LOW": 0, "IN_HIGH": 1, "OUT_LOW": 2, "OUT_HIGH": 3, "SHIFT_LEFT": 0}
    settings |= {"SHIFT_RIGHT": 1, "JOIN_NONE": 0, "JOIN_TX": 1, "JOIN_RX": 2}
    settings |= {f"IRQ_SM{number}": 0x100 << number for number in range(4)}
    pio = _inert("PIO", "add_program irq remove_program state_machine", settings)
    state_machine = _inert(
        "StateMachine", "active exec init irq put restart", {}, get=0, rx_fifo=0, tx_fifo=0
    )
    modules = (
        _module(
            "framebuf",
            "MONO_VLSB RGB565 GS4_HMSB MONO_HLSB MONO_HMSB GS2_HMSB GS8",
            MVLSB=0,
            FrameBuffer=frame_buffer,
            FrameBuffer1=frame_buffer,
        ),
        _module("neopixel", NeoPixel=NeoPixel),
        _module(
            "network",
            "STA_IF AP_IF",
            WLAN=wlan,
            STAT_IDLE=0,
            STAT_CONNECTING=1,
            STAT_GOT_IP=_GOT_IP,
            country=_answering("XX"),
            hostname=_answering("PicoW"),
        ),
        _module(
            "rp2",
            PIO=pio,
            StateMachine=state_machine,
            asm_pio=_answering(_answering([])),  # a program's body is never run as Python
            bootsel_button=_answering(0),
            country=_answering("XX"),
        ),
    )
    return {module.__name__: module for module in modules}
