"""A run that is killed, or runs out of disk, ends with the tables of an undisturbed one."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from detection.toy_photos import write_photos
from small_studies import write_stripes

pytestmark = pytest.mark.xdist_group("faults")

KILLS = int(os.environ.get("HOGLAB_KILLS", 4))


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    write_stripes(data / "stripes", count=60)
    write_photos(data / "photos", 25)
    classify = {
        "name": "stripes",
        "task": "classify",
        "train": {"images": str(data / "stripes")},
        "features": ["intensity"],
        "classifiers": {"knn": {"sweep": {"k": [1, 3]}}},
    }
    detect = {
        "name": "rings",
        "task": "detect",
        "train": {"images": str(data / "photos"), "boxes": str(data / "photos.csv")},
        "scorers": {"hog": {"cell": 5, "rounds": 2, "negatives": 300}},
    }
    return [classify, detect]


@pytest.fixture(scope="module")
def undisturbed(studies, tmp_path_factory, run_workflow):
    """In two shards, which the runs that must equal it are not: so those change no table either."""
    folder = tmp_path_factory.mktemp("undisturbed")
    run_workflow(folder, [study | {"shards": 2} for study in studies], "evaluate")
    assert len([*folder.glob("results/rings/work/scorers/hog/mined0-*.npz")]) == 2
    return tables(folder)


def tables(folder):
    found = {
        str(p.relative_to(folder)): p.read_text() for p in folder.glob("results/*/tables/**/*.csv")
    }
    assert {"results/stripes/tables/metrics.csv", "results/rings/tables/metrics.csv"} <= set(found)
    return found


def test_killing_the_run_at_random_moments_changes_no_table(
    studies, undisturbed, tmp_path, run_workflow
):
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", "evaluate", "--cores", "2"]
    command += [
        "--snakefile",
        Path(__file__).parents[2] / "Snakefile",
        "--configfile",
        "study.yaml",
    ]
    moments, killed = random.Random(0), 0
    for _ in range(KILLS):
        with subprocess.Popen(
            command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as run:
            if any(line.startswith("Execute") for line in run.stderr):
                time.sleep(moments.uniform(0.2, 2.5))
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)
        killed += run.returncode == -signal.SIGKILL
        run_workflow(tmp_path, studies, "--unlock")
    run_workflow(tmp_path, studies, "evaluate")
    assert killed >= 2
    assert tables(tmp_path) == undisturbed


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs Linux and root")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_filling_the_disk_changes_no_table(studies, undisturbed, small_disk, run_workflow):
    filler = small_disk / "filler"
    for room in (100_000, 500_000):
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        assert run_workflow(small_disk, studies, "evaluate", check=False).returncode
        filler.unlink()
        run_workflow(small_disk, studies, "--unlock")
    run_workflow(small_disk, studies, "evaluate")
    assert tables(small_disk) == undisturbed


def test_every_unreadable_file_is_named_before_any_training(tmp_path, run_workflow):
    write_stripes(tmp_path / "photos")
    cut, empty = tmp_path / "photos/down/0.png", tmp_path / "photos/across/2.png"
    cut.write_bytes(cut.read_bytes()[:200])
    empty.write_bytes(b"")
    study = {"name": "s", "task": "classify", "train": {"images": "photos"}}
    done = run_workflow(tmp_path, [study], check=False)
    assert done.returncode
    assert all(text in done.stdout for text in ("2 of 48 images", "down/0.png", "across/2.png"))
    assert not (tmp_path / "results/s/work/features").exists()
