"""What a sweep tries, chooses and shows, on a made-up landscape of validation figures."""

import json
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from hoglab.classifiers.acceptance import Vote
from hoglab.classifiers.svm import Svm
from hoglab.evaluation.sweeps import COLUMNS, Sweep, classifier_points, value_past_edge
from hoglab.reporting.section import Section
from hoglab.reporting.sweeps import show_sweeps


@dataclass
class Scored:
    error: float
    notes: dict = field(default_factory=dict)
    decisions = ("train", "validation")

    def metrics(self, folds, split):
        return {"error": self.error}

    def merit(self, folds, metric):
        return -self.error, 0.0


def swept(classifier, ranges, error, **options):
    validator = SimpleNamespace(run=lambda model, whole=True: Scored(error(model)))
    sweep = Sweep(None, lambda _: validator, "plain", classifier.spec(), "error", **options)
    _, winner, outcome = sweep.run(classifier_points("plain", ranges))
    return winner, outcome.notes["changes"], pd.DataFrame(sweep.rows, columns=COLUMNS)


@pytest.mark.parametrize(
    ("best", "tried"),
    [
        (10, [1, 10, 100]),
        (1e3, [1, 10, 100, 1e3, 1e4]),
        (0.1, [1, 10, 100, 0.1, 0.01]),
        (1e9, [1, 10, 100, 1e3, 1e4, 1e5]),
    ],
)
def test_a_range_grows_until_its_best_value_lies_inside(best, tried):
    ranges = {"C": [1.0, 10.0, 100.0]}
    winner, changes, table = swept(Svm(C=10), ranges, lambda svm: abs(np.log(svm.C / best)))
    assert table.point.unique().astype(float).tolist() == tried
    assert changes == {"C": winner.C} == {"C": min(best, 1e5)}


def test_a_range_stays_as_given_on_a_tie_on_request_or_at_the_settings_limit():
    ranges = {"C": [1.0, 10.0]}
    assert swept(Svm(), ranges, lambda svm: 0.1)[2].point.nunique() == 2
    assert swept(Svm(), ranges, lambda svm: 1 / svm.C, extend=False)[2].point.nunique() == 2
    assert swept(Vote(), {"quorum": [0.5, 1.0]}, lambda v: 1 - v.quorum)[2].point.nunique() == 2


@pytest.mark.parametrize(
    ("values", "following"),
    [([1, 3, 5], 7), ([5, 10, 20], 40), ([3, 2, 1], 0), ([4, 2, 1], 0), ([0.1, 0.2, 0.3], 0.4)],
)
def test_a_range_goes_on_as_it_went(values, following):
    assert value_past_edge({value: rank for rank, value in enumerate(values)}) == following


def test_a_winning_combination_is_in_the_table_and_the_figures(tmp_path):
    ranges = {"C": [1.0, 10.0, 100.0], "kernel": ["linear", "rbf"]}
    _, changes, table = swept(
        Svm(C=1), ranges, lambda svm: 0.5 - 0.1 * (svm.C == 10) - 0.2 * (svm.kernel == "rbf")
    )
    combined = table[table.setting == "combined"]
    assert json.loads(combined.point.iloc[0]) == changes == {"C": 10, "kernel": "rbf"}
    assert combined.value.tolist() == pytest.approx([0.2, 0.2])
    section = Section("Sweeps", tmp_path)
    show_sweeps(section, table.assign(model="m"), "sweeps.csv", {"m": {}}, {"m": changes})
    section.save()
    page = "".join(file.read_text() for file in tmp_path.glob("*.json"))
    assert page.count("Stars mark") == 2
    assert "C, kernel combined" in page
    assert "10, rbf (20.0%)" in page
