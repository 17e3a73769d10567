import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

from hoglab.classifiers.gmm import GaussianMixtures, fit_by_em
from hoglab.classifiers.knn import NearestNeighbours, least_of_rows
from hoglab.classifiers.svm import Svm
from hoglab.errors import InputError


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


def test_em_ends_where_scikit_learns_does_from_the_same_start():
    vectors = clouds((120, 60, 90))[0].astype(float)
    thirds = np.digitize(vectors[:, 0], [0, 2])
    parts = [vectors[thirds == index] for index in range(3)]
    expected = GaussianMixture(
        3,
        tol=0.01,
        reg_covar=0.1,
        weights_init=np.bincount(thirds) / len(thirds),
        means_init=[part.mean(axis=0) for part in parts],
        precisions_init=[np.linalg.inv(np.cov(p.T, bias=True) + 0.1 * np.eye(4)) for p in parts],
    ).fit(vectors)
    means, whiteners, _ = fit_by_em(vectors, np.eye(3)[:, thirds], 0.1)
    assert expected.n_iter_ > 3
    np.testing.assert_allclose(means, expected.means_, atol=1e-9)
    np.testing.assert_allclose(whiteners, expected.precisions_cholesky_, atol=1e-9)


@pytest.mark.parametrize("count", [1, 4, 30])
def test_the_least_of_rows_are_those_of_a_stable_sort(count):
    values = np.random.default_rng(count).integers(12, size=(50, 30)).astype(np.float32)
    expected = np.argsort(values, axis=1, kind="stable")[:, :count]
    assert np.array_equal(least_of_rows(values, count), expected)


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
def test_impossible_settings_are_named(classifier, message):
    with pytest.raises(InputError, match=message):
        classifier.fit(*clouds((10, 3)))
