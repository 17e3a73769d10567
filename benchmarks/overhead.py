"""The workflow's own cost: a run with nothing to do, and the demo's CPU time on one core.

python benchmarks/overhead.py [DATA_DIR] [--against CHECKOUT] [--rounds N]

It works in the current folder. With DATA_DIR it also times an idle run of the Antifaces example,
whose data set has 31,000 files, and runs that example first if it is not up to date.

The demo is timed with its jobs forked, as usual, and with a new Python for each job. CHECKOUT is
an earlier version of hoglab. With it, all run the studies that both demos have, as it set them.
"""

from timing import best_seconds  # isort: skip

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

ROOT = Path(__file__).resolve().parents[1]
WORKFLOW = ("--snakefile", ROOT / "Snakefile")


class Run(NamedTuple):
    seconds: float
    """CPU time, with that of every process that Snakemake starts."""
    jobs: int
    tables: list[bytes]


def snakemake(*options: str | Path, cwd: str = ".", **variables: str) -> str:
    command = [sys.executable, "-m", "snakemake", *options]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return done.stderr


def idle_run(name: str, *options: str | Path) -> None:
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


def demo_studies(checkout: Path) -> dict[str, dict]:
    studies = yaml.safe_load((checkout / "config.yaml").read_text())["studies"]
    return {study["name"]: study for study in studies}


def fresh_run(studies: list[dict], checkout: Path, **variables: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "demo.yaml")
        config.write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
        options = "--snakefile", checkout / "Snakefile", "--configfile", config, "--cores", "1"
        before = os.times()
        snakemake(*options, cwd=folder, **variables)
        after = os.times()
        jobs = len(list(Path(folder).rglob("*.tsv")))
        tables = [file.read_bytes() for file in sorted(Path(folder).rglob("tables/**/*.csv"))]
    user = after.children_user - before.children_user
    return Run(user + after.children_system - before.children_system, jobs, tables)


def time_demo(earlier: Path | None, rounds: int) -> None:
    """They take turns. The best round counts, since the first may have to compile the kernels."""
    ours = demo_studies(ROOT)
    studies = [study for name, study in demo_studies(earlier or ROOT).items() if name in ours]
    contenders = {
        "forked jobs": lambda: fresh_run(studies, ROOT),
        "a new Python for each job": lambda: fresh_run(studies, ROOT, HOGLAB_NO_FORK="1"),
    }
    if earlier:
        contenders[str(earlier)] = lambda: fresh_run(studies, earlier)
    runs = [[run() for run in contenders.values()] for _ in range(rounds)]
    best = [min(own) for own in zip(*runs, strict=True)]
    print(f"{len(studies)} demo studies on one core:")
    for name, (seconds, jobs, _) in zip(contenders, best, strict=True):
        print(f"  {name}: {jobs} jobs, {seconds:.1f} CPU s ({seconds / best[-1].seconds:.0%})")
    same = sum(one == other for one, other in zip(best[0].tables, best[1].tables, strict=True))
    print(f"  {same} of {len(best[0].tables)} tables have the same bytes with and without forking")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", nargs="?")
    parser.add_argument("--against", type=lambda path: Path(path).resolve())
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # It would time Python's compiler.
    time_demo(given.against, given.rounds)
    idle_run("the demo")
    if given.data_dir:
        example = ROOT / "examples" / "antifaces.yaml"
        idle_run("Antifaces", "--configfile", example, "--config", f"data_dir={given.data_dir}")
