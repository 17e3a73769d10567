"""A run in the terminal: a line for each stage, then the results or the cause of a failure."""

import os
import re
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from hoglab.terminal import job_notes
from hoglab.terminal.stages import STAGES
from hoglab.terminal.summary import summary_lines

BAR = "{desc:<11}{bar:20} {n:>3}/{total:<3} {unit}"
REFRESH_SECONDS = 0.5
FIRST_REMINDER_SECONDS, LAST_REMINDER_SECONDS = 20, 120
"""In a pipe, long jobs say where they are, at intervals that grow from one to the other."""
_SNAKEMAKE_FRAMING = re.compile(r'^\w+(Error|Exception)\b.*:\n|\n  File ".+", line \d+, in .+')
"""The heading above a message, and the lines of traceback below it."""
_ONLY_AN_ECHO = ("At least one job did not complete", "returned non-zero exit status", "died with")


@dataclass
class RunningJob:
    title: str
    log: Path

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.title, job_notes.read_progress(self.log)]))


class Display:
    """Methods are called from Snakemake's threads, and the refresh has one of its own."""

    def __init__(self) -> None:
        os.environ[job_notes.DISPLAY_IS_ON] = "1"
        self.results: Path | None = None
        self.studies: list[str] = []
        self.errors: list[str] = []
        self._stage_of: dict[int, str] = {}
        self._totals: Counter[str] = Counter()
        self._done: Counter[str] = Counter()
        self._running: dict[int, RunningJob] = {}
        self._failures: dict[int, str] = {}
        self._bars: dict[str, tqdm] = {}
        self._closed, self._start = threading.Event(), time.monotonic()
        self._refresher = threading.Thread(target=self._refresh, daemon=True)

    def begin(self, stage_of: dict[int, str]) -> None:
        """With the stage of each job that will run."""
        self._stage_of, self._totals = stage_of, Counter(stage_of.values())
        if sys.stderr.isatty():
            for stage in filter(self._totals.__contains__, STAGES):
                options = {"bar_format": BAR, "unit": "", "dynamic_ncols": True, "leave": False}
                self._bars[stage] = tqdm(desc=stage, total=self._totals[stage], **options)
        self._refresher.start()

    def started(self, job: int, wildcards: dict[str, str], log: str) -> None:
        names = [
            value for key, value in wildcards.items() if key != "shard" and not value.isdigit()
        ]
        self._running[job] = RunningJob("/".join(names), Path(log))

    def finished(self, job: int) -> None:
        self._running.pop(job, None)
        self._failures.pop(job, None)  # A retry worked.
        if stage := self._stage_of.get(job):
            self._done[stage] += 1
            if not self._bars and self._done[stage] == self._totals[stage]:
                self.say(self._stage_line(stage))

    def failed(self, job: int, only_with_cause: bool = False) -> None:
        if (running := self._running.pop(job, None)) is None:
            return
        cause = job_notes.read_cause(running.log)
        if cause or not only_with_cause:
            place = f" in {running.title}" if running.title else ""
            self._failures[job] = f"Error{place}: {cause or job_notes.NO_CAUSE}\nLog: {running.log}"

    def say(self, text: str) -> None:
        tqdm.write(text, file=sys.stderr)

    def close(self) -> None:
        self._closed.set()
        if self._refresher.is_alive():
            self._refresher.join()
        for bar in reversed(self._bars.values()):  # Only the top one returns the cursor.
            bar.close()
        if not (self.errors or self._failures):  # The other jobs turned out to be up to date.
            self._totals = self._done
        for stage in filter(self._totals.get, self._bars):
            self.say(self._stage_line(stage))
        causes = [error for error in self.errors if not any(map(error.__contains__, _ONLY_AN_ECHO))]
        if self.errors or self._failures:
            plain = (f"Error: {_SNAKEMAKE_FRAMING.sub('', error).strip()}" for error in causes)
            # Jobs that fail side by side often share their cause.
            distinct = {text.partition(": ")[2].rpartition("\nLog")[0] or text: text
                        for text in [*self._failures.values(), *plain]}  # fmt: skip
            self.say("\n" + "\n\n".join(distinct.values() or self.errors))
        elif self.results:
            seconds = time.monotonic() - self._start
            took = f"Finished in {_duration(seconds)}." if self._stage_of else "All is up to date."
            print("\n".join(["", took, *summary_lines(self.results, self.studies)]), flush=True)

    def _stage_line(self, stage: str) -> str:
        return f"{stage:<11}{self._done[stage]} of {self._totals[stage]} jobs done"

    def _refresh(self) -> None:
        reminder = interval = FIRST_REMINDER_SECONDS
        while not self._closed.wait(REFRESH_SECONDS):
            by_stage: dict[str, list[str]] = {}
            for job, running in self._running.copy().items():
                by_stage.setdefault(self._stage_of.get(job, ""), []).append(str(running))
            for stage, bar in self._bars.items():
                bar.n, bar.unit = self._done[stage], "; ".join(by_stage.get(stage, []))
                bar.refresh()
            if not self._bars and by_stage and (now := time.monotonic() - self._start) > reminder:
                doing = (f"{stage.lower()} {'; '.join(jobs)}" for stage, jobs in by_stage.items())
                self.say(f"  after {_duration(now)}: {', '.join(doing)}")
                interval = min(2 * interval, LAST_REMINDER_SECONDS)
                reminder += interval


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} minutes"
