"""What `hoglab run` passes on to Snakemake, and what it shows."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from snakemake.exceptions import LockException

from hoglab import parallel
from hoglab.terminal import job_notes, launch
from hoglab.terminal.display import Display
from small_studies import write_stripes

COMMAND = [sys.executable, "-m", "hoglab", "run", "mine.yaml"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_study(**keys):
    study = {"name": "s", "task": "classify", "train": "photos", "features": ["tiny"], "folds": 2}
    Path("mine.yaml").write_text(yaml.safe_dump({"studies": [study | keys]}))


def run(*options, **variables):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run([*COMMAND, *options], text=True, env=os.environ | variables, **streams)
    return done.returncode, done.stdout.splitlines()


def test_run_passes_targets_and_options_on():
    Path("my.yaml").touch()
    snakefile = ["--snakefile", str(launch.WORKFLOW / "Snakefile")]
    assert launch.snakemake_arguments([]) == ["--cores", "all", *snakefile]
    assert launch.snakemake_arguments(["my.yaml", "birds", "-c1"]) == [
        *("--configfile", str(Path("my.yaml").absolute())),
        *(*snakefile, "birds", "-c1"),
    ]


@pytest.mark.parametrize("option", ["-n", "-np", "-pn", "-Fn", "--dry-run"])
def test_a_dry_run_is_known_however_it_is_spelt(option):
    assert launch.runs_no_job(["mine.yaml", option])
    assert not launch.runs_no_job(["mine.yaml", "-Fp", "-c1", "--notemp"])


def test_run_finds_a_config_that_follows_an_option():
    Path("mine.yaml").touch()
    arguments = launch.snakemake_arguments(["--cores", "2", "mine.yaml"])
    assert arguments[:2] == ["--configfile", str(Path("mine.yaml").absolute())]
    assert arguments[-2:] == ["--cores", "2"]


def test_run_keeps_its_config_under_a_second_one_and_finds_the_packaged_profile():
    Path("mine.yaml").touch()
    arguments = launch.snakemake_arguments(
        ["mine.yaml", "--profile=slurm", "--configfile=more.yaml"]
    )
    assert arguments[-5:] == [
        *("--profile", str(launch.WORKFLOW / "profiles" / "slurm")),
        *("--configfile", str(Path("mine.yaml").absolute()), "more.yaml"),
    ]


def test_a_run_is_brief_and_a_rerun_says_why(tmp_path):
    write_stripes(tmp_path / "photos", count=12)
    Path("photos/down/0.png").rename("spare.png")
    write_study(classifiers={"knn": {"k": 1}})
    Path("home").touch()  # Not a folder, so that even root cannot write there.
    status, lines = run(HOME=str(tmp_path / "home"), XDG_CACHE_HOME="")
    assert status == 0, lines
    assert len(lines) < 40 and "Traceback" not in "".join(lines)
    assert any(line.startswith("Training") for line in lines)
    assert lines[-1] == f"The report is at {tmp_path / 'results/report.html'}"
    assert "All is up to date." in run()[1]
    assert lines[-4].split() == ["Study", "Set", "Model", "Result", "Precision", "Recall"]
    assert lines[-3].split()[:3] == ["s", "test", "tiny/knn"] and len(lines[-3]) <= 100

    Path("spare.png").rename("photos/down/0.png")
    write_study(classifiers={"knn": {"k": 3}})
    reason = "s runs again: `classifiers.knn.k` changed from 1 to 3; 1 photo was added to photos."
    assert reason in run("data")[1]


def test_a_rerun_shows_the_previous_figure_on_the_shared_samples(tmp_path):
    def errors():
        table = pd.read_csv("results/s/tables/predictions.csv").set_index("image")
        return table.truth != table.label

    write_stripes(tmp_path / "photos", count=12)
    write_stripes(tmp_path / "later", count=10, seed=1)
    Path("later/down/0.png").rename("spare.png")
    write_study(classifiers={"knn": {"k": 1}}, test="later", metric="error")
    assert run()[0] == 0
    before = errors()
    Path("spare.png").rename("later/down/0.png")
    Path("later/across/0.png").unlink()
    write_study(classifiers=["bayes"], test="later", metric="error")
    lines, now = run()[1], errors()
    shared = before.index.intersection(now.index)
    change = f"was {before[shared].mean():.1%}, now {now[shared].mean():.1%}"
    assert f"error {now.mean():.1%}" in lines[-4]
    assert "18 in both runs" in lines[-3] and change in lines[-3]
    assert f"delivered tiny/knn: the error {change}" in Path("results/s/report.html").read_text()


def test_an_error_comes_last_with_its_remedy_and_its_log(tmp_path):
    write_stripes(tmp_path / "photos", count=6)
    Path("photos/down/0.png").write_bytes(b"")
    write_study()
    status, lines = run()
    assert status == 1 and len(lines) < 10
    assert "down/0.png" in lines[-2] and Path(lines[-1].removeprefix("Log: ")).exists()
    write_study(folds=1)
    assert run()[1][-2:] == [
        "Error: The config needs mending:",
        "  studies[0].folds: Input should be greater than or equal to 2, not 1.",
    ]


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_a_failed_run_ends_when_its_reader_has_gone(tmp_path, options):
    write_stripes(tmp_path / "photos", count=6)
    Path("photos/down/0.png").write_bytes(b"")
    write_study()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*COMMAND, *options], text=True, **streams) as process:
        assert any("Error" in line for line in process.stdout)
        process.stdout.close()
        assert process.wait(120) == 1


def test_nested_loops_say_where_they_are(monkeypatch):
    told = []
    monkeypatch.setattr(parallel, "_listener", told.append)
    for _ in parallel.progress(range(2), "round"):
        for _ in parallel.progress(iter("ab"), "mining", 2):
            monkeypatch.setattr(parallel, "_last_told", 0.0)
    assert told[-1] == "round 2 of 2, mining 2 of 2"


def test_resumed_work_counts_on(monkeypatch):
    told = []
    monkeypatch.setattr(parallel, "_listener", told.append)
    monkeypatch.setattr(parallel, "_last_told", 0.0)
    list(parallel.progress(range(6, 40), "step", 40, first=6))
    assert told[0] == "step 7 of 40"


@pytest.fixture
def display(monkeypatch):
    monkeypatch.setenv(job_notes.DISPLAY_IS_ON, "")  # So that it is undone afterwards.
    return Display()


def test_a_pipe_gets_the_stages_in_order(display, capsys):
    display.begin({1: "Features", 2: "Training", 3: "Features", 4: "Report"})
    for job in (1, 2):
        display.finished(job)
    assert not capsys.readouterr().err
    display.finished(3)
    display.close()
    assert capsys.readouterr().err == "Features   2 of 2 jobs done\nTraining   1 of 1 jobs done\n"


def test_jobs_that_fail_alike_give_their_cause_once(display, capsys):
    for job, cause in enumerate(["a: no room", "a: no room", "b: no room"]):
        Path(f"{job}.log").write_text(f"A traceback{job_notes.CAUSE_MARK}{cause}")
        display.started(job, {"study": "x: y", "feature": f"f{job}", "shard": "0"}, f"{job}.log")
        display.failed(job)
    display.errors.append("At least one job did not complete successfully.")
    display.close()
    assert capsys.readouterr().err.strip().split("\n\n") == [
        "Error in x: y/f0: a: no room\nLog: 0.log",
        "Error in x: y/f2: b: no room\nLog: 2.log",
    ]


def test_a_job_is_named_by_its_rule_until_it_says_more(display):
    log = Path("logs/train_network-channels-0.log")
    log.parent.mkdir()
    job_notes.progress_file(log).write_text("left by a run that was killed")
    display.started(1, {"study": "s", "scorer": "channels", "index": "0"}, str(log))
    assert display._activity() == "s/channels: train network"
    job_notes.progress_file(log).write_text("round 2 of 6")
    assert display._activity() == "s/channels: round 2 of 6"


def test_a_stopped_run_blames_no_job(display, capsys):
    display.started(1, {"study": "s"}, "1.log")
    display.was_stopped = True
    display.failed(1)
    display.close()
    assert capsys.readouterr().err == "\nStopped. Run the same command to go on from here.\n"


def test_a_lock_that_a_killed_run_left_is_explained(display, capsys):
    display.errors.append(f"LockException:\n{LockException()}")
    display.close()
    assert capsys.readouterr().err.startswith("\nError: another run is using this folder")


def test_a_kernel_runs_where_nothing_can_be_cached():
    code = "import numpy as np; from hoglab.detection.channels.cascade import smooth as s; "
    code += "print(s(np.full((1, 2, 2), 7, np.uint8)).sum())"
    only_a_named_folder = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    variables = os.environ | only_a_named_folder | {"NUMBA_CACHE_DIR": ""}
    assert subprocess.check_output([sys.executable, "-c", code], env=variables).strip() == b"28"


def test_a_safeguard_s_message_is_shown_without_its_traceback(display, capsys):
    message = "These files changed during the run:\n  photos/20.png"
    frame = '  File "rules/safeguards.smk", line 86, in __onsuccess'
    display.errors.append(f"WorkflowError:\n{message}\n{frame}\n{frame}")
    display.close()
    assert capsys.readouterr().err.strip() == f"Error: {message}"
