"""What a page says, and what it must not."""

import json
import re
from dataclasses import fields
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from hoglab.component import find_class
from hoglab.datasets.folds import TEST, Folds
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.costs import Cost
from hoglab.evaluation.outcome import Outcome
from hoglab.evaluation.previous_run import Change
from hoglab.reporting.charts import draw_confusion
from hoglab.reporting.classify import curves
from hoglab.reporting.classify.comparison import distinct_models, show_comparison
from hoglab.reporting.detect.comparison import describe_filters
from hoglab.reporting.detect.mistakes import close_up
from hoglab.reporting.opening import Result, write_summary
from hoglab.reporting.pages import vocabulary, write_study_page
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile
from hoglab.reporting.sweeps import SWEEP_COLUMNS, show_sweeps
from hoglab.terminal.summary import SUMMARY, summary_lines

HEADING = {"name": "s", "task": "classify", "description": "", "demo": False}


@pytest.fixture
def section(tmp_path):
    return Section("Results", tmp_path / "figures" / "results")


def page_of(section):
    folder = section.folder.parents[1]
    files = SimpleNamespace(page=folder / "report.html", card=folder / "card.json")
    write_study_page(files, HEADING, [section.content()], [])
    return files.page.read_text("utf-8")


@pytest.fixture
def upset():
    """`a/svm` wins on 10 validation samples, and `b/svm` clearly on 50 test samples."""
    labels, fold = np.arange(60) % 2, np.r_[np.arange(10) % 5, np.full(50, TEST)]
    right = 4.0 * labels - 2

    def outcome(wrong_in_validation, wrong_in_test):
        validation, test = right[:10].copy(), right[10:].copy()
        validation[:wrong_in_validation] *= -1
        test[:wrong_in_test] *= -1
        decisions = {"train": right[:10], "validation": validation, "test": test}
        return Outcome(decisions, {"classifier": {"kind": "svm", "C": 2.0}})

    outcomes = {"a/svm": outcome(0, 20), "c/svm": outcome(1, 30), "b/svm": outcome(2, 1)}
    return Comparison(Folds.plain(["no", "yes"], labels, fold), outcomes, "error")


def test_a_rival_that_wins_the_test_is_said_to_and_so_is_the_size_of_validation(section, upset):
    costs = dict.fromkeys(upset.outcomes, Cost(0.002, 30_000))
    show_comparison(section, upset, costs, "metrics.csv", "costs.csv")
    choice, rival, table, _ = section.blocks
    assert "a/svm was chosen by its error on 10 validation samples" in choice["text"]
    assert "b/svm does better: error 2.0% against 40.0%" in rival["text"]
    assert "more than noise" in rival["text"]
    assert table["rows"][table["marked"]]["Model"] == "a/svm (chosen)\nC = 2"
    assert "b/svm, 30 kB" in (section.folder / "trade-off.svg").read_text()


def test_a_sweep_that_changed_nothing_adds_no_model(upset):
    rival = upset.outcomes["b/svm"]
    twin = Outcome(rival.decisions, upset.outcomes["a/svm"].notes)  # Solvers differ a little.
    other = Outcome(rival.decisions, {"classifier": {"kind": "svm", "C": 20.0}})
    upset.outcomes |= {"a/svm.tuned": twin, "c/svm.tuned": other}
    assert distinct_models(upset) == ["a/svm", "c/svm", "b/svm", "c/svm.tuned"]


def test_of_a_sweep_s_equal_values_the_chosen_one_is_marked(section):
    rows = [("m", "k", point, "validation", "error", 0.25, None) for point in ("1", "10", "100")]
    sweeps = pd.DataFrame(rows, columns=SWEEP_COLUMNS)
    show_sweeps(section, sweeps, "sweeps.csv", {"m": {}}, {"m": {"k": 10}})
    assert section.blocks[1]["rows"][0]["Best on validation"] == "10 (25.0%)"


def test_the_words_for_a_kind_name_only_fields_that_it_has():
    for family, kinds in vocabulary()["kinds"].items():
        for kind, words in kinds.items():
            names = {field.name for field in fields(find_class(family, kind))}
            assert set(re.findall(r"{(\w+)", words)) <= names


def test_no_rate_is_given_that_the_negatives_cannot_show(section, upset):
    curves.show_roc(section, upset, "roc.csv", "standard")
    assert list(section.blocks[-1]["rows"][0]) == ["Model", "AUC", "TPR at FPR 10%"]
    assert "svm: C = 2" in section.blocks[0]["caption"]
    assert "default threshold" in (section.folder / "roc-configured-1.svg").read_text()


def test_the_table_of_thresholds_counts_what_each_one_accepts(section, upset):
    curves.show_thresholds(section, upset, "predictions.csv")
    rows = section.blocks[0]["rows"]  # Every probability is 0.12 or 0.88.
    assert [row["Recall on test"] for row in rows] == ["100.0%"] * 2 + ["60.0%"] * 3 + ["0.0%"] * 2
    assert [row["Precision on test"] for row in rows[::3]] == ["50.0%", "60.0%", "n/a"]


def test_a_filter_that_changed_nothing_gets_no_credit():
    counts = {"none": (9, 7), "confirmation": (8, 2), "feet band": (9, 7), "both": (8, 2)}
    table = pd.DataFrame(counts, index=["hits", "false_alarms"]).T
    assert describe_filters(table) == (
        "confirmation removes 5 false alarms and 1 hit; the feet band changes nothing"
    )


def test_a_term_is_explained_once_where_it_first_appears(section):
    section.table([{"Class": "a"}], "Nothing hard.")
    section.table([{"Recall": "1"}], "The first use.")
    section.table([{"AUC": "1"}], "Recall again.")
    page = page_of(section)
    assert re.findall("<dt>(.*?):</dt>", page) == ["Recall", "AUC"]
    assert page.index("The first use.") < page.index("<dt>Recall") < page.index("Recall again.")


def test_a_finding_links_to_its_own_figure(section):
    section.table([{"a": 1}], "Another.")
    section.finding("It is so.", section.table([{"a": 2}], "The evidence."))
    page = page_of(section)
    anchor = re.search(r'It is so.\s+<a href="#(.*?)"', page)[1]
    assert re.search(rf'id="{anchor}">\s*<figcaption>The evidence', page)


def test_class_names_reach_the_browser_as_text(section):
    names = ["猫", "<b>$a$ & co"]
    section.charts("confusion", [draw_confusion(np.eye(2, dtype=int), names)], "")
    assert set(names) <= set(
        ElementTree.parse(section.folder / "confusion.svg").getroot().itertext()
    )
    section.gallery("samples", [Tile(np.zeros((4, 4), np.uint8), name) for name in names], "")
    page = page_of(section)
    assert "</svg>猫" in page and "</svg>&lt;b&gt;$a$ &amp; co" in page


@pytest.mark.parametrize("box", [(-9, -9, 20, 20), (190, 90, 30, 30), (-50, -50, 400, 300)])
def test_a_close_up_at_the_edge_shows_the_photo_and_no_smear(box):
    photo = np.random.default_rng(0).integers(0, 255, (100, 200), np.uint8)
    view = close_up(photo, np.array(box, float), "misses").astype(int)
    assert max(view.shape) == 160
    assert all(np.diff(view, 8, axis)[..., 0].any(1 - axis).all() for axis in (0, 1))


def test_the_summary_fits_a_terminal(tmp_path):
    change, study = Change("old", 12_345, 0.5, 1.0), "a-study"
    figures = "mean_class_accuracy", "mean class accuracy", 1.0, 1.0, 1.0
    (tmp_path / study / SUMMARY).parent.mkdir(parents=True)
    result = Result("a very long name of a set", "", *figures, {}, change)
    write_summary(tmp_path / study / SUMMARY, "a-long-feature/a-long-classifier.tuned", [result])
    for width, has_rates in ((80, False), (100, True)):
        lines = summary_lines(tmp_path, [study], width)
        assert max(map(len, lines)) <= width and ("Recall" in lines[1]) == has_rates
    rows = json.loads((tmp_path / study / SUMMARY).read_text())
    assert rows[1]["Result"] == "was 50.0%, now 100.0%"
