"""How every script starts: its log, its threads, a record of its files, and readable errors."""

import atexit
import gc
import logging
import os
import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from hoglab.errors import InputError
from hoglab.parallel import send_progress_to, set_threads
from hoglab.terminal import job_notes
from hoglab.workflow.ledger import Entry

# The libraries make very many objects as they load, and no garbage. Looking for some among
# them, over and over and again at exit, takes a fifth of a short job's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


def start(snakemake: Any, speaks: bool = False) -> dict[str, Any]:
    """Set the job up, and give its settings. A job that `speaks` keeps the terminal."""
    log, settings = Path(snakemake.log[0]), snakemake.params.job
    log.write_bytes(b"")
    file = log.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(stream=file, format="%(asctime)s %(message)s", force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("hoglab")
    logger.setLevel(logging.INFO)
    logger.info("%s, threads=%d, with %s", snakemake.rule, snakemake.threads, settings)
    entry = Entry.of_job(snakemake)
    entry.claim(snakemake.output)
    atexit.register(entry.record, snakemake.output)
    # Snakemake limits the threads of BLAS and OpenMP, but not ours or OpenCV's.
    set_threads(snakemake.threads)
    has_display = job_notes.DISPLAY_IS_ON in os.environ
    if has_display and not speaks:
        os.dup2(file.fileno(), sys.stderr.fileno())
        progress = job_notes.progress_file(log)
        send_progress_to(lambda text: progress.write_text(text, "utf-8", "replace"))
        atexit.register(progress.unlink, missing_ok=True)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        if not has_display:
            print(
                f"\nError: {error if isinstance(error, InputError) else details}\n", file=sys.stderr
            )
        logger.error("%s%s%s", details, job_notes.CAUSE_MARK, _cause(error))

    sys.excepthook = report
    return settings


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the disk's free space, and that the file can be reached."
    if isinstance(error, MemoryError):
        return "it ran out of memory. Try again with `--cores 1`, or with fewer or smaller images."
    return f"{error!r}. This is a fault in the code, and the log has its traceback."
