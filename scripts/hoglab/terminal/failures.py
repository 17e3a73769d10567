"""Why a run failed, as the last lines of the terminal say it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_SNAKEMAKE_FRAMING = re.compile(r'^\w+(Error|Exception)\b.*:\n|\n  File ".+", line \d+, in .+')
"""The heading above a message, and the lines of traceback below it."""
_ONLY_AN_ECHO = ("At least one job did not complete", "returned non-zero exit status", "died with")
_LOCKED = (
    "another run is using this folder, or one was killed and left its lock.\n"
    "If none is running, add `--unlock` to your command once. Then run it again without."
)


class Failure(NamedTuple):
    """One that is no job's has neither a `job` nor a `log`."""

    cause: str
    job: str = ""
    log: Path | None = None

    def __str__(self) -> str:
        place, log = f" in {self.job}" if self.job else "", f"\nLog: {self.log}" if self.log else ""
        return f"Error{place}: {self.cause}{log}"


def explain(failed_jobs: Iterable[Failure], snakemake_errors: list[str]) -> str:
    """Each cause once, since jobs that fail side by side often share theirs."""
    others = (
        Failure(_in_plain_words(error))
        for error in snakemake_errors
        if not any(echo in error for echo in _ONLY_AN_ECHO)
    )
    by_cause: dict[str, Failure] = {}
    for failure in (*failed_jobs, *others):
        by_cause.setdefault(failure.cause, failure)
    return "\n\n".join(map(str, by_cause.values() or snakemake_errors))


def _in_plain_words(error: str) -> str:
    if "Directory cannot be locked" in error:
        return _LOCKED
    return _SNAKEMAKE_FRAMING.sub("", error).strip()
