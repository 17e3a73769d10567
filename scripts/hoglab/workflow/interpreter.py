"""Snakemake puts Python's path into shell commands unquoted, so a space in it breaks every job."""

import os
import shlex
import sys
from pathlib import Path


def call_python_by_name() -> None:
    """Where the path would need quotes, put its folder on PATH and go by the bare name."""
    if shlex.quote(sys.executable) != sys.executable:
        python = Path(sys.executable)
        os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        sys.executable = python.name
