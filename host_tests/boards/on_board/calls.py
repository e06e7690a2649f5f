"""Small calls that must end the same way on the pico fixture as on a board.

Opening a UART hangs the emulator, so only its refusals are here.
"""

import asyncio
import time

import machine
import micropython

CALLS = """
Timer(0)
Timer(id=-1)
Timer(period=1.5, callback=id)
Timer(period=5, speed=2)
Timer(period=50).deinit()
ticks_in(55, period=1, tick_hz=100)
ticks_in(55, freq=50.5)
ticks_in(55, period=10, mode=Timer.ONE_SHOT)
is_woken_early()
time.sleep_ms(0.5)
time.sleep_us(2.0)
time.sleep_ms(-1)
time.sleep(0.001)
time.ticks_add(0, 1 << 29)
time.ticks_add(0, -1)
time.ticks_add(0, 0.5)
time.ticks_diff(1, (1 << 30) - 1)
asyncio.sleep_ms(0.5)
WDT(timeout=10000)
WDT(1)
WDT(timeout=0.5)
reset_cause() in (PWRON_RESET, WDT_RESET)
PWM(Pin(2), freq=5)
PWM(Pin(2), freq=7)
PWM(Pin(2), freq=8).freq()
PWM(Pin(2), freq=50.0)
PWM(Pin(2), 50).freq()
PWM(Pin(2), duty=50)
PWM(Pin(2), freq=50).duty(50)
PWM(Pin(2), freq=50).duty_u16(0.5)
PWM(Pin(2), freq=50).duty_ns(1.5e6)
PWM(Pin(2), freq=50).duty_u16(9)
PWM(Pin(2), freq=50, duty_u16=70000).duty_u16()
PWM(Pin(2), freq=50, duty_ns=1500000).duty_u16() // 10
(PWM(Pin(2), freq=50), PWM(Pin(19), freq=1000))[0].freq()
PWM(Pin(30))
Pin(30)
Pin(2.0)
Pin("D4")
Pin("GP24")
Pin("GP6") == Pin("GPIO6") == Pin(6)
Pin("LED") == Pin(25)
Pin(6, "out")
Pin(6, Pin.OUT, drive_strength=2)
Pin(6, Pin.OUT, None, 1)
Pin(6, Pin.OUT, value=1).value()
(Pin(6).toggle(), Pin(6).value())
(Pin(7, Pin.IN).on(), Pin(7).value(), Pin(7, Pin.OUT).value())
ADC(5)
ADC(Pin(2))
ADC(30)
ADC(26).read()
ADC(ADC.CORE_TEMP).read_u16() >= 0
I2C(2)
I2C(0, scl=Pin(3), sda=Pin(2))
I2C(1, scl=Pin(3), sda=Pin(0))
I2C(0, scl=Pin(0), sda=Pin(1))
bool(I2C(1, scl=Pin(15), sda=Pin(14), freq=400000))
I2C(0).send
SoftI2C(Pin(8))
SPI(2)
SPI(0, sck=Pin(10), mosi=Pin(3))
SPI(1, sck=Pin(10), mosi=Pin(3))
SPI(1, sck=Pin(10), mosi=Pin(11), miso=Pin(13))
SPI(1, 1000000, sck=Pin(10), mosi=Pin(11), cs=Pin(13))
SPI(0, firstbit=SPI.LSB)
bool(SPI(1, 1000000, sck=Pin(10), mosi=Pin(11), miso=Pin(12)))
SoftSPI(sck=Pin(8))
UART(2)
UART(0, 9600, tx=Pin(4))
UART(1, 9600, tx=Pin(4), rx=Pin(1))
schedules(8)
schedules(9)
__import__("typing")
__import__("__future__")
__import__("dataclasses")
__import__("numpy")
__import__("ustruct").calcsize("<hb")
__import__("framebuf").MONO_HLSB
__import__("framebuf").FrameBuffer(bytearray(8), 8, 8, 0).circle
__import__("neopixel").NeoPixel(Pin(8), 3)[2]
__import__("neopixel").NeoPixel(Pin(8), 3)[3]
__import__("rp2").PIO.OUT_LOW
"""


def ticks_in(duration_ms, **settings):
    ticks = []
    timer = machine.Timer(callback=ticks.append, **settings)
    time.sleep_ms(duration_ms)
    timer.deinit()
    return len(ticks)


def is_woken_early():
    timer, began = machine.Timer(period=20, callback=id), time.ticks_ms()
    machine.lightsleep(200)
    timer.deinit()
    return time.ticks_diff(time.ticks_ms(), began) < 100


def schedules(count):
    state = machine.disable_irq()
    try:
        list(map(micropython.schedule, [id] * count, range(count)))
    finally:
        machine.enable_irq(state)
        time.sleep_ms(1)


names = {name: getattr(machine, name) for name in dir(machine)}
names.update(globals())
names.update(asyncio=asyncio, __import__=lambda name: __import__(name))
for call in CALLS.strip().split("\n"):
    try:
        result = repr(eval(call, names))
    except ImportError:  # the fixture's says how to supply the module
        result = "ImportError"
    except (TypeError, AttributeError, IndexError) as error:  # each interpreter has its own words
        result = type(error).__name__
    except Exception as error:
        result = repr(error).replace(",)", ")")
    print(call, "->", result)
