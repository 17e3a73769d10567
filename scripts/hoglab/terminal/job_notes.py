"""What a job tells the display, through files, since it may run on another machine."""

from contextlib import suppress
from pathlib import Path

DISPLAY_IS_ON = "HOGLAB_DISPLAY"
"""An environment variable. Where it is set, jobs leave the terminal to the display."""
CAUSE_MARK = "\nThe job failed: "
NO_CAUSE = (
    "the job ended without a message, as when the system runs out of memory. "
    "Try again with `--cores 1`, or with `--verbose` for all that Snakemake knows."
)


def progress_file(log: Path) -> Path:
    return log.with_suffix(".progress")


def read_progress(log: Path) -> str:
    with suppress(FileNotFoundError):
        return progress_file(log).read_text(encoding="utf-8", errors="replace")
    return ""


def read_cause(log: Path) -> str:
    """The last thing that a failed job wrote in its log."""
    with suppress(FileNotFoundError):
        _, mark, cause = log.read_text(encoding="utf-8", errors="replace").rpartition(CAUSE_MARK)
        return cause.strip() if mark else ""
    return ""
