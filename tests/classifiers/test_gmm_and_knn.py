import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

from hoglab.classifiers.gmm import GaussianMixtures
from hoglab.classifiers.knn import NearestNeighbours, nearest_columns
from hoglab.classifiers.svm import Svm


def clouds(counts=(120, 60), width=4):
    labels = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(0).normal(size=(len(labels), width))
    return (noise * (1 + labels[:, None]) + labels[:, None]).astype(np.float32), labels


def test_one_gaussian_gives_the_log_odds_of_bayes_rule():
    vectors, labels = clouds()
    joint = [
        multivariate_normal(own.mean(axis=0), np.cov(own.T, bias=True)).logpdf(vectors)
        + np.log(len(own))
        for own in (vectors[labels == 0], vectors[labels == 1])
    ]
    model = GaussianMixtures(K=1, pca=None, ridge=1e-9).fit(vectors, labels)
    np.testing.assert_allclose(model.decision_function(vectors), joint[1] - joint[0], atol=1e-3)


def test_mixtures_solve_what_one_gaussian_cannot():
    rng = np.random.default_rng(0)
    stripe = rng.integers(4, size=400)
    vectors = np.column_stack([stripe, 0 * stripe]) + rng.normal(0, 0.1, (400, 2))
    one, two = (GaussianMixtures(K=k, pca=None).fit(vectors, stripe % 2) for k in (1, 2))
    assert np.mean(one.predict(vectors) == stripe % 2) < 0.7
    assert np.array_equal(two.predict(vectors), stripe % 2)


def test_decisions_are_those_of_scikit_learns_mixtures():
    vectors, labels = clouds((120, 120))
    vectors[::2] += 30
    model = GaussianMixtures(K=2, pca=None, ridge=1e-9).fit(vectors, labels)
    first, second = (
        GaussianMixture(2, random_state=0).fit(vectors[labels == label]).score_samples(vectors)
        for label in (0, 1)
    )
    np.testing.assert_allclose(model.decision_function(vectors), second - first, atol=0.01)


@pytest.mark.parametrize("count", [1, 4, 30])
def test_the_nearest_columns_are_those_of_a_stable_sort(count):
    values = np.random.default_rng(count).integers(12, size=(50, 30)).astype(np.float32)
    expected = np.argsort(values, axis=1, kind="stable")[:, :count]
    assert np.array_equal(nearest_columns(values, count), expected)


def test_free_parameters():
    assert GaussianMixtures(K=5).free_parameters(20) == 1154
    assert Svm().free_parameters(1250) == 1251


@pytest.mark.parametrize("k", [1, 3, 7])
def test_neighbours_agree_with_scikit_learn(k):
    vectors, labels = clouds()
    expected = KNeighborsClassifier(k).fit(vectors[::2], labels[::2]).predict(vectors[1::2])
    found = NearestNeighbours(k=k).fit(vectors[::2], labels[::2]).predict(vectors[1::2])
    assert np.array_equal(found, expected)


def test_a_tied_vote_goes_to_the_nearest():
    model = NearestNeighbours(k=3).fit(np.float32([[0], [1], [2]]), np.arange(3))
    assert model.predict(np.float32([[0.1], [1.1], [1.9]])).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "classifier",
    [Svm(), Svm(kernel="rbf"), Svm(pca=6), GaussianMixtures(K=2, pca=6), NearestNeighbours()],
    ids=repr,
)
def test_constant_columns_and_repeated_rows_do_no_harm(classifier):
    labels = np.repeat([0, 1], 20)
    vectors = np.column_stack([labels, np.ones((40, 7))]).astype(np.float32)
    assert np.isfinite(classifier.fit(vectors, labels).decision_function(vectors)).all()
    assert np.array_equal(classifier.predict(vectors), labels)


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (GaussianMixtures(K=5, pca=2), "Lower K"),
        (GaussianMixtures(K=1, pca=20), "Set pca to 4 or less"),
        (NearestNeighbours(k=50), "Lower k"),
    ],
)
def test_impossible_settings_are_named_and_lowered(classifier, message):
    with pytest.warns(UserWarning, match=message):
        classifier.fit(*clouds((10, 3)))
    assert classifier.score(*clouds((10, 3))) > 0.7
