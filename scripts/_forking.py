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


def fork_jobs(count: int) -> None:
    """Call before this many jobs run, here and in this Python. Only on Linux is forking safe."""
    if sys.platform != "linux" or count < FEWEST_JOBS or os.getenv("HOGLAB_NO_FORK"):
        return
    server, in_new_python = ForkServer(), PythonScript.execute_script

    def execute_script(script: Any, file: str, edit: bool = False) -> None:
        if Path(str(script.basedir)) == SCRIPTS.parent / "rules":
            server.run(script, file)
        else:  # A rule of a workflow that has hoglab as a module.
            in_new_python(script, file, edit)

    PythonScript.execute_script = execute_script


class ForkServer:
    def __init__(self) -> None:
        self.requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, SCRIPTS / "_fork_server.py", str(theirs.fileno())],
                env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1"),
                pass_fds=[theirs.fileno()],
            )
        atexit.register(self.stop)

    def stop(self) -> None:
        self.requests.close()
        self.process.wait()

    def run(self, script: Any, file: str) -> None:
        """With the variables that Snakemake gives any job, and measured for its benchmark."""
        environment = dict.fromkeys(THREAD_VARIABLES, str(script.threads))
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
