"""What a column's name says about it."""

import re
import unicodedata

_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|usecs?|micros|microseconds?",
}
_TIME = "t|time|timestamp|datetime|ticks?|elapsed"
_INDEX = "|n|i|no|(?:s|sr|sl|serial|sample|row|line)(?:no|num|number)|serial|idx|index|row|line"
_NOT_COUNTS = "m?v|(?:milli)?volts?|voltage|percent|pct|scaled|normali[sz]ed"


def words(name: str) -> list[str]:
    """Return its words, without accents. A run of another script is one word."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    # A "µ" that was saved in a Windows code page reaches us as U+FFFD.
    return re.findall(r"[a-z]+|[^\W\d_a-z]+", re.sub("[\u03bc\ufffd](?=s)", "u", plain))


def _has(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(name))


def time_unit(name: str) -> str | None:
    if words(name)[:1] == ["s"] and len(words(name)) > 1:  # an initial, as in "S.No"
        return None
    return next((unit for unit, ways in _UNITS.items() if _has(name, f"(?:time)?(?:{ways})")), None)


def is_converted(name: str) -> bool:
    """Tell whether it names a unit that readings are turned into, such as volts."""
    return (_has(name, _NOT_COUNTS) and words(name) != ["v"]) or "%" in name  # v may be vertical


def role(name: str) -> str | None:
    for axis in "xy":
        if _has(name, f"(?:vr|raw|joy|adc|axis)?{axis}(?:axis|raw)?"):
            return axis
    if time_unit(name) or _has(name, _TIME):
        return "time"
    is_index = re.fullmatch(_INDEX, "".join(words(name))) and "\ufffd" not in name
    return "skip" if is_index and name.strip("%") == name else None
