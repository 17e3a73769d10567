"""What surrounds a run's jobs. Snakemake deletes a job's outputs unasked, and leaves old ones."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from os.path import abspath
from pathlib import Path
from typing import Any

from hoglab.data.files import from_here
from hoglab.data.fingerprints import SNAPSHOTS
from hoglab.errors import InputError
from hoglab.workflow import first_release
from hoglab.workflow.jobs import snapshots_read_by
from hoglab.workflow.ledger import Entry, Ledger, files_in, remove_if_empty
from hoglab.workflow.origin import Origin

SORTED_BY_HAND = "false-alarms"
"""Users sort this folder by deleting crops too, so there even a missing file is their work."""
MOST_NAMED = 8


@dataclass
class Run:
    """One call of Snakemake. Jobs are Snakemake's, with `input`, `output`, `log` and `params`."""

    results: Path
    jobs: list[Any]
    """All of hoglab's that the targets depend on, be they up to date or not."""
    running: list[Any]
    configs: list[Path]
    """Empty for the demo."""
    data: dict[str, list[str]]
    """Each study's labelled data."""
    is_whole: bool
    """False if Snakemake was told to look at only a part of the graph."""

    def __post_init__(self) -> None:
        own = set(self.jobs)
        self.running = [job for job in self.running if job in own]
        self._ledger = cache(Ledger)

    def check_and_claim(self) -> None:
        """Stop if a job would replace what is not hoglab's, or not this config's."""
        self._check_inputs_survive()
        studies = {name for job in self.running if (name := job.wildcards.get("study"))}
        folders = [self.results / name for name in studies]
        origins = {one: Origin.of(self.configs, one, self.data[one.name]) for one in folders}
        first_release.adopt_shared_files(self.results)
        for folder, origin in origins.items():
            origin.check_may_replace(folder)
            first_release.adopt_study(folder)
        if faults := [fault for job in self.running for fault in self._work_of_users(job)]:
            raise InputError(
                f"This run would delete or replace work that is not hoglab's:{_listed(faults)}\n"
                "Move it away, or put the results elsewhere with `pathvars: {results: FOLDER}`. "
                "Nothing was changed."
            )
        for folder, origin in origins.items():
            origin.save(folder)

    def check_data_held_still(self) -> None:
        """Fail, and delete what this run made of them, if files changed while it read them."""
        made = {Path(file).resolve() for job in self.jobs for file in job.output}
        changed, spoilt = [], []
        read = {job: snapshots_read_by(job) for job in self.jobs}
        for snapshot in SNAPSHOTS.values():
            readers = [job for job in self.jobs if snapshot in read[job]]
            if Path(snapshot.path).resolve() not in made and readers:
                files = snapshot.changed_files()
                changed += files
                spoilt += readers if files else []
        if spoilt := [job for job in self._downstream(spoilt) if job in self.running]:
            for job in spoilt:
                self._remove(Entry.of_job(job).folder, job.output)
            raise InputError(
                f"These files changed during the run:{_listed(changed)}\n"
                "Its results would be wrong, and were deleted. Run again once the files are final."
            )

    def remove_stale_files(self) -> None:
        """From each study whose page was asked for, the files that no job of it makes any more."""
        named = (file for job in self.jobs for file in (*job.input, *job.output))
        wanted = {Path(file) for file in named}
        wanted |= {
            Path(spell(s.path)) for s in SNAPSHOTS.values() for spell in (from_here, abspath)
        }
        current = {Entry.of_job(job).file for job in self.jobs}
        for folder in (self.results / name for name in self.data):
            if not (self.is_whole and folder / "report.html" in wanted):
                continue
            ledger = self._ledger(folder)
            stale = [file for file in ledger.digests if wanted.isdisjoint((file, *file.parents))]
            self._remove(folder, stale)
            for entry in ledger.entries:
                if entry.file not in current and wanted.isdisjoint(_with_parents(entry.read())):
                    entry.remove()

    def jobs_of(self, study: str) -> list[Any]:
        return [job for job in self.jobs if job.wildcards.get("study") == study]

    def made(self, file: Path) -> bool:
        return any(Path(output) == file for job in self.running for output in job.output)

    def may_replace(self, file: Path) -> bool:
        return not file.exists() or self._ledger(file.parent).wrote(file)

    @contextmanager
    def writing(self, file: Path) -> Iterator[None]:
        """For a file in the folder of results that is written outside any job."""
        entry = Entry(self.results, file.name)
        entry.claim([file])
        yield
        entry.record([file])

    def _check_inputs_survive(self) -> None:
        """A study's data may lie among another's results, which this run is about to replace."""
        ordered = {Path(file) for job in self.jobs for file in job.input}
        watched = (snapshot.path for snapshot in SNAPSHOTS.values())
        inputs = {Path(path).resolve(): path for path in watched if Path(path) not in ordered}
        for job in self.running:
            for output in map(Path, job.output if job.wildcards.get("study") else []):
                for real, path in inputs.items():
                    if real.is_relative_to(output.resolve()):
                        raise InputError(
                            f"{path} is an input of one study, and this run would replace it as a "
                            f"result of '{job.wildcards.study}'. Copy it elsewhere, and name the "
                            "copy in the config."
                        )

    def _work_of_users(self, job: Any) -> Iterator[str]:
        folder = Entry.of_job(job).folder
        ledger = self._ledger(folder)
        for output in (Path(file) for file in job.output if Path(file).is_relative_to(folder)):
            present = list(files_in(output))
            for file in present:
                if not ledger.wrote(file):
                    yield f"{file} (edited)" if file in ledger.digests else str(file)
            if present and output.name == SORTED_BY_HAND and ledger.missing_from(output):
                yield f"{output} (crops were taken out of it, as when sorting them)"

    def _downstream(self, jobs: list[Any]) -> list[Any]:
        """These jobs, and all that read what they write, however indirectly."""
        found = set(jobs)
        while jobs:
            written = {str(file) for job in jobs for file in job.output}
            others = (job for job in self.jobs if job not in found)
            jobs = [job for job in others if not written.isdisjoint(map(str, job.input))]
            found.update(jobs)
        return list(found)

    def _remove(self, folder: Path, paths: Iterable[str | Path]) -> None:
        """Only files that are as hoglab left them go, and then any folder that is left empty."""
        for path in map(Path, paths):
            for file in filter(self._ledger(folder).wrote, list(files_in(path))):
                file.unlink()
                remove_if_empty(file.parent, folder)


def _with_parents(files: Iterable[Path]) -> set[Path]:
    return {path for file in files for path in (file, *file.parents)}


def _listed(items: list[Any]) -> str:
    more = [f"and {len(items) - MOST_NAMED:,} more"] if len(items) > MOST_NAMED else []
    return "".join(f"\n  {item}" for item in [*items[:MOST_NAMED], *more])
