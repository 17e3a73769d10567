import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import Calibrator, probability
from hoglab.classifiers.svm import Svm


def drawn(logits, seed=0):
    """Labels whose true probabilities are the softmax of the logits."""
    return (logits + np.random.default_rng(seed).gumbel(size=logits.shape)).argmax(axis=1)


LOGITS = np.random.default_rng(1).normal(0, 2, (5000, 4))


def test_known_probabilities_are_recovered():
    calibrator = Calibrator().fit(LOGITS / 7 + 3, drawn(LOGITS))
    found = probability(calibrator.log_odds(LOGITS / 7 + 3))
    np.testing.assert_allclose(found, softmax(LOGITS, axis=1), atol=0.02)
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_shifts_undo_a_bias_against_some_classes():
    bias = np.array([0, 0, -1, -3.0])
    calibrator = Calibrator().fit(LOGITS + bias, drawn(LOGITS), shifts=bias / 2)
    found = probability(calibrator.log_odds(LOGITS + bias))
    np.testing.assert_allclose(found, softmax(LOGITS, axis=1), atol=0.04)


def test_leads_of_thousands_do_not_flatten_the_rest():
    log_odds = LOGITS[:, 1] - LOGITS[:, 0]
    decisions = 10 * np.sinh(log_odds)
    found = probability(Calibrator().fit(decisions, drawn(LOGITS[:, :2])).log_odds(decisions))
    assert np.abs(found - expit(log_odds)).mean() < 0.03


def test_scores_are_scaled_as_by_logistic_regression():
    scores, is_positive = 50 + 3 * LOGITS[:, 0], drawn(LOGITS) == 0
    expected = LogisticRegression(C=1e6, tol=1e-9).fit(scores[:, None], is_positive)
    found = probability(Calibrator().fit_scores(scores, is_positive).log_odds(scores))
    np.testing.assert_allclose(found, expected.predict_proba(scores[:, None])[:, 1], atol=0.005)


@pytest.mark.parametrize("seed", range(12))
def test_without_shifts_no_winner_changes_and_all_is_finite(seed):
    random = np.random.default_rng(seed)
    classes, count = random.integers(2, 5), random.integers(1, 30)
    shape = (count, classes) if classes > 2 else count
    decisions = random.standard_cauchy(shape).round(seed % 3) * 10.0 ** random.integers(-6, 6)
    log_odds = Calibrator().fit(decisions, random.integers(classes, size=count)).log_odds(decisions)
    assert np.isfinite(log_odds).all()
    if seed % 3 or classes == 2:  # Otherwise there are ties.
        assert np.array_equal(winning_labels(log_odds), winning_labels(decisions))


def test_a_few_right_answers_give_no_certainty():
    decisions = np.array([-1.0, -1, 1, 1])
    sure = probability(Calibrator().fit(decisions, np.array([0, 0, 1, 1])).log_odds(decisions))
    assert sure[-1] == pytest.approx(5 / 6, abs=0.01)


def test_a_classifier_that_memorised_noise_claims_nothing():
    noise = np.random.default_rng(0).normal(size=(400, 500))
    model = Svm().fit(noise[:300], np.arange(300) % 2)
    assert np.abs(model.predict_proba(noise[300:]) - 0.5).mean() < 0.06
