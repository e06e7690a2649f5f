"""Runs the comparison, and writes its tables and plot."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from steadystick_tools.analysis.signals import Floats, Ints, Motion, noisy, simulated_motion
from steadystick_tools.console import markdown_table, progress
from steadystick_tools.recordings import Format, read_recording

from . import harm, loops, plots, real_noise, snapback, untuned
from .figures import Run, recorded_error, score, step_response
from .habits import make_habits
from .peers import ONE_EURO, PEERS, adaptive
from .tuning import NOISES, SCORING_SEED, Searches, search

_LONGEST_MOTION_S = 120
_PLAYS_A_MINUTE = 200  # for each minute that is asked for


def recorded_motion(path: Path, given: Format) -> list[Motion]:
    recording = read_recording(path, given)
    print(f"{path}: {recording.describe()}")
    if recording.seconds[-1] > _LONGEST_MOTION_S:
        print(f"Using its first {_LONGEST_MOTION_S} s")
    grid = np.arange(round(min(recording.seconds[-1], _LONGEST_MOTION_S) * 1000) + 1) / 1000
    return [
        Motion(np.interp(grid, recording.seconds, axis), []) for axis in recording.axes.values()
    ]


def _unfiltered(readings: Ints) -> Floats:
    return readings.astype(float)


def _comparison(searches: Searches, recorded: list[Motion], seconds: int) -> str:
    motion = simulated_motion(SCORING_SEED, seconds)
    rows = []
    for noise in NOISES:
        entrants: list[tuple[str, list[Run], str]] = [("no filter", [_unfiltered] * 2, "")]
        for peer in PEERS:
            found = searches[peer, noise]
            best = [found.settings[found.best(noise / 10, kind)] for kind in (0, -1)]
            told = " ".join(
                f"{name}={value:.3g}" for name, value in zip(peer.ranges, best[0], strict=True)
            )
            entrants.append((peer.name, [partial(peer.run, setting=each) for each in best], told))
        entrants.append(("AdaptiveSpring", [adaptive(noise)] * 2, f"noise={noise}"))
        for name, (run, recorded_run), told in entrants:
            figures = score(run(noisy(motion.truth, noise, SCORING_SEED)), motion)
            on_recorded = "-"
            if recorded:
                on_recorded = f"{recorded_error(recorded_run, recorded, noise, SCORING_SEED):.1f}"
            steps = [
                "{:g} / {:.0f}".format(*step_response(run, size, noise))
                for size in (30000, 10 * noise)
            ]
            rows.append(
                (name, noise, *(f"{each:.1f}" for each in figures), on_recorded, *steps, told)
            )
    header = (
        "filter",
        "noise",
        "jitter",
        "hold error",
        "simulated",
        "recorded",
        "big step",
        "small step",
        "settings",
    )
    return markdown_table(header, rows)


def _untuned_row(case: untuned.Case, usual_setting: Floats, seconds: int) -> list[str]:
    ours = adaptive(case.told, case.rate_hz)(case.readings)
    setting = usual_setting
    if case.rate_hz != 1000:  # tuned afresh, to our jitter
        jitter = float(score(ours, case.motion).jitter)
        found = search(ONE_EURO, untuned.NOISE, jitter, [], case.rate_hz, seconds)
        setting = found.settings[found.best(jitter)]
    outputs = (ours, ONE_EURO.run(case.readings, setting, case.rate_hz))
    figures = [
        (*score(output, case.motion), untuned.overshoot(output, case.motion, case.rate_hz))
        for output in outputs
    ]
    return [
        case.name,
        *(f"{mine:.0f} / {theirs:.0f}" for mine, theirs in zip(*figures, strict=True)),
    ]


def quality(
    motion_csv: Path | None, given: Format, noise_csv: Path | None, folder: Path, seconds: int
) -> None:
    recorded = recorded_motion(motion_csv, given) if motion_csv else []
    capture: Ints | None = None
    if noise_csv:  # only its shape matters, so neither its rate nor its scale does
        capture = next(iter(read_recording(noise_csv, Format(1000, 16)).axes.values()))
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 4)) as pool, progress() as bar:
        jobs = {
            (peer, noise): pool.submit(search, peer, noise, noise / 10, recorded, 1000, seconds)
            for noise in NOISES
            for peer in PEERS
        }
        searches = {key: jobs[key].result() for key in bar.track(list(jobs), description="Tuning")}
        found = searches[ONE_EURO, untuned.NOISE]
        setting = found.settings[found.best(untuned.NOISE / 10)]
        row_for = partial(_untuned_row, usual_setting=setting, seconds=seconds)
        untuned_rows = list(pool.map(row_for, untuned.cases(capture, seconds)))
        rivals: dict[str, Run] = {}
        for peer in PEERS[-2:]:
            found = searches[peer, real_noise.START_NOISE]
            best = found.settings[found.best(real_noise.START_NOISE / 10, -1)]
            rivals[peer.name] = partial(peer.run, setting=best)
        motions = recorded or [simulated_motion(SCORING_SEED, seconds)]
        row_for_noise = partial(real_noise.row, peers=rivals, motions=motions, seconds=seconds)
        noise_rows = list(pool.map(row_for_noise, real_noise.NOISES))
        snapback_rows = list(pool.map(partial(snapback.row, count=2 * seconds), snapback.ROWS))
        stick_motion = np.column_stack([motions[0].truth, motions[-1].truth])
        loop_table = pool.submit(loops.loop_table, stick_motion)
        row_for_bursts = partial(loops.burst_row, peers=rivals, motion=stick_motion)
        burst_rows = list(pool.map(row_for_bursts, loops.BURSTS))
        seeds = range(_PLAYS_A_MINUTE * seconds // 60)
        tallies = bar.track(pool.map(harm.tally, seeds), len(seeds), description="Playing")
        harm_table = harm.table(tallies)
        habit_table = harm.table(pool.map(partial(harm.tally, make=make_habits), seeds))
    kind = "recorded" if recorded else "simulated"
    text = (
        "Tracking error on simulated and recorded motion, in counts. "
        "Steps: ms to 90% / overshoot.\n\n"
        f"{_comparison(searches, recorded, seconds)}\n\n"
        f"Other simulated conditions, at noise {untuned.NOISE}: AdaptiveSpring / 1 Euro.\n\n"
        + markdown_table(("case", "jitter", "hold error", "tracking", "overshoot"), untuned_rows)
        + f"\n\nWhen white noise of {real_noise.START_NOISE} becomes something else: changes a "
        f"second when held / tracking error on {kind} motion.\n\n"
        f"{real_noise.table(noise_rows, rivals)}\n\n"
        f"Slow loops on {kind} motion: RMS error / worst.\n\n{loop_table.result()}\n\n"
        f"Simulated bursts: RMS error when held / on {kind} motion.\n\n"
        f"{markdown_table(('bursts', 'Stick', *rivals), burst_rows)}\n\n"
        "Simulated snapback: releases that pass centre, and delays in ms, mean / worst.\n\n"
        f"{snapback.table(snapback_rows)}\n\n"
        f"Harm in {len(seeds)} simulated plays, each of about half a minute.\n\n{harm_table}\n\n"
        f"Harm in as many plays by hands with habits.\n\n{habit_table}"
    )
    (folder / "quality.md").write_text(text + "\n", encoding="utf-8")
    plots.trade_off(searches, recorded, seconds, folder / "quality.png")
    plots.responses(partial(ONE_EURO.run, setting=setting), folder / "responses.png")
    snapback.plot(folder / "snapback.png")
    print(f"{text}\n\nWrote quality.md and three plots in {folder}")
