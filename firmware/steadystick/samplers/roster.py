"""Which jobs each timer has. One hard timer and one soft one serve every control."""

from ..inputs.hardware import machine
from .job import A_TIMER, SAMPLER, Job
from .timer import MOST_STARVED_SAMPLES, STARVED_SAMPLES, Timer


class Roster:
    def __init__(self) -> None:
        self.jobs: list[Job] = []  # which also keeps a started control from being collected
        self._machine = None
        self._is_stale = self._is_busy = False

    def add(self, job: Job) -> None:
        """With no timer free, the next `refresh()` is an OSError."""
        if self._machine is not machine():  # pytest makes many boards
            self._machine, self.jobs = machine(), []
            self._hard: Timer | None = None
            self._soft: Timer | None = None
            self._has_hard_timers, self._has_told = True, False
        if job not in self.jobs:
            self.jobs.append(job)

    def refresh(self) -> None:
        """Give each timer the jobs that it should have now, and restart any that has died."""
        self._is_stale = True
        if self._is_busy:  # this is a soft callback, so leave it to the call that it interrupted
            return
        while self._is_stale and self._machine:
            self._is_busy, self._is_stale = True, False
            try:
                self._share_out()
            finally:
                self._is_busy = False

    def is_newly_starved(self) -> bool:
        """Tell, only once, that a timer has more to do than it can."""
        if not self._machine or self._has_told:
            return False
        for timer in (self._hard, self._soft):
            if timer and timer.times[STARVED_SAMPLES] >= MOST_STARVED_SAMPLES:
                self._has_told = True
                return True
        return False

    def _share_out(self) -> None:
        for job in self.jobs[:]:
            if not job.words[SAMPLER] & A_TIMER:
                self.jobs.remove(job)
        jobs = self.jobs[:]
        if self._has_hard_timers:
            self._hard = self._hard or Timer()
            try:
                self._hard.run([job for job in jobs if job.hard])
                jobs = [job for job in jobs if not job.hard]
            except TypeError:  # before MicroPython 1.26, every timer is soft
                self._has_hard_timers = False
        if jobs and not self._soft:
            from .soft_timer import SoftTimer

            self._soft = SoftTimer()
        if self._soft:
            self._soft.run(jobs)


roster = Roster()
