"""Imports the libraries once, and forks a process for each job that `_forking.py` hands it.

It stands in for multiprocessing's fork server, which would import a user's `random.py` in place
of Python's, fails under a long TMPDIR, and skips a job's exit handlers.
"""

import atexit
import gc
import os
import runpy
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pkgutil import walk_packages
from typing import Any

LIBRARIES = [
    *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg", "scipy.cluster.vq"),
    *("sklearn.cluster", "sklearn.mixture", "snakemake.io", "snakemake.iocontainers", "tqdm"),
]
"""Those that many jobs import, besides what hoglab's modules do at their top."""
PACKAGES = [
    *("data", "datasets", "features", "classifiers", "detection.channels", "detection.hog"),
    *("evaluation", "reporting"),
]
"""Of hoglab. None imports PyTorch or ONNX Runtime, whose threads would not survive a fork."""


def preload() -> Any:
    """Gives the libraries' thread pools, which have one thread each, so that forking is safe."""
    gc.disable()
    modules = list(LIBRARIES)
    for package in (import_module(f"hoglab.{name}") for name in PACKAGES):
        modules += [one.name for one in walk_packages(package.__path__, f"{package.__name__}.")]
    for module in modules:
        with suppress(Exception):  # A job that needs it will fail, and say why.
            import_module(module)
    import numba
    from threadpoolctl import ThreadpoolController

    numba.njit(lambda: 0)()  # Numba loads most of itself at the first call.
    gc.freeze()  # Otherwise the collector would have each job copy all this memory.
    gc.enable()
    return ThreadpoolController()


def fork_for_each_job(requests: socket.socket) -> Connection:
    """Returns only in a job's process, with its line to Snakemake."""
    while lines := socket.recv_fds(requests, 1, 1)[1]:
        if os.fork() == 0:
            requests.close()
            return Connection(lines[0])
        os.close(lines[0])
        reap_jobs(os.WNOHANG)
    reap_jobs(0)
    sys.exit()


def reap_jobs(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def run_job(line: Connection, pools: Any) -> None:
    """As `python script` would, in this environment and on this many threads."""
    import numpy as np

    # Snakemake learns of a killed job when the line breaks, so no child of the job may hold it.
    os.set_inheritable(line.fileno(), False)
    os.register_at_fork(after_in_child=line.close)
    line.send(os.getpid())
    script, environment, threads = line.recv()
    os.environ.update(environment)
    tempfile.tempdir = None
    np.random.seed()  # noqa: NPY002 (a user's class may draw from it)
    pools.limit(limits={"blas": min(threads, len(os.sched_getaffinity(0))), "openmp": threads})
    has_succeeded = False

    @atexit.register
    def leave() -> None:
        """After the job's own exit handlers. Taking the libraries apart would only cost time."""
        with suppress(OSError):
            sys.stdout.flush()
            line.send(has_succeeded)
        os._exit(0)

    sys.argv = [script]
    runpy.run_path(script, run_name="__main__")
    has_succeeded = True


if __name__ == "__main__":
    # Ctrl-C must end the server at once. As an exception, it can be swallowed by an import.
    if (on_interrupt := signal.getsignal(signal.SIGINT)) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    thread_pools = preload()
    job = fork_for_each_job(socket.socket(fileno=int(sys.argv[1])))
    signal.signal(signal.SIGINT, on_interrupt)
    run_job(job, thread_pools)
