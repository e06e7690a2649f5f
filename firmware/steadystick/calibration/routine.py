"""The guided routine: leave it alone and then roll it around, or else hold it at some marks."""

from ..inputs.hardware import SAVED_PATH
from ..support.numbers import integer
from ..support.types import Say
from . import rest, storage, wiring
from .entries import describe, key_of_pins
from .survey import Survey
from .values import MOST_MARKS, Calibration
from .wording import summary

_LET_GO_MS = 1500
_PAUSE_MS = 3000  # a hand that has kept still for this long has finished
_CHECK_MS = 1000
_MOST_EXTRA_S = 60
_HAS_NO_CENTER = "For a knob, a fader or a pedal, give centered=False (in the command, --no-center)"


def _watch(survey: Survey, inputs: list[rest.Input], seconds: int, say: "Say") -> None:
    """Watch for `seconds`, and then for as long as a slow hand is still getting somewhere."""
    read_x = inputs[0].read
    read_y = inputs[1].read if len(inputs) > 1 else lambda: 0
    next_report_ms, next_check_ms, told = 2000, 1000 * seconds, ""
    for now_ms in rest.beats(1000 * (seconds + _MOST_EXTRA_S)):
        if now_ms >= next_check_ms:
            next_check_ms = now_ms + _CHECK_MS
            is_growing = now_ms - survey.grew_ms < _CHECK_MS
            if not is_growing and (now_ms - survey.moved_ms > _PAUSE_MS or survey.is_complete()):
                return
        survey.add(now_ms, read_x(), read_y())
        if now_ms >= next_report_ms:
            next_report_ms += 1500
            unseen = survey.unseen()
            if unseen != told:
                say(f"Not yet seen: {unseen}." if unseen else "Every direction is seen.")
            told = unseen


def _check_against_saved(key: str, inputs: list[rest.Input], calibration: Calibration) -> None:
    try:
        saved = storage.load(key)
    except (OSError, ValueError):  # saving deals with these
        return
    for axis, (new, old) in enumerate(zip(calibration.travels(), saved.travels() if saved else ())):
        name = inputs[axis].label
        if 3 * (new[2] - new[0]) < old[2] - old[0]:
            raise ValueError(
                f"{name} moved only {new[0]}..{new[2]}, and {old[0]}..{old[2]} is saved: move it "
                f"to both ends, or if it is a new part, delete its entry from {SAVED_PATH} first"
            )


def _check_marks(marks: int, axes: int, centered: bool) -> None:
    integer("marks", marks, 3, MOST_MARKS)
    if centered or axes > 1:
        raise ValueError("marks are for one fader or pedal, which needs centered=False")


def _roll(inputs: list[rest.Input], seconds: int, centered: bool, say: "Say") -> Survey:
    names = [each.label for each in inputs]
    survey = Survey(names, rest.measure(inputs, attempts=5), centered)
    move = (
        "roll it right around, out to every end" if len(inputs) == 2 else "move it from end to end"
    )
    releases = " Let it spring back from an end a few times, too." if centered else ""
    say(f"Now {move}, for {seconds} seconds.{releases}")
    _watch(survey, inputs, seconds, say)
    return survey


def _save(key: str | None, calibration: Calibration, say: Say) -> None:
    if not key:
        say(f"Not saved, since only pins or a name= could find it again: {repr(calibration)}")
        return
    try:
        storage.save(key, calibration)
    except (OSError, ValueError):
        say(f"Could not save {repr(calibration)}")
        raise
    say(f"Saved for {describe(key)}: {summary(calibration)}.")


def guide(
    inputs: list[rest.Input],
    name: str | None,
    seconds: int,
    centered: bool,
    say: Say,
    marks: int,
    check_wires: bool = True,
) -> Calibration:
    seconds = integer("seconds", seconds, 1, 60)
    if not (name is None or (isinstance(name, str) and name)):
        raise ValueError(f"name must be some text, got {repr(name)}")
    key = name or key_of_pins([each.channel.key for each in inputs])
    if marks:
        _check_marks(marks, len(inputs), centered)
    else:
        half_way = "" if centered else " If it has no spring, leave it half way."
        say("Let go, and leave it alone." + half_way)
        rest.pause_ms(_LET_GO_MS)
    if check_wires:
        wiring.check_wires([each.channel for each in inputs])

    if marks:
        from .marking import learn_marks

        calibration, findings = learn_marks(inputs[0], marks, say), []
    else:
        try:
            survey = _roll(inputs, seconds, centered, say)
            calibration, findings = survey.calibration(), survey.findings()
        except ValueError as error:
            if len(inputs) == 1 and centered:
                raise ValueError(f"{error}. {_HAS_NO_CENTER}")  # noqa: B904
            raise
    if key:
        _check_against_saved(key, inputs, calibration)
    for _, finding in findings:
        say(finding)
    _save(key, calibration, say)
    return calibration
