"""Products that are wider than 32 bits on the way, without big integers."""

from ..support.viper import micropython

LARGEST = 0x3FFFFFFF  # the largest integer that MicroPython need not allocate


@micropython.viper
def multiply(first: int, second: int) -> int:
    """Multiply two Q30 fractions, each in 0..2^30-1."""
    first_high = first >> 15
    first_low = first & 0x7FFF
    second_high = second >> 15
    second_low = second & 0x7FFF
    fine = first_high * second_low + first_low * second_high + (first_low * second_low >> 15)
    return first_high * second_high + ((fine + 0x4000) >> 15)


@micropython.viper
def scale(value: int, numerator: int, denominator: int) -> int:
    """Return `value * numerator / denominator`, rounded, and held within 2^30-1 of zero.

    Each argument is below 2^30 in size, and only `value` may be negative.
    """
    size = abs(value)
    whole = size // denominator
    part = size - whole * denominator
    quotient = 0
    remainder = 0
    bit = 1 << 29
    while bit > numerator:
        bit >>= 1
    while bit:  # long multiplication, dividing as it goes
        quotient += quotient
        remainder += remainder
        if remainder >= denominator:
            remainder -= denominator
            quotient += 1
        if quotient > LARGEST:
            quotient = LARGEST
        if numerator & bit:
            quotient += whole
            remainder += part
            if remainder >= denominator:
                remainder -= denominator
                quotient += 1
            if quotient > LARGEST:
                quotient = LARGEST
        bit >>= 1
    if remainder + remainder >= denominator and quotient < LARGEST:
        quotient += 1
    return quotient if value >= 0 else 0 - quotient
