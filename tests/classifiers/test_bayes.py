import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from hoglab.classifiers.bayes import NaiveBayes


@pytest.mark.parametrize("classes", [2, 4])
def test_decisions_agree_with_scikit_learn(classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, classes + 1, 300) % classes
    vectors = rng.normal(labels[:, None], 1 + labels[:, None], (300, 5))
    logs = GaussianNB().fit(vectors, labels).predict_log_proba(vectors)
    expected = logs[:, 1] - logs[:, 0] if classes == 2 else logs
    ours = NaiveBayes().fit(vectors, labels).decision_function(vectors)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_a_constant_value_changes_nothing():
    labels = np.arange(40) % 2
    vectors = np.random.default_rng(0).normal(labels[:, None], 1, (40, 2))
    padded = np.column_stack([vectors, np.full(40, 7)])
    expected = NaiveBayes().fit(vectors, labels).decision_function(vectors)
    np.testing.assert_allclose(NaiveBayes().fit(padded, labels).decision_function(padded), expected)
