"""docs/tutorial-detector.md, followed block by block on generated photos."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from detection.toy_photos import write_photos
from hoglab.data.annotations import read_labelled_photos
from hoglab.datasets.stored_photos import load_sets, load_training
from small_studies import planned_jobs

pytestmark = pytest.mark.xdist_group("detector-tutorial")

TEXT = (Path(__file__).parents[2] / "docs/tutorial-detector.md").read_text()
QUICK = {
    "scorers": {"hog": {"cell": 5, "rounds": 2, "negatives": 400, "sweep": {"C": [0.01, 0.1]}}},
    "shards": 2,
}
"""The one departure from the text: a scorer that trains in a moment."""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)


def studies(number):
    return [yaml.safe_load(blocks("yaml")[number])["studies"][0] | QUICK]


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    write_photos(folder / "birds", 50)
    (folder / "birds.yaml").write_text(yaml.safe_dump({"studies": studies(0)}))
    shell(blocks("sh")[0], folder)
    return folder


def test_training_gives_a_good_detector_and_its_report(folder):
    metrics = pd.read_csv(folder / "results/birds/tables/metrics.csv")
    assert list(metrics) == ["model", "split", "metric", "value"]
    value = metrics.set_index(["split", "metric"]).value
    assert value["test", "ap"] > 0.9
    assert value["validation", "false_alarms_per_image"] <= 0.1
    page = (folder / "results/birds/report.html").read_text()
    assert f"AP {value['test', 'ap']:.3f}" in page
    assert all(
        (folder / "results/birds" / link).exists() for link in re.findall('src="(.*?)"', page)
    )


def test_the_command_and_python_find_the_objects(folder, monkeypatch, capsys):
    shell(blocks("sh")[1], folder)
    assert 45 <= len(pd.read_csv(folder / "found.csv")) <= 60
    monkeypatch.chdir(folder)
    exec(blocks("python")[0])
    assert len(capsys.readouterr().out.splitlines()) >= 2


def test_a_new_false_alarm_rate_trains_and_scans_nothing(folder, run_workflow):
    changed = [studies(0)[0] | {"false_alarms": 0.5}]
    jobs = " ".join(planned_jobs(run_workflow(folder, changed, "--dry-run").stdout))
    assert "choose_detector" in jobs
    assert not re.search("audit|cut_|tune_|fit_|mine_|scan_", jobs)


def test_a_finished_model_is_tested_without_training(folder, run_workflow):
    write_photos(folder / "others", 6, seed=1)
    test = {"images": "others", "boxes": "others.csv"}
    study = {"name": "again", "task": "detect", "model": "results/birds/model.npz", "test": test}
    run_workflow(folder, [study])
    metrics = pd.read_csv(folder / "results/again/tables/metrics.csv").set_index("metric")
    assert set(metrics.split) == {"test"}
    assert metrics.value["ap"] > 0.9


def test_false_alarms_can_be_fed_back(folder, run_workflow, monkeypatch):
    monkeypatch.chdir(folder)
    shell(blocks("sh")[2], folder)
    first = pd.read_csv("more-birds.csv").head(1)
    first.to_csv("more-birds.csv", index=False)
    for crop in sorted(Path("not-birds").iterdir())[1:]:
        crop.unlink()
    (source,) = read_labelled_photos("birds", "more-birds.csv").photos
    tested = load_sets("results/birds/data/test.json")["test"].photos
    run_workflow(folder, studies(1), "results/birds/data/train.json")

    trained = {photo.path: photo for photo in load_training("results/birds/data/train.json").photos}
    assert Path("not-birds", first.crop[0]) in trained
    assert len(trained[source.path].boxes) + len(trained[source.path].ignored) == 2
    assert not trained.keys() & {photo.path for photo in tested}
