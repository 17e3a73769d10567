"""docs/tutorial-detector.md, followed block by block on generated photos."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from detection.toy_photos import write_several_classes
from hoglab.data.annotations import read_labelled_photos
from hoglab.datasets.stored_photos import load_sets, load_training
from hoglab.workflow.config.detect import DEFAULT_SCORERS
from small_studies import planned_jobs

pytestmark = pytest.mark.xdist_group("detector-tutorial")

TEXT = (Path(__file__).parents[2] / "docs/tutorial-detector.md").read_text()
BIRDS = ["robin", "wren", "tit"]
QUICK = {"scorers": {"channels": {"windows": 20_000, "trees": 64, "filters": 16, "networks": 1}}}
"""The one departure from the text: the default scorer gets less training."""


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
    write_several_classes(folder / "birds", 60, classes=BIRDS)
    (folder / "birds.yaml").write_text(yaml.safe_dump({"studies": studies(0)}))
    shell(blocks("sh")[0], folder)
    return folder


def test_training_gives_a_good_detector_and_its_report(folder):
    metrics = pd.read_csv(folder / "results/birds/tables/metrics.csv")
    assert list(metrics) == ["model", "split", "metric", "value"]
    value = metrics.set_index(["split", "metric"]).value
    assert set(metrics.model) == set(DEFAULT_SCORERS)
    classes = pd.read_csv(folder / "results/birds/tables/classes.csv").query("split == 'test'")
    assert sorted(classes["class"]) == sorted(BIRDS)
    assert classes.ap.mean() == pytest.approx(value["test", "ap"], abs=1e-5)
    assert min(classes.ap.min(), classes.f1.min()) > 0.75
    page = (folder / "results/birds/report.html").read_text()
    assert f"On test: mAP50 {value['test', 'ap']:.3f}." in page
    assert f"<td>{value['test', 'coco_ap']:.3f}</td>" in page
    assert all(
        (folder / "results/birds" / link).exists() for link in re.findall('src="(.*?)"', page)
    )


def test_the_command_and_python_find_the_objects(folder, monkeypatch, capsys):
    shell(blocks("sh")[1], folder)
    found, counts = (pd.read_csv(folder / name) for name in ("found.csv", "counts.csv"))
    assert found.label.value_counts().to_dict() == counts[BIRDS].sum().to_dict()
    assert (counts[BIRDS] == 1).mean().min() > 0.75
    monkeypatch.chdir(folder)
    exec(blocks("python")[0])
    assert len(capsys.readouterr().out.splitlines()) == len(counts) + len(found)


def test_a_new_false_alarm_rate_trains_and_scans_nothing(folder, run_workflow):
    changed = [studies(0)[0] | {"false_alarms": 0.5}]
    jobs = " ".join(planned_jobs(run_workflow(folder, changed, "--dry-run").stdout))
    assert "choose_detector" in jobs
    assert not re.search("audit|train_|scan_", jobs)


def test_a_finished_model_is_tested_on_photos_that_lack_a_class(folder, run_workflow):
    write_several_classes(folder / "others", 8, seed=1, classes=BIRDS, dots=False)
    test = {"garden": {"images": "others", "boxes": "others.csv"}}
    study = {"name": "again", "task": "detect", "model": "results/birds/model.npz", "test": test}
    run_workflow(folder, [study])
    classes = pd.read_csv(folder / "results/again/tables/classes.csv").set_index("class")
    assert set(classes.split) == {"garden"}
    assert classes.objects.to_dict() == {"robin": 8, "wren": 8, "tit": 0}
    assert classes.ap.notna().sum() == (classes.ap > 0.75).sum() == 2


def test_false_alarms_can_be_fed_back(folder, monkeypatch):
    monkeypatch.chdir(folder)
    shell(blocks("sh")[2], folder)
    first = pd.read_csv("more-birds.csv").head(1)
    first.to_csv("more-birds.csv", index=False)
    for crop in sorted(Path("not-birds").iterdir())[1:]:
        crop.unlink()
    (source,) = read_labelled_photos("birds", "more-birds.csv").photos
    tested = load_sets("results/birds/data/test.json")["test"].photos
    Path("birds.yaml").write_text(yaml.safe_dump({"studies": studies(1)}))
    shell("hoglab run birds.yaml results/birds/data/train.json", folder)

    trained = {photo.path: photo for photo in load_training("results/birds/data/train.json").photos}
    assert Path("not-birds", first.crop[0]) in trained
    assert len(trained[source.path].boxes) + len(trained[source.path].ignored) == 4
    assert not trained.keys() & {photo.path for photo in tested}
