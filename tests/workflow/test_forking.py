"""A forked job behaves as one in a new Python does."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock, call

import psutil
import pytest
import yaml
from snakemake.benchmark import BenchmarkRecord
from snakemake.script import PythonScript

import _forking
from _forking import ForkServer
from small_studies import write_stripes

pytestmark = [
    pytest.mark.xdist_group("forking"),
    pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux"),
]

FACTS = """
import atexit, json, pathlib, sys, tempfile
preloaded = [name for name in ("numba", "onnxruntime", "torch") if name in sys.modules]
import numpy as np, threadpoolctl
pools = sorted({(one["user_api"], one["num_threads"]) for one in threadpoolctl.threadpool_info()})
facts = dict(preloaded=preloaded, pools=pools, drawn=np.random.rand(), tmp=tempfile.gettempdir())
atexit.register(pathlib.Path(__file__).with_suffix(".json").write_text, json.dumps(facts))
"""
WAITING_FEATURE = """
import time
from hoglab.features.base import Feature

class Waits(Feature):
    def describe(self, image):
        print("waiting", flush=True)
        time.sleep(600)
"""


@pytest.fixture(scope="module")
def server():
    yield (server := ForkServer())
    assert psutil.Process(server.process.pid).num_threads() == 1  # Or forking would be unsafe.
    server.stop()
    assert server.process.returncode == 0


@pytest.fixture
def run_job(server, tmp_path):
    def run(code, name="job", threads=1):
        (file := tmp_path / f"{name}.py").write_text(code)
        job = SimpleNamespace(path=file, threads=threads, bench_record=BenchmarkRecord())
        job.resources = SimpleNamespace(tmpdir=str(tmp_path))
        server.run(job, str(file))
        return job.bench_record

    return run


def test_each_job_has_its_own_threads_folder_random_numbers_and_exit_handlers(run_job, tmp_path):
    run_job(FACTS, "two", threads=2)
    run_job(FACTS, "one")
    one, two = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("one", "two"))
    assert one["preloaded"] == ["numba"] and one["tmp"] == str(tmp_path)
    assert one["pools"] == [["blas", 1], ["openmp", 1]]
    assert two["pools"] == [["blas", min(2, len(os.sched_getaffinity(0)))], ["openmp", 2]]
    assert one["drawn"] != two["drawn"]


@pytest.mark.parametrize("code", ["1 / 0", "import os; os.kill(os.getpid(), 9)"])
def test_a_job_that_fails_or_is_killed_takes_no_other_with_it(run_job, tmp_path, code):
    os.mkfifo(gate := tmp_path / "gate")
    with ThreadPoolExecutor() as pool:
        other = pool.submit(run_job, f"open({str(gate)!r}).read()", "other")
        with gate.open("w"), pytest.raises(subprocess.CalledProcessError):
            run_job(code)
        assert other.result().max_rss > 0


def test_a_killed_job_fails_at_once_though_its_workers_live_on(run_job, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    code = f"import os\nif not os.fork(): open({str(gate)!r}).read()\nos.kill(os.getpid(), 9)"
    with pytest.raises(subprocess.CalledProcessError):
        run_job(code)
    gate.write_text("")


def test_a_job_sees_variables_that_were_set_after_the_server_started(run_job, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    run_job("import os; assert os.environ['CUDA_VISIBLE_DEVICES'] == '3'")


def test_a_run_has_one_server_which_does_not_serve_the_next(monkeypatch):
    monkeypatch.setattr(_forking, "ForkServer", start := Mock())
    monkeypatch.setattr(_forking, "_in_new_python", in_new_python := Mock())
    monkeypatch.setattr(PythonScript, "execute_script", None)
    job = SimpleNamespace(basedir=_forking.SCRIPTS.parent / "rules")
    for _ in range(2):
        _forking.fork_jobs(100)
    PythonScript.execute_script(job, "first.py")
    _forking.stop_forking()
    PythonScript.execute_script(job, "second.py")
    assert start.mock_calls == [call(), call().run(job, "first.py"), call().stop()]
    in_new_python.assert_called_once_with(job, "second.py", False)


def test_ctrl_c_ends_the_jobs_and_their_server(tmp_path):
    write_stripes(tmp_path / "photos", count=6)
    (tmp_path / "mine.py").write_text(WAITING_FEATURE)
    study = {"name": "s", "task": "classify", "train": "photos", "folds": 2}
    study |= {"features": {"waits": {"kind": "mine.Waits"}}, "classifiers": ["bayes"]}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    command = [sys.executable, "-m", "hoglab", "run", "s.yaml", "--cores", "1"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell makes what it runs in the background ignore Ctrl-C, and children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, cwd=tmp_path, process_group=0, preexec_fn=heed, **streams) as run:
        assert any("waiting" in line for line in run.stdout)
        (server,) = run.children()
        assert "_fork_server.py" in server.cmdline()[1] and server.children()
        os.killpg(run.pid, signal.SIGINT)
        said = run.stdout.read()  # It ends only once every process has.
    assert run.returncode and "Stopped" in said and "Traceback" not in said
