"""docs/tutorial-classifier.md, run as it stands, on class and folder names as users have them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit

import hoglab
from hoglab.data.images import read_image
from hoglab.workflow.config.loading import load_config
from small_studies import write_stripes

pytestmark = pytest.mark.xdist_group("classifier tutorial")

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial-classifier.md").read_text()
CLASSES = ["=1+1", "<b>moss & 'co'", "roseau d'été $x_$"]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def run(folder, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my plants")
    write_stripes(folder / "photos", CLASSES, count=16, side=40)
    write_stripes(folder / "unseen", CLASSES, count=4, side=48, seed=1)
    shutil.copytree(folder / "unseen" / CLASSES[0] / "deeper", folder / "new")
    (folder / "plants.yaml").write_text(blocks("yaml")[0])
    for commands in blocks("sh"):
        run(folder, "sh", "-ec", commands)
    return folder


def test_new_photos_get_their_class(folder):
    assert pd.read_csv(folder / "labels.csv").label.tolist() == ["'=1+1"] * 2
    assert run(folder, sys.executable, "-c", blocks("python")[0]) == "['=1+1']\n"


def test_the_two_best_labels_come_with_the_models_probabilities(folder):
    table = pd.read_csv(folder / "two-best.csv")
    model = hoglab.load(folder / "results/plants/model.npz")
    probabilities = model.predict_proba([folder / path for path in table.image[::2]])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    two_best = np.sort(probabilities)[:, :-3:-1].ravel()
    assert table.probability.tolist() == pytest.approx(two_best, abs=1e-4)
    assert table.probability.tolist() == pytest.approx(expit(table.score), abs=1e-4)


def test_the_saved_model_decides_exactly_as_the_workflow_did(folder):
    table = pd.read_csv(folder / "results/plants/tables/predictions.csv")
    model = hoglab.load(folder / "results/plants/model.npz")
    labels, scores = model.predict_with_scores([read_image(folder / path) for path in table.image])
    assert labels == [label.removeprefix("'") for label in table.label]
    assert scores == pytest.approx(table.score, abs=1e-3)
    assert (table.label == table.truth).all()


def test_a_saved_model_is_tested_and_applied_by_another_study(folder):
    study = {"name": "later", "task": "classify", "model": "results/plants/model.npz"}
    shutil.rmtree(folder / "unseen" / CLASSES[1])  # A test set may lack a class.
    study |= {"test": "unseen", "apply": ["new"]}
    (folder / "later.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    run(folder, "hoglab", "run", "later.yaml")
    tables = folder / "results/later/tables"
    classes = pd.read_csv(tables / "classes.csv")
    assert classes.samples.sum() == 8
    assert classes.recall.dropna().tolist() == [1, 1]
    applied, by_command = pd.read_csv(tables / "apply-new.csv"), pd.read_csv(folder / "labels.csv")
    assert applied.probability.tolist() == pytest.approx(by_command.probability, abs=1e-4)


def test_class_names_stay_text_in_the_page(folder):
    page = (folder / "results/plants/report.html").read_text()
    assert "&lt;b&gt;moss &amp; &#39;co&#39;" in page
    assert "<b>moss" not in page


def test_the_further_settings_are_valid(folder):
    given = yaml.safe_load("".join(blocks("yaml")))
    study = load_config(given | {"data_dir": str(folder)})[0].studies[0]
    assert study.pairs() == [("words", "svm"), ("words", "knn"), ("gist", "knn")]
