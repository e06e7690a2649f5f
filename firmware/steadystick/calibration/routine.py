"""The guided routine: leave it alone, then roll it around."""

from .._numbers import integer
from .._viper import const
from . import rest, storage
from .survey import Survey

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..inputs.channel import Channel
    from .values import Calibration

_LET_GO_MS = const(1500)


def guide(
    channels: "list[Channel]",
    name: "str | None",
    seconds: int,
    centered: bool,
    say: "Callable[[str], None]",
) -> "Calibration":
    seconds = integer("seconds", seconds, 1, 60)
    key = storage.key_for(channels, name)
    say("Let go, and leave it alone.")
    rest.pause_ms(_LET_GO_MS)
    names = [channel.label(axis) for axis, channel in enumerate(channels)]
    survey = Survey(names, rest.measure(channels, attempts=5), centered)

    releases = " Let it spring back from an end a few times, too." if centered else ""
    say(f"Now roll it right around, out to every end, for {seconds} seconds.{releases}")
    read_x, read_y = channels[0].read, channels[1].read if len(channels) > 1 else int
    next_report_ms, told = 2000, ""
    for now_ms in rest.beats(1000 * seconds):
        survey.add(now_ms, read_x(), read_y())
        if now_ms >= next_report_ms:
            next_report_ms += 1500
            unseen = survey.unseen()
            if unseen != told:
                say(f"Not yet seen: {unseen}." if unseen else "Every direction is seen.")
            told = unseen

    calibration = survey.calibration()
    for finding in survey.findings():
        say(finding)
    if key is not None:
        try:
            storage.save(key, calibration)
        except (OSError, ValueError):
            say(f"Could not save {repr(calibration)}")
            raise
        say(f"Saved for {storage.describe(key)}: {repr(calibration)}")
    return calibration
