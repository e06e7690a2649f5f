"""The guided routine: leave it alone, then roll it around."""

from .._numbers import integer
from .._viper import const
from . import rest, storage, wiring
from .survey import Survey

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..inputs.channel import Channel
    from .values import Calibration

_LET_GO_MS = const(1500)
_PAUSE_MS = const(3000)  # a hand that has kept still for this long has finished
_LOOK_MS = const(1000)
_MOST_EXTRA_S = const(60)


def _watch(
    survey: Survey, channels: "list[Channel]", seconds: int, say: "Callable[[str], None]"
) -> None:
    """Watch for `seconds`, and then for as long as a slow hand is still getting somewhere."""
    read_x, read_y = channels[0].read, channels[1].read if len(channels) > 1 else int
    next_report_ms, next_look_ms, told = 2000, 1000 * seconds, ""
    for now_ms in rest.beats(1000 * (seconds + _MOST_EXTRA_S)):
        if now_ms >= next_look_ms:
            next_look_ms = now_ms + _LOOK_MS
            is_growing = now_ms - survey.grew_ms < _LOOK_MS
            if not is_growing and (now_ms - survey.moved_ms > _PAUSE_MS or survey.is_complete()):
                return
        survey.add(now_ms, read_x(), read_y())
        if now_ms >= next_report_ms:
            next_report_ms += 1500
            unseen = survey.unseen()
            if unseen != told:
                say(f"Not yet seen: {unseen}." if unseen else "Every direction is seen.")
            told = unseen


def _check_against_saved(key: str, names: "list[str]", calibration: "Calibration") -> None:
    try:
        saved = storage.load(key)
    except (OSError, ValueError):  # saving deals with these
        return
    for name, new, old in zip(names, calibration.travels(), saved.travels() if saved else ()):
        if 3 * (new[2] - new[0]) < old[2] - old[0]:
            raise ValueError(
                f"{name} moved only {new[0]}..{new[2]}, and {old[0]}..{old[2]} is saved: move it "
                f"to both ends, or if it is a new part, delete its entry from {storage.PATH} first"
            )


def guide(
    channels: "list[Channel]",
    name: "str | None",
    seconds: int,
    centered: bool,
    say: "Callable[[str], None]",
    check_wires: bool = True,
) -> "Calibration":
    seconds = integer("seconds", seconds, 1, 60)
    key = storage.key_for(channels, name)
    say(
        "Let go, and leave it alone."
        + ("" if centered else " If it has no spring, leave it half way.")
    )
    rest.pause_ms(_LET_GO_MS)
    faults = wiring.survey(channels, centered)[1] if check_wires else []
    if faults:
        raise ValueError("; ".join(wiring.messages(channels, faults)))
    names = [channel.label(axis) for axis, channel in enumerate(channels)]
    survey = Survey(names, rest.measure(channels, attempts=5), centered)

    move = (
        "roll it right around, out to every end"
        if len(channels) == 2
        else "move it from end to end"
    )
    releases = " Let it spring back from an end a few times, too." if centered else ""
    say(f"Now {move}, for {seconds} seconds.{releases}")
    _watch(survey, channels, seconds, say)

    calibration = survey.calibration()
    if key:
        _check_against_saved(key, names, calibration)
    for finding in survey.findings():
        say(finding)
    if not key:
        say(f"Not saved, since only pins or a name= could find it again: {repr(calibration)}")
        return calibration
    try:
        storage.save(key, calibration)
    except (OSError, ValueError):
        say(f"Could not save {repr(calibration)}")
        raise
    say(f"Saved for {storage.describe(key)}: {repr(calibration)}")
    return calibration
