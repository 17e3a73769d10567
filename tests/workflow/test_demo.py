"""The demo, run whole: every stage, with numbers that must hold."""

import json
import re
from itertools import product
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
import yaml

from browser import open_browser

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


def pages_of(results):
    return sorted(results.rglob("*.html"))


def test_links_lead_to_files_beside_the_page_and_to_anchors_in_them(results):
    anchors = {page: set(re.findall(' id="(.*?)"', page.read_text())) for page in pages_of(results)}
    for page in anchors:
        for link in set(re.findall('(?:href|src)="(.*?)"', page.read_text())) - {"data:,"}:
            file, _, anchor = link.partition("#")
            target = (page.parent / unquote(file)).resolve() if file else page
            assert target.is_file() and (not anchor or anchor in anchors[target]), (page, link)


def test_the_front_page_has_one_notice_and_a_picture_of_each_study(results):
    front = (results / "report.html").read_text()
    assert front.count("notice demo") == 1
    for study, card in zip(STUDIES, front.split("<article>")[1:], strict=True):
        assert f'href="{study["name"]}/report.html"' in card and "<image" in card
        assert "notice demo" in (results / study["name"] / "report.html").read_text()
    assert "makes 1 detection in 1 of 1 frame" in front


def test_every_mistake_is_listed_and_opens_as_its_photo(results):
    folder = results / "demo-walkers"
    mistakes, classes = (pd.read_csv(folder / f"tables/{n}.csv") for n in ("mistakes", "classes"))
    chosen = json.loads((folder / "work/summary.json").read_text())[0]["Model"]
    counts = classes[(classes.model == chosen) & (classes.split == "test")].sum(numeric_only=True)
    expected = {"false alarm": counts.false_alarms, "miss": counts.objects - counts.hits}
    page = (folder / "mistakes/index.html").read_text()
    for kind, count in expected.items():
        assert (mistakes.mistake == kind).sum() == count
        assert page.count(f'class="layer {kind.replace(" ", "-")}"') == count
    assert all(image in page for image in mistakes.image)

    folder = results / "demo-textures"
    answers, mistakes = (
        pd.read_csv(folder / f"tables/{n}.csv") for n in ("predictions", "mistakes")
    )
    assert sorted(mistakes.image) == sorted(answers.image[answers.truth != answers.label])
    assert all(image in (folder / "mistakes/index.html").read_text() for image in mistakes.image)


def test_a_crop_opens_with_its_box_in_its_photo(results):
    page = (results / "demo-crops/mistakes/index.html").read_text()
    assert page.count('class="layer crop"') == page.count("<figure") > 0


def test_the_pages_work_in_a_browser_on_a_desktop_and_a_phone(results, tmp_path):
    faults = (Path(__file__).parents[1] / "reporting" / "page_faults.js").read_text()
    with open_browser(tmp_path) as browser:
        for page, width in product(pages_of(results), (1280, 390)):
            browser.open(page, width)
            assert browser.evaluate(faults) == [], (page, width)
    assert "<video" in (results / "demo-walkers/report.html").read_text()


def test_a_second_run_does_nothing(results, run_workflow):
    assert "Nothing to be done" in run_workflow(results.parent, STUDIES).stdout
