"""A finished run's critical path, and an estimate of its speed-up on a cluster.

python benchmarks/critical_path.py [SNAKEMAKE OPTION...]

Run it in the folder of the run, with the run's --configfile and --config. The estimate replays
the measured jobs on nodes that each run one job at a time, with as many shards as nodes.
"""

import csv
import heapq
import subprocess
import sys
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
PROFILE = yaml.safe_load((ROOT / "profiles" / "slurm" / "config.yaml").read_text())
GROUPED = {entry.partition("=")[0] for entry in PROFILE["groups"]}
SHARDED = {"extract_features", "mine_negatives", "scan_photos"}
START_UP = 1
"""Seconds that a job on a node spends on imports. A local job is forked, and spends none."""
SUBMISSION = 15
"""Seconds that a job loses on an idle cluster: Snakemake starts twice, and polls every 10 s."""


@dataclass
class Job:
    rule: str
    seconds: float = 0
    needs: set[str] = field(default_factory=set)


def read_jobs(options: list[str]) -> dict[str, Job]:
    """Each job, named after its log. A study's grouped jobs count as one."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    command += ["--detailed-summary", "--cores", "1", *options]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = list(csv.DictReader(lines.splitlines(), delimiter="\t"))
    if unfinished := [row["output_file"] for row in rows if row["rule"] == "-"]:
        sys.exit(f"Finish the run first: it lacks {unfinished[0]}")

    def name(row: dict[str, str]) -> str:
        study, _, job = row["log-file(s)"].removesuffix(".log").partition("/logs/")
        return f"{Path(study).name}/{'report' if row['rule'] in GROUPED else job}".rstrip("/")

    maker = {row["output_file"]: name(row) for row in rows}
    jobs: dict[str, Job] = {}
    for log, row in {row["log-file(s)"]: row for row in rows}.items():
        job = jobs.setdefault(name(row), Job(row["rule"]))
        with Path(log.replace("/logs/", "/benchmarks/")).with_suffix(".tsv").open() as file:
            job.seconds += float(next(csv.DictReader(file, delimiter="\t"))["s"])
        inputs = row["input-file(s)"].split(",")
        job.needs |= {maker[file] for file in inputs if file in maker} - {name(row)}
    return jobs


def longest_chains(jobs: dict[str, Job]) -> dict[str, tuple[float, list[str]]]:
    """For each job, the slowest chain of jobs that ends in it, and its seconds."""
    chains: dict[str, tuple[float, list[str]]] = {}
    for name in TopologicalSorter({name: job.needs for name, job in jobs.items()}).static_order():
        seconds, chain = max((chains[need] for need in jobs[name].needs), default=(0, []))
        chains[name] = seconds + jobs[name].seconds, [*chain, name]
    return chains


def replay(jobs: dict[str, Job], nodes: int, submission: float) -> float:
    """The seconds that the run takes when each job, once ready, goes to the first free node."""
    free = [0.0] * nodes
    order = TopologicalSorter({name: job.needs for name, job in jobs.items()})
    order.prepare()
    running: list[tuple[float, str]] = []
    now = 0.0
    while order.is_active():
        for name in sorted(order.get_ready(), key=lambda name: (-jobs[name].seconds, name)):
            job = jobs[name]
            shards = nodes if job.rule in SHARDED else 1
            seconds = START_UP + job.seconds / shards
            for _ in range(shards):
                end = max(now, free[0]) + seconds
                heapq.heapreplace(free, end)
            heapq.heappush(running, (end + submission, name))
        now, name = heapq.heappop(running)
        order.done(name)
    return now


def main(options: list[str]) -> None:
    jobs = read_jobs(options)
    total = sum(job.seconds for job in jobs.values())
    seconds, chain = max(longest_chains(jobs).values())
    print(
        f"{len(jobs)} jobs take {total:.0f} s, one by one. The critical path takes {seconds:.0f} s:"
    )
    for name in chain:
        print(f"{jobs[name].seconds:8.1f} s  {name}{' (sharded)' * (jobs[name].rule in SHARDED)}")
    for nodes in (8, 64):
        ideal, real = (replay(jobs, nodes, submission) for submission in (0, SUBMISSION))
        print(
            f"Estimate for {nodes} nodes: {real:.0f} s, {total / real:.1f}x; "
            f"if submitting took no time, {total / ideal:.1f}x"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
