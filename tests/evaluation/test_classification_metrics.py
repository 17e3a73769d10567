import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from hoglab.evaluation.confusion import mcnemar_p, wilson_interval
from hoglab.evaluation.outcome import measure
from hoglab.evaluation.roc import auc, corners, roc_curve


@pytest.mark.parametrize("seed", range(5))
def test_roc_agrees_with_scikit_learn_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=200)
    decisions = (labels + rng.normal(size=200)).round(seed % 3)
    curve = roc_curve(decisions, labels)
    np.testing.assert_allclose(curve, metrics.roc_curve(labels, decisions, drop_intermediate=False))
    turns = corners(*curve[:2])
    area = metrics.roc_auc_score(labels, decisions)
    assert auc(curve[0][turns], curve[1][turns]) == pytest.approx(area)


def test_a_worked_example():
    found = measure(np.array([-2, -1, 1, 0, 2, 3.0]), np.array([0, 0, 0, 1, 1, 1]), 2)
    assert found["error"] == pytest.approx(1 / 6)
    assert found["auc"] == pytest.approx(8 / 9)
    assert found["tpr_at_fpr_0.1"] == pytest.approx(2 / 3)


def test_mean_class_accuracy_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels, decisions = rng.choice(4, 300, p=[0.7, 0.1, 0.1, 0.1]), rng.random((300, 4))
    expected = metrics.balanced_accuracy_score(labels, decisions.argmax(axis=1))
    assert measure(decisions, labels, 4)["mean_class_accuracy"] == pytest.approx(expected)


@pytest.mark.parametrize("wrong", [0, 35, 1000])
def test_intervals_agree_with_scipy(wrong):
    expected = binomtest(wrong, 1000).proportion_ci(method="wilson")
    assert wilson_interval(wrong, 1000) == pytest.approx(tuple(expected), abs=1e-6)


def test_mcnemar_agrees_with_scipy():
    first, second = np.arange(100) < 80, np.arange(100) % 88 >= 20
    wins, losses = (first & ~second).sum(), (second & ~first).sum()
    assert mcnemar_p(first, second) == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert mcnemar_p(first, first) == 1
