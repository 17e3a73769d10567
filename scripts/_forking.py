"""Has Snakemake fork hoglab's jobs from one process, which has the libraries imported already.

Most jobs are short, and a new Python would spend more than half of their time on imports.
"""

import atexit
import os
import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from snakemake.benchmark import benchmarked
from snakemake.script import PythonScript

SCRIPTS = Path(__file__).parent
FEWEST_JOBS = 8
"""Fewer would not repay the server's start."""
THREAD_VARIABLES = [f"{pool}_NUM_THREADS" for pool in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
FOLDER_VARIABLES = ["TMPDIR", "TMP", "TEMPDIR", "TEMP"]

_in_new_python = PythonScript.execute_script
_server: "ForkServer | None" = None


def fork_jobs(count: int) -> None:
    """Call before this many jobs run, here and in this Python. Only on Linux is forking safe."""
    global _server
    if sys.platform == "linux" and count >= FEWEST_JOBS and not os.getenv("HOGLAB_NO_FORK"):
        _server = _server or ForkServer()  # A workflow may have hoglab as several modules.
        PythonScript.execute_script = _execute_script


@atexit.register
def stop_forking() -> None:
    """A server has the folder and the modules of one run, so it must not serve the next."""
    global _server
    if _server:
        _server.stop()
    _server = None


def _execute_script(script: Any, file: str, edit: bool = False) -> None:
    if _server and Path(str(script.basedir)) == SCRIPTS.parent / "rules":
        _server.run(script, file)
    else:  # Such as a rule of a workflow that has hoglab as a module.
        _in_new_python(script, file, edit)


class ForkServer:
    def __init__(self) -> None:
        self.requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, SCRIPTS / "_fork_server.py", str(theirs.fileno())],
                env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1"),
                pass_fds=[theirs.fileno()],
            )

    def stop(self) -> None:
        self.requests.close()
        self.process.wait()

    def run(self, script: Any, file: str) -> None:
        """With the variables that Snakemake gives any job, and measured for its benchmark."""
        environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(script.threads))
        environment |= dict.fromkeys(FOLDER_VARIABLES, script.resources.tmpdir)
        line, theirs = Pipe()
        # The line breaks if the job is killed.
        with line, suppress(EOFError, ConnectionError):
            with theirs:
                socket.send_fds(self.requests, [b"."], [theirs.fileno()])
            with benchmarked(line.recv(), script.bench_record):
                line.send((file, environment, script.threads))
                if line.recv():
                    return
        raise subprocess.CalledProcessError(1, str(script.path))
