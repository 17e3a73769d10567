"""The demo, run whole: every stage, with numbers that must hold."""

import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
import yaml

pytestmark = pytest.mark.xdist_group("demo")

STUDIES = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())["studies"]


@pytest.fixture(scope="module")
def results(tmp_path_factory, run_workflow):
    folder = tmp_path_factory.mktemp("demo")
    run_workflow(folder, STUDIES)
    return folder / "results"


def figures(results, study, metric, split="test"):
    table = pd.read_csv(results / study / "tables" / "metrics.csv")
    assert list(table) == ["model", "split", "metric", "value"]
    return table[(table.metric == metric) & (table.split == split)].set_index("model").value


def test_learned_and_designed_features_beat_pixels(results):
    errors = figures(results, "demo-crops", "error")
    assert max(errors["hog/svm"], errors["lrf/svm"]) < errors["intensity/svm"]
    assert errors["hog/svm"] < 0.1


def test_the_kept_model_is_the_one_that_validates_best(results):
    errors = figures(results, "demo-crops", "error", "validation")
    models = results / "demo-crops" / "models"
    best = [(models / f"{name}.npz").read_bytes() for name in errors[errors == errors.min()].index]
    assert (results / "demo-crops" / "model.npz").read_bytes() in best


def test_each_study_learns_something(results):
    assert figures(results, "demo-textures", "mean_class_accuracy")["words/svm"] > 0.4
    assert figures(results, "demo-antifaces", "auc").min() > 0.8
    assert figures(results, "demo-walkers", "ap").min() > 0.5


@pytest.mark.parametrize("study", [study["name"] for study in STUDIES])
def test_a_page_says_that_it_is_a_demo_and_links_only_to_its_own_files(results, study):
    page = (results / study / "report.html").read_text()
    assert 'class="demo"' in page
    links = re.findall(r'(?:href|src)="([^"#]+)"', page)
    missing = [link for link in links if not (results / study / unquote(link)).is_file()]
    assert missing == ["data:,"]
    assert f'href="{study}/report.html"' in (results / "report.html").read_text()


def test_a_second_run_does_nothing(results, run_workflow):
    assert "Nothing to be done" in run_workflow(results.parent, STUDIES).stdout
