"""The workflow's own cost: a run with nothing to do, and the start-up of the demo's jobs.

python benchmarks/overhead.py [DATA_DIR]

It works in the current folder. With DATA_DIR it also times an idle run of the Antifaces example,
whose data set has 31,000 files, and runs that example first if it is not up to date.
"""

from timing import best_seconds  # isort: skip

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
WORKFLOW = ("--snakefile", str(ROOT / "Snakefile"))
# Set once Python is running, the variable reaches Snakemake's jobs but not Snakemake itself.
TIMING_IMPORTS = (
    "import os; from snakemake.cli import main; os.environ['PYTHONPROFILEIMPORTTIME'] = '1'; main()"
)
IMPORT_LINE = re.compile(r"import time: +(\d+) \| +\d+ \| +(\w+)")


def snakemake(*options: str, launch: tuple[str, str] = ("-m", "snakemake"), cwd: str = ".") -> str:
    done = subprocess.run(
        [sys.executable, *launch, *options], cwd=cwd, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return done.stderr


def idle_run(name: str, *options: str) -> None:
    ours = (*WORKFLOW, *options, "--cores", "all")
    snakemake(*ours)
    assert "Nothing to be done" in snakemake(*ours)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "Snakefile").touch()
        seconds = best_seconds(
            {"ours": lambda: snakemake(*ours), "empty": lambda: snakemake("-c1", cwd=folder)}
        )
    print(
        f"Nothing to do, {name}: {seconds['ours']:.2f} s; an empty Snakefile: "
        f"{seconds['empty']:.2f} s; {seconds['ours'] / seconds['empty']:.2f}x"
    )


def start_up() -> None:
    """Start-up is every import in a job, the lazy ones too. On one core, the times add up."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        output = snakemake(*WORKFLOW, "--cores", "1", launch=("-c", TIMING_IMPORTS), cwd=folder)
        total = time.perf_counter() - started
        jobs = [pd.read_csv(file, sep="\t").s[0] for file in Path(folder).rglob("*.tsv")]
    imports: Counter[str] = Counter()
    for microseconds, package in IMPORT_LINE.findall(output):
        imports[package] += int(microseconds)
    print(f"The demo on one core: {len(jobs)} jobs, {total:.0f} s")
    print(f"  the jobs' start-up: {imports.total() / 1e6 / total:.0%}")
    for package, microseconds in imports.most_common(8):
        print(f"    {package}: {microseconds / 1e6:.1f} s")
    print(f"  Snakemake, between jobs: {1 - sum(jobs) / total:.0%}")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # It would time Python's compiler.
    idle_run("the demo")  # This also compiles the kernels, which only a first run pays for.
    if len(sys.argv) > 1:
        example = str(ROOT / "examples" / "antifaces.yaml")
        idle_run("Antifaces", "--configfile", example, "--config", f"data_dir={sys.argv[1]}")
    start_up()
