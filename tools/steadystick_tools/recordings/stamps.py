"""Clock times and dates, as loggers write them."""

import re
from datetime import datetime, timezone
from functools import lru_cache

from dateutil import parser

DAY_S = 86400

find_stamp = re.compile(
    r"""(?<![\w.:+-])
    (?:(?P<dated>\d{4}[-/.]\d\d?[-/.]\d\d?[T _])
        | \d\d?[-/.]\d\d?[-/.]\d{2,4},?[ ]
        | (?:[A-Z][a-z]{2},?[ ])?  # with the month's name, and perhaps the day's
          (?:[A-Z][a-z]{2}[ ]+\d\d?|\d\d?[ -][A-Z][a-z]{2})(?:,?[ -]\d{4})?[ ]
    )?
    (?P<clock>\d\d?:\d\d:\d\d | \d\d:\d\d(?=\.\d))  # the second is a spreadsheet's mm:ss.0
    (?:(?:[.:]|,(?=\d+[\s;\]"]))(?P<fraction>\d+))?  # a comma may be a separator instead
    (?P<after>[ ]?[AaPp][Mm]\b)?(?P<zone>Z\b|[ ]UTC\b|[+-]\d\d:?\d\d\b)?
    """,
    re.VERBOSE | re.ASCII,
).search


@lru_cache(maxsize=64)
def _whole_seconds(text: str) -> float:
    moment = parser.parse(text, default=datetime(1970, 1, 1))
    return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()


def seconds_of(stamp: re.Match[str]) -> float | None:
    """Only a date that starts with its year counts, since 01/02 could be either month."""
    clock = stamp["clock"] if stamp["clock"].count(":") == 2 else "0:" + stamp["clock"]
    date = (stamp["dated"] or "").replace("_", " ").replace(".", "-")
    try:
        whole = _whole_seconds(date + clock + (stamp["after"] or "") + (stamp["zone"] or ""))
    except (ValueError, OverflowError):
        return None
    return whole + float("0." + (stamp["fraction"] or "0"))
