"""How every script starts: its log, its threads, a record of its files, and readable errors."""

import atexit
import gc
import logging
import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from hoglab.errors import InputError
from hoglab.parallel import set_threads
from hoglab.workflow.ledger import Entry

# The libraries make very many objects as they load, and no garbage. Looking for some among
# them, over and over and again at exit, takes a fifth of a short job's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


def start(snakemake: Any) -> dict[str, Any]:
    """Set the job up, and give its settings."""
    log = Path(snakemake.log[0])
    settings = snakemake.params.job
    logging.basicConfig(filename=log, filemode="w", format="%(asctime)s %(message)s", force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("hoglab")
    logger.setLevel(logging.INFO)
    logger.info("%s, threads=%d, with %s", snakemake.rule, snakemake.threads, settings)
    entry = Entry.of_job(snakemake)
    entry.claim(snakemake.output)
    atexit.register(entry.record, snakemake.output)
    # Snakemake limits the threads of BLAS and OpenMP, but not ours or OpenCV's.
    set_threads(snakemake.threads)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        message = str(error) if isinstance(error, InputError) else details
        print(f"\nError: {message}\n", file=sys.stderr)
        logger.error(details)

    sys.excepthook = report
    return settings
