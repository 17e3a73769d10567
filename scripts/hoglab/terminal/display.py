"""A run in the terminal: a line for each stage, then the results or the cause of a failure."""

import os
import re
import shutil
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from hoglab.terminal import job_notes
from hoglab.terminal.failures import Failure, explain
from hoglab.terminal.stages import STAGES, rule_of
from hoglab.terminal.summary import summary_lines

BAR = "{desc:<11}{bar:12} {n:>3}/{total:<3} {unit}"
"""tqdm's `unit` holds what the stage's jobs are doing."""
REFRESH_SECONDS = 0.5
FIRST_REMINDER_SECONDS, LAST_REMINDER_SECONDS = 20, 120
"""In a pipe, long jobs say where they are, at intervals that grow from one to the other."""
MAX_NAMED_JOBS = 2
_MEANS_NOTHING = re.compile(r"\d+|.+-[\da-f]{12}")
"""A wildcard's value that is a serial number, or ends in a digest."""


@dataclass
class RunningJob:
    title: str
    log: Path

    def __str__(self) -> str:
        activity = job_notes.read_progress(self.log) or rule_of(self.log).replace("_", " ")
        return ": ".join(filter(None, [self.title, activity]))


class Display:
    """Methods are called from Snakemake's threads, and the refresh has one of its own."""

    def __init__(self) -> None:
        os.environ[job_notes.DISPLAY_IS_ON] = "1"
        self.results: Path | None = None
        self.studies: list[str] = []
        self.errors: list[str] = []
        """As Snakemake words them."""
        self.was_stopped = False
        """By the user, which makes the running jobs fail."""
        self._stage_of: dict[int, str] = {}
        self._totals: Counter[str] = Counter()
        self._done: Counter[str] = Counter()
        self._unreported: list[str] = []
        """The stages that have no line yet, in order."""
        self._running: dict[int, RunningJob] = {}
        self._failures: dict[int, Failure] = {}
        self._bars: dict[str, tqdm] = {}
        """Empty in a pipe."""
        self._closed, self._start = threading.Event(), time.monotonic()
        self._refresher = threading.Thread(target=self._refresh, daemon=True)

    def begin(self, stage_of: dict[int, str]) -> None:
        """With the stage of each job that will run."""
        self._stage_of, self._totals = stage_of, Counter(stage_of.values())
        self._unreported = [stage for stage in STAGES if self._totals[stage]]
        if sys.stderr.isatty():
            options = {"bar_format": BAR, "unit": "", "dynamic_ncols": True, "leave": False}
            for stage in self._unreported:
                self._bars[stage] = tqdm(desc=stage, total=self._totals[stage], **options)
        self._refresher.start()

    def started(self, job: int, wildcards: dict[str, str], log: str) -> None:
        names = [
            value
            for key, value in wildcards.items()
            if key == "study" or not _MEANS_NOTHING.fullmatch(value)
        ]
        job_notes.progress_file(Path(log)).unlink(missing_ok=True)  # A killed run leaves it.
        self._running[job] = RunningJob("/".join(names), Path(log))

    def finished(self, job: int) -> None:
        self._running.pop(job, None)
        self._failures.pop(job, None)  # A retry worked.
        if stage := self._stage_of.get(job):
            self._done[stage] += 1
        while not self._bars and self._unreported and self._is_complete(self._unreported[0]):
            self._report(self._unreported.pop(0))

    def failed(self, job: int, only_with_cause: bool = False) -> None:
        if (running := self._running.pop(job, None)) is None:
            return
        cause = job_notes.read_cause(running.log)
        if cause or not only_with_cause:
            self._failures[job] = Failure(cause or job_notes.NO_CAUSE, running.title, running.log)

    def say(self, text: str) -> None:
        tqdm.write(text, file=sys.stderr)

    def close(self) -> None:
        self._closed.set()
        if self._refresher.is_alive():
            self._refresher.join()
        for bar in reversed(self._bars.values()):  # Only the top one returns the cursor.
            bar.close()
        has_failed = self.errors or self._failures or self.was_stopped
        if not has_failed:  # The other jobs turned out to be up to date.
            self._totals = self._done
        for stage in self._unreported:
            if self._done[stage]:
                self._report(stage)
        if self.was_stopped:
            self.say("\nStopped. Run the same command to go on from here.")
        elif has_failed:
            self.say(f"\n{explain(self._failures.values(), self.errors)}")
        elif self.results:
            seconds = time.monotonic() - self._start
            took = f"Finished in {_duration(seconds)}." if self._stage_of else "All is up to date."
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
            summary = summary_lines(self.results, self.studies, width)
            print("\n".join(["", took, *summary]), flush=True)

    def _is_complete(self, stage: str) -> bool:
        return self._done[stage] == self._totals[stage]

    def _report(self, stage: str) -> None:
        self.say(f"{stage:<11}{self._done[stage]} of {self._totals[stage]} jobs done")

    def _activity(self, stage: str | None = None) -> str:
        """What the running jobs of one stage, or of all, are doing."""
        jobs = [
            str(running)
            for job, running in self._running.copy().items()
            if stage in (None, self._stage_of.get(job))
        ]
        more = len(jobs) - MAX_NAMED_JOBS
        return "; ".join(jobs[:MAX_NAMED_JOBS] + ([f"and {more} more"] if more > 0 else []))

    def _refresh(self) -> None:
        reminder = interval = float(FIRST_REMINDER_SECONDS)
        while not self._closed.wait(REFRESH_SECONDS):
            for stage, bar in self._bars.items():
                bar.n, bar.unit = self._done[stage], self._activity(stage)
                bar.refresh()
            now = time.monotonic() - self._start
            if not self._bars and now > reminder and (activity := self._activity()):
                done = f"{self._done.total()} of {self._totals.total()} jobs done"
                self.say(f"  after {_duration(now)}, {done}. Now {activity}")
                interval = min(2 * interval, LAST_REMINDER_SECONDS)
                reminder = now + interval


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} minutes"
