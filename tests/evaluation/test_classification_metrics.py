import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from hoglab.datasets.folds import TEST, Folds
from hoglab.evaluation.calibrating import Reliability
from hoglab.evaluation.confusion import confusion_matrix, precision_and_recall
from hoglab.evaluation.intervals import error_interval, mcnemar_p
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


def measured(decisions, labels, classes):
    folds = Folds.plain(list("abcd"[:classes]), labels, np.full(len(labels), TEST))
    return measure(decisions, folds, "test")


def test_a_worked_example():
    found = measured(np.array([-2, -1, 1, 0, 2, 3.0]), np.array([0, 0, 0, 1, 1, 1]), 2)
    assert found["error"] == pytest.approx(1 / 6)
    assert found["auc"] == pytest.approx(8 / 9)
    assert found["tpr_at_fpr_0.1"] == pytest.approx(2 / 3)


def test_mean_class_accuracy_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels, decisions = rng.choice(4, 300, p=[0.7, 0.1, 0.1, 0.1]), rng.random((300, 4))
    expected = metrics.balanced_accuracy_score(labels, decisions.argmax(axis=1))
    assert measured(decisions, labels, 4)["mean_class_accuracy"] == pytest.approx(expected)


def test_precision_and_recall_agree_with_scikit_learn():
    labels, predicted = np.random.default_rng(0).integers([[4], [3]], size=(2, 100))
    expected = metrics.precision_recall_fscore_support(labels, predicted, zero_division=np.nan)
    found = precision_and_recall(confusion_matrix(labels, predicted, 4))
    np.testing.assert_allclose(found, expected[:3])


def test_reliability_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 3, 500)
    labels = (log_odds / 3 + random.logistic(size=500) > 0).astype(int)
    right, claimed = (log_odds > 0) == labels, expit(np.abs(log_odds))
    found = Reliability.of(log_odds, labels)
    expected = calibration_curve(right, claimed, n_bins=10)
    np.testing.assert_allclose((found.accuracies, found.probabilities), expected)
    # Every bin claims too much, so the errors do not cancel.
    assert found.calibration_error == pytest.approx(claimed.mean() - right.mean(), abs=0.01)


@pytest.mark.parametrize("wrong", [0, 35, 1000])
@pytest.mark.parametrize("repeats", [1, 20])
def test_intervals_agree_with_scipy_however_often_samples_repeat(wrong, repeats):
    expected = binomtest(wrong, 1000).proportion_ci(method="wilson")
    groups = np.arange(1000).repeat(repeats)
    assert error_interval(groups < wrong, groups) == pytest.approx(tuple(expected), abs=1e-6)


def test_an_interval_is_that_of_resampling_groups():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 30, 200)
    groups = np.arange(200).repeat(sizes)
    wrong = random.random(len(groups)) < random.beta(1, 3, 200)[groups]
    draws = random.integers(200, size=(4000, 200))
    rates = np.bincount(groups, wrong)[draws].sum(axis=1) / sizes[draws].sum(axis=1)
    expected = np.quantile(rates, [0.025, 0.975])
    assert error_interval(wrong, groups) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("repeats", [1, 7])
def test_mcnemar_agrees_with_scipy_however_often_samples_repeat(repeats):
    first, second = np.arange(100) < 80, np.arange(100) % 88 >= 20
    wins, losses = (first & ~second).sum(), (second & ~first).sum()
    groups = np.arange(100).repeat(repeats)
    expected = binomtest(wins, wins + losses).pvalue
    assert mcnemar_p(first[groups], second[groups], groups) == pytest.approx(expected)
    assert mcnemar_p(first[groups], first[groups], groups) == 1
