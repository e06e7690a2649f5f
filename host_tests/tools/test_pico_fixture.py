"""The `pico` fixture, as a user's tests would use it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

from rig import FULL
from steadystick import Stick


def run(pico, source):
    Path("main.py").write_text(textwrap.dedent(source))
    pico.run("main.py")


def test_a_program_moves_only_as_time_does(pico, capsys):
    run(
        pico,
        """
        import time, utime
        from machine import Pin
        led = Pin("LED", Pin.OUT)
        while True:
            led.toggle()
            print(utime.ticks_ms(), time.time() % 1000)
            time.sleep(0.4)
            time.sleep_ms(100)
    """,
    )
    assert (pico.pins[25], pico.running) == (1, True)
    pico.advance_ms(499)
    assert pico.pins[25] == 1
    pico.advance_ms(501)
    assert capsys.readouterr().out == "0 200\n500 200\n1000 201\n"


def test_inputs_can_be_levels_or_functions_of_time(pico):
    run(
        pico,
        """
        from machine import ADC, PWM, Pin
        servo, knob, switch = PWM(Pin(2), freq=50), ADC(0), Pin(22, Pin.IN, Pin.PULL_UP)
        while True:  # which never sleeps
            if switch.value():
                servo.duty_u16(knob.read_u16())
            else:
                servo.duty_ns(1_500_000)
    """,
    )
    pico.adc[26] = lambda seconds: 10000 * seconds
    pico.advance_ms(500)
    assert pico.pwm[2] == pytest.approx(5000, abs=11)
    pico.pins[22] = 0
    pico.advance_ms(2)
    assert pico.pwm[2] == round(65535 * 1.5 / 20)


def test_timers_and_pin_interrupts_outlive_the_program(pico, capsys):
    run(
        pico,
        """
        import time
        from machine import Pin, Timer
        every = Timer(period=30, callback=lambda _: print("every", time.ticks_ms()))
        once = Timer(mode=Timer.ONE_SHOT, freq=25, callback=lambda _: print("once"))
        Pin(5, Pin.IN, Pin.PULL_UP).irq(lambda pin: print("fell"), Pin.IRQ_FALLING)
    """,
    )
    pico.advance_ms(70)
    pico.pins[5] = 0
    pico.pins[5] = 1
    pico.advance_ms(1)
    assert capsys.readouterr().out.splitlines() == ["every 30", "once", "every 60", "fell"]
    assert not pico.running


def test_asyncio_keeps_the_boards_time(pico, capsys):
    run(
        pico,
        """
        import time, uasyncio as asyncio
        async def beat(period_ms):
            while True:
                await asyncio.sleep_ms(period_ms)
                print(period_ms, time.ticks_ms())
        asyncio.create_task(beat(70))
        asyncio.run(beat(100))
    """,
    )
    pico.advance_ms(215)
    assert capsys.readouterr().out.splitlines() == [
        "70 70",
        "100 100",
        "70 140",
        "100 200",
        "70 210",
    ]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import time\ntime.sleep_ms(5)\n1 / 0", ZeroDivisionError),
        ("from machine import Timer\nTimer(period=5, callback=lambda _: 1 / 0)", ZeroDivisionError),
        (
            "import asyncio\nasync def bad():\n await asyncio.sleep_ms(5)\n 1 / 0\n"
            "kept = asyncio.create_task(bad())\nasyncio.run(asyncio.sleep(9))",
            ZeroDivisionError,
        ),
        ("import time\ntime.sleep_ms(5)\nraise SystemExit('no')", AssertionError),
        ("from machine import WDT\nWDT(timeout=8)", AssertionError),
    ],
)
def test_an_error_anywhere_in_the_program_fails_the_test(pico, source, error):
    run(pico, source)
    with pytest.raises(error):
        pico.advance_ms(10)


def test_files_start_empty_and_outlast_a_restart_and_modules_do_not(pico, tmp_path, capsys):
    assert os.listdir() == []
    (tmp_path / "helper.py").write_text("print('loaded')")
    (tmp_path / "main.py").write_text(
        "import helper, os\nprint(os.listdir('/'))\n"
        "with open('/log.txt', 'a') as log: log.write('on ')"
    )
    pico.run(tmp_path / "main.py")
    pico.run(tmp_path / "main.py")
    assert capsys.readouterr().out.splitlines() == ["loaded", "[]", "loaded", "['log.txt']"]
    assert (pico.files / "log.txt").read_text() == "on on "


def test_a_recording_plays_into_the_pins(pico):
    stick = Stick(26, 27)
    stick.start()
    Path("push.csv").write_text(
        "ms,x,y\n" + "".join(f"{n},32768,{65535 * (n >= 50)}\n" for n in range(100))
    )
    assert pico.play("push.csv") == pytest.approx(99)
    assert [(pico.advance_ms(49), stick.y)[1] for _ in range(3)] == [-FULL, FULL, FULL]


def test_another_project_gets_the_fixture_and_loads_nothing_heavy_without_it():
    Path("main.py").write_text("from machine import Pin\nPin(3, Pin.OUT, value=1)")
    Path("test_it.py").write_text(
        "import sys\n"
        "def test_light(): assert not {'numpy', 'steadystick', 'machine'} & set(sys.modules)\n"
        "def test_pin(pico): pico.run('main.py'); assert pico.pins[3]\n"
        "def test_tidy():\n"
        " assert 'machine' not in sys.modules and not hasattr(sys.modules['time'], 'ticks_us')\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("Timer(0)", ValueError, "Timer doesn't exist"),
        ("time.sleep_ms(0.5)", TypeError, "can't convert float to int"),
        ("WDT(timeout=10000)", ValueError, "timeout exceeds 8388"),
        ("PWM(Pin(2), freq=5)", ValueError, "freq too small"),
        ("I2C(0, scl=Pin(3), sda=Pin(2))", ValueError, "bad SCL pin"),
        ("SPI(0, sck=Pin(10))", ValueError, "bad SCK pin"),
        ("UART(1, tx=Pin(0))", ValueError, "bad TX pin"),
        ("I2C(0).readfrom(72, 2)", OSError, "set pico.i2c"),
        ("import ssd1306", ImportError, r'pico.supply\("ssd1306"'),
        ("import socket", ImportError, "no stand-in"),
        ("from typing import Any", ImportError, "a board does not have it"),
        ("import numpy.linalg", ImportError, "a board does not have it"),
    ],
)
def test_it_refuses_what_a_board_refuses(pico, call, error, message):
    with pytest.raises(error, match=message):
        run(pico, f"import time\nfrom machine import *\n{call}")


@pytest.mark.parametrize(
    ("parts", "cut", "sag_volts", "follow_volts"),
    [
        ({}, None, 48e-6 * 2500, 0),  # the measured pull draws 48 µA at 1.53 V
        ({"pull_ohms": 50e3}, None, 1.65 * 2500 / 52500, 0),
        ({}, "ground", 60e-6 * 3750, 60e-6 * 1250),  # 5 kΩ beside 15, of which y shares a third
    ],
)
def test_a_sticks_pins_feel_a_pull_down_on_x(pico, parts, cut, sag_volts, follow_volts):
    wires = pico.stick(26, 27, farads=10e-9, **parts)
    if cut:
        wires.cut(cut)

    def volts():
        pico.advance_ms(5)
        return [3.3 * pico.machine.ADC(pin).read_u16() / 65535 for pin in (26, 27)]

    before = volts()
    pico.machine.mem32[0x4001C06C] = 4
    moved = [old - new for old, new in zip(before, volts(), strict=True)]
    assert moved == pytest.approx([sag_volts, follow_volts], abs=0.003)


def test_conversions_drain_a_loose_wiper(pico):
    pico.stick(26).cut("x")
    readings = [pico.machine.ADC(26).read_u16() / 65535 for _ in range(20)]
    assert readings == pytest.approx([0.18 + 0.32 * (16 / 17) ** n for n in range(1, 21)], abs=0.01)


def test_a_seventeenth_timer_is_refused_until_another_stops(pico):
    pico.machine.WDT()  # which needs none
    timers = [pico.machine.Timer(period=5, callback=id) for _ in range(16)]
    timers[0].init(period=7, callback=id)
    with pytest.raises(OSError) as refusal:
        pico.machine.Timer(period=5, callback=id)
    assert refusal.value.args[0] == refusal.value.errno == 12
    timers[0].deinit()
    ticks = []
    pico.machine.Timer(period=5, callback=ticks.append)
    pico.advance_ms(10)
    assert len(ticks) == 2


def test_only_an_output_drives_its_pin(pico):
    run(pico, "from machine import Pin\nPin(3).on()\nPin(4, Pin.OUT).on()")
    assert (pico.pins[3], pico.pins[4]) == (0, 1)


def test_a_program_with_a_screen_lights_and_a_radio_runs(pico, capsys):
    Path("oled.py").write_text(
        "import framebuf\n"
        "class Screen(framebuf.FrameBuffer):\n"
        " def __init__(self, bus):\n"
        "  super().__init__(bytearray(1024), 128, 64, framebuf.MONO_VLSB)\n"
        "  bus.writeto(60, b'on')\n"
    )
    program = """
        import machine, neopixel, network, oled, rp2
        oled.Screen(machine.I2C(0)).text("hi", 0, 0)
        lights = neopixel.NeoPixel(machine.Pin(8), 2)
        lights.fill((1, 2, 3))
        lights.write()
        @rp2.asm_pio(set_init=rp2.PIO.OUT_LOW)
        def blink():
            wrap_target()
        rp2.StateMachine(0, blink).active(1)
        print(lights[1], network.WLAN(network.STA_IF).isconnected(), machine.reset_cause())
    """
    run(pico, program)
    offline = SimpleNamespace(isconnected=lambda: False)
    pico.supply("network", SimpleNamespace(STA_IF=0, WLAN=lambda _: offline))
    run(pico, program)
    assert capsys.readouterr().out == "(1, 2, 3) True 1\n(1, 2, 3) False 1\n"


def test_a_tick_ends_a_light_sleep(pico, capsys):
    run(
        pico,
        """
        import machine, time
        machine.lightsleep(200)
        timer = machine.Timer(period=3, tick_hz=100, callback=id)
        machine.lightsleep(200)
        print(time.ticks_ms())
    """,
    )
    pico.advance_ms(500)
    assert capsys.readouterr().out == "230\n"


def test_a_computer_that_is_not_polling_leaves_a_report_waiting(pico):
    import usb.device
    from usb.device.hid import HIDInterface

    interface = HIDInterface(b"")
    assert not interface.send_report(b"too soon")
    usb.device.get().init(interface)
    pico.usb.polling = False
    assert [interface.send_report(each) for each in (b"1", b"2")] == [True, False]
    assert (pico.seconds, interface.busy(), pico.usb.reports) == (0.1, True, [])
    pico.usb.polling = True
    assert (interface.busy(), pico.usb.reports) == (False, [b"1"])


def test_a_uart_loses_what_it_has_no_room_for(pico):
    uart = pico.machine.UART(1, 9600, rxbuf=32)
    pico.uart[1].feed(b"one\n" + bytes(100))
    assert (uart.readline(), len(uart.read()), uart.read()) == (b"one\n", 60, None)
    assert (uart.write("é"), pico.uart[1].sent) == (2, "é".encode())


def test_a_programs_own_module_may_have_the_name_of_one_of_cpythons(pico, capsys):
    Path("lib").mkdir()
    Path("lib/logging.py").write_text("def mine(): print('mine')")
    run(pico, "import logging\nlogging.mine()")
    assert capsys.readouterr().out == "mine\n" and not hasattr(sys.modules["logging"], "mine")


def test_a_deep_sleep_ends_outputs_timers_and_the_watchdog(pico):
    run(
        pico,
        """
        from machine import *
        WDT(timeout=50), Pin(3, Pin.OUT, value=1), PWM(Pin(2), freq=50, duty_u16=5000)
        deepsleep(5000)
    """,
    )
    pico.advance_ms(100)
    assert (pico.running, pico.pins[3], pico.pwm[2]) == (False, 0, 0)


@pytest.mark.parametrize(("timer", "asleep_ms"), [("", 500), ("Timer(period=30)", 30)])
def test_a_deep_sleep_lasts_until_its_time_or_a_tick(pico, timer, asleep_ms):
    run(pico, f"from machine import *\nPin(3, Pin.OUT, value=1)\n{timer}\ndeepsleep(500)")
    pico.advance_ms(asleep_ms - 1)
    assert (pico.running, pico.pins[3]) == (True, 1)
    pico.advance_ms(1)
    assert (pico.running, pico.pins[3]) == (False, 0)


def test_the_rtc_keeps_the_boards_time_and_sets_its_date(pico, capsys):
    run(
        pico,
        """
        import time
        from machine import RTC
        print(RTC().datetime())
        RTC().datetime((2024, 2, 28, 0, 23, 59, 59, 0))
        time.sleep(2)
        print(RTC().datetime(), time.localtime(), time.time())
    """,
    )
    pico.advance_ms(2000)
    assert capsys.readouterr().out.splitlines() == [
        "(2021, 1, 1, 4, 0, 0, 0, 0)",
        "(2024, 2, 29, 3, 0, 0, 1, 0) (2024, 2, 29, 0, 0, 1, 3, 60) 1709164801",
    ]


def test_a_signal_may_invert_its_pin(pico):
    Pin, Signal = pico.machine.Pin, pico.machine.Signal
    lamp, plain = Signal(3, Pin.OUT, invert=True), Signal(Pin(4, Pin.OUT))
    lamp.on()
    plain.on()
    assert (pico.pins[3], lamp.value(), pico.pins[4], plain()) == (0, 1, 1, 1)


def test_i2s_takes_as_long_as_its_sound(pico):
    i2s = pico.machine.I2S
    settings = {"sck": 16, "ws": 17, "sd": 18, "bits": 16, "rate": 8000, "ibuf": 3200}
    speaker = i2s(0, mode=i2s.TX, format=i2s.STEREO, **settings)
    assert (speaker.write(bytes(32000)), pico.seconds) == (32000, 0.9)  # the rest is in its buffer
    microphone, heard, done = i2s(1, mode=i2s.RX, format=i2s.MONO, **settings), bytearray(1600), []
    microphone.irq(lambda _: done.append(pico.seconds))
    microphone.readinto(heard)
    pico.advance_ms(500)
    assert done == [1.0]
    heard[:4] = b"\x00\x80\x10\x00"
    i2s.shift(buf=heard, bits=16, shift=-4)
    assert heard[:4] == b"\x00\xf8\x01\x00"
    with pytest.raises(ValueError, match="invalid ws"):
        i2s(0, mode=i2s.TX, format=i2s.MONO, **settings | {"ws": 19})
