"""Both kinds of study on a real Slurm of one node. It is slow, so it runs only with HOGLAB_SLURM=1.

It needs Debian's munge, slurmctld, slurmd and slurm-client, and `pip install ".[slurm]"`.
"""

import getpass
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
import yaml

from detection.toy_photos import write_photos
from small_studies import write_stripes

ROOT = Path(__file__).parents[2]
PROFILE = ROOT / "profiles" / "slurm"
SNAKEMAKE = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
SLURM_CONF = """
ClusterName=hoglab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}
SlurmdSpoolDir={state}/spool
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
MinJobAge=7200
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES
"""
OWN_FEATURE = """
import numpy as np
from hoglab.features.base import Feature

class Edges(Feature):
    def describe(self, image):
        return np.abs(np.gradient(image.astype(float))).mean(axis=(1, 2))
"""
STUDIES = """
studies:
  - name: stripes
    task: classify
    train: stripes
    folds: 2
    features: {mine: {kind: my_module.Edges}}
    classifiers: {knn: {sweep: {k: [1, 3]}}}
  - name: rings
    task: detect
    train: {images: photos, boxes: photos.csv}
    scorers:
      hog: {cell: 5, rounds: 2, negatives: 300}
      channels: {windows: 2000, trees: 16, rounds: 2, filters: 8, networks: 2}
"""

opt_in = pytest.mark.skipif(not os.environ.get("HOGLAB_SLURM"), reason="set HOGLAB_SLURM=1")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


def start(stack, log, *command):
    """Start a process that ends with the stack."""
    output = stack.enter_context(log.open("w"))
    process = subprocess.Popen(command, cwd=log.parent, stdout=output, stderr=output)
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


def free_ports():
    any_port = ("127.0.0.1", 0)
    with socket.create_server(any_port) as one, socket.create_server(any_port) as other:
        return one.getsockname()[1], other.getsockname()[1]


@pytest.fixture
def slurm(monkeypatch, run):
    """A private Slurm. Gives a function that lists its jobs."""

    def jobs(states="all"):
        listing = run("squeue", "-h", f"--states={states}", "--format=%i|%T|%c|%m|%k").stdout
        columns = ["id", "state", "threads", "memory", "name"]
        return [dict(zip(columns, line.split("|"), strict=True)) for line in listing.splitlines()]

    with ExitStack() as stack:
        # Not under tmp_path: munge wants its socket's folder to be open to all.
        state = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        state.chmod(0o755)
        (state / "munge.key").touch(0o600)
        (state / "munge.key").write_bytes(os.urandom(128))
        host = socket.gethostname().partition(".")[0]
        (state / "slurm.conf").write_text(
            SLURM_CONF.format(host=host, ports=free_ports(), user=getpass.getuser(), state=state)
        )
        monkeypatch.setenv("SLURM_CONF", str(state / "slurm.conf"))
        # The plugin drops SLURM_CONF before it calls srun, which would look for a real cluster.
        srun = f'SLURM_CONF={state}/slurm.conf exec {shutil.which("srun")} "$@"'
        (state / "srun").touch(0o755)
        (state / "srun").write_text(f"#!/bin/sh\n{srun}\n")
        monkeypatch.setenv("PATH", f"{state}:{os.environ['PATH']}:/usr/sbin")

        files = [f"--{kind}-file={state}/munge.{kind}" for kind in ("key", "pid", "seed")]
        files.append(f"--socket={state}/munge.socket")
        start(stack, state / "munged.log", "munged", "--foreground", *files)
        wait_for((state / "munge.socket").exists)
        start(stack, state / "slurmctld.log", "slurmctld", "-D")
        start(stack, state / "slurmd.log", "slurmd", "-D")
        wait_for(lambda: "idle" in run("sinfo", "-h", "--format=%T").stdout)
        yield jobs
        run("scancel", "--partition=main")
        wait_for(lambda: not jobs("pending,running,completing"))


def prepare(folder):
    """The user's module lies beside the config, which is not in the working folder."""
    write_stripes(folder / "stripes")
    write_photos(folder / "photos", 25)
    (folder / "my code").mkdir()
    (folder / "my code/my_module.py").write_text(OWN_FEATURE)
    (folder / "my code/study.yaml").write_text(STUDIES)
    return folder


def tables(folder):
    return {file.relative_to(folder): file for file in folder.glob("results/*/tables/**/*.csv")}


@opt_in
def test_a_run_survives_a_cancelled_job_and_equals_a_local_one(slurm, run, tmp_path):
    local, cluster = prepare(tmp_path / "local"), prepare(tmp_path / "on cluster")
    # The same threads for each job in both runs, since BLAS rounds differently on others.
    threads = str(min(2, len(os.sched_getaffinity(0))))  # A job takes no more than its node has.
    here = [sys.executable, "-m", "hoglab", "run", "my code/study.yaml"]
    here += ["--cores", threads, "--max-threads", threads]
    there = [*here, "--profile", "slurm", "--config", "shards=2"]
    # This Slurm keeps no accounts, and answers at once.
    there += ["--slurm-status-command", "squeue"]
    there += ["--slurm-init-seconds-before-status-checks", "1"]
    there += ["--seconds-between-status-checks", "1"]

    def loading():
        assert hoglab.poll() is None, (cluster / "hoglab.log").read_text()[-4000:]
        return next((job for job in slurm("running") if "load_samples" in job["name"]), None)

    with ExitStack() as stack:
        hoglab = start(stack, cluster / "hoglab.log", *there)
        victim = wait_for(loading, seconds=300)
        run("scancel", victim["id"])
        assert hoglab.wait(timeout=3600) == 0, (cluster / "hoglab.log").read_text()[-4000:]

    jobs = sorted(slurm(), key=lambda job: int(job["id"]))
    assert [job["id"] for job in jobs if job["state"] != "COMPLETED"] == [victim["id"]]
    first, second = (job for job in jobs if job["name"] == victim["name"])
    assert int(second["memory"].rstrip("M")) == 2 * int(first["memory"].rstrip("M"))
    assert first["threads"] == threads
    assert f"threads={threads}" in (cluster / "results/stripes/logs/load_samples.log").read_text()
    for rule, count in {"train_cascade": 1, "train_network": 2, "report": 2}.items():
        assert sum(job["name"].startswith(f"rule_{rule}") for job in jobs) == count, jobs

    # The checkpoint runs again and finds the same photos, so no training is submitted.
    (cluster / "photos/notes.md").write_text("Taken on a Tuesday.")
    run(*there, cwd=cluster)
    again = " ".join(job["name"] for job in slurm() if job not in jobs)
    assert "audit_photos" in again and not re.search("train_|fit_round|mine_", again), again

    run(*here, cwd=local)
    assert tables(local) and tables(local).keys() == tables(cluster).keys()
    for name, file in tables(local).items():
        expected, found = pd.read_csv(file), pd.read_csv(tables(cluster)[name])
        pd.testing.assert_frame_equal(found, expected, atol=1e-4, obj=str(name))


def test_no_job_leaves_the_profiles_group_and_comes_back(run, tmp_path):
    groups = yaml.safe_load((PROFILE / "config.yaml").read_text())["groups"]
    grouped = {entry.partition("=")[0] for entry in groups}
    assert grouped <= set(run(*SNAKEMAKE, "--list-rules", cwd=tmp_path).stdout.split())

    graph = run(*SNAKEMAKE, "--rulegraph", "--cores", "1", cwd=tmp_path).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = re.findall(r"(\d+) -> (\d+)", graph)
    readers = {names[reader] for writer, reader in edges if names[writer] in grouped}
    assert readers - grouped == {"write_front_page", "all"}
