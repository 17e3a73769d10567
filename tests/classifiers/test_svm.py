import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from hoglab.classifiers import svm
from hoglab.classifiers.comparing import COMPARISONS
from hoglab.classifiers.coordinate_descent import fit_linear_svm
from hoglab.classifiers.svm import Svm
from hoglab.classifiers.svm_dual import solve_dual
from hoglab.errors import InputError


def problem(samples=200, classes=2, seed=0, **options):
    vectors, labels = make_classification(
        samples, 12, n_informative=6, n_classes=classes, random_state=seed, **options
    )
    return vectors.astype(np.float32), labels


NAIVE = {
    "dot": lambda a, b: (a * b).sum(),
    "euclidean": lambda a, b: ((a - b) ** 2).sum(),
    "chi2": lambda a, b: sum((x - y) ** 2 / (x + y) for x, y in zip(a, b, strict=True) if x + y),
    "intersection": lambda a, b: np.minimum(a, b).sum(),
}


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparisons_match_their_definitions(name):
    rng = np.random.default_rng(0)
    rows, columns = (rng.poisson(1, (n, 21)).astype(np.float32) for n in (19, 5))
    expected = [[NAIVE[name](a, b) for b in columns] for a in rows]
    np.testing.assert_allclose(COMPARISONS[name](rows, columns), expected, rtol=1e-4)


def test_distances_stay_exact_far_from_the_origin():
    vectors = np.float32([[0, 0], [1, 0], [0, 3]]) + 1e5
    distances = COMPARISONS["euclidean"](vectors, vectors)
    np.testing.assert_allclose(distances[0], [0, 1, 9], atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cost", [0.01, 2, 50])
def test_linear_svm_agrees_with_libsvm(seed, cost):
    vectors, labels = problem(seed=seed)
    expected = SVC(kernel="linear", C=cost).fit(vectors, labels).decision_function(vectors)
    found = Svm(C=cost).fit(vectors, labels).decision_function(vectors)
    np.testing.assert_allclose(found, expected, atol=0.05)


def test_rbf_with_balanced_classes_agrees_with_libsvm():
    vectors, labels = problem(weights=[0.85])
    model = Svm(kernel="rbf", gamma=2, balanced=True).fit(vectors, labels)
    peer = SVC(C=2, gamma=2 / (2 * vectors.var(axis=0).sum()), class_weight="balanced")
    expected = peer.fit(vectors, labels).decision_function(vectors)
    np.testing.assert_allclose(model.decision_function(vectors), expected, atol=0.01)


def test_both_multiclass_schemes_agree_with_scikit_learn():
    vectors, labels = problem(classes=4)
    peers = {
        "one-against-all": OneVsRestClassifier(SVC(kernel="linear", C=0.1)),
        "one-against-one": SVC(kernel="linear", C=0.1, break_ties=True),
    }
    for scheme, peer in peers.items():
        found = Svm(C=0.1, multiclass=scheme).fit(vectors, labels).predict(vectors)
        assert np.mean(found == peer.fit(vectors, labels).predict(vectors)) >= 0.99


def test_coordinate_descent_reaches_the_optimum():
    vectors, labels = problem(1000)
    vectors += 5
    signs = 2 * labels - 1

    def objective(weights, bias):
        losses = np.maximum(0, 1 - signs * (vectors @ weights + bias))
        return weights @ weights / 2 + 0.1 * losses.sum()

    exact = SVC(kernel="linear", C=0.1).fit(vectors, labels)
    found = objective(*fit_linear_svm(vectors, signs, np.full(1000, 0.1)))
    assert found == pytest.approx(objective(exact.coef_[0], exact.intercept_[0]), rel=0.01)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_large_sets_get_the_same_answer_as_small_ones(monkeypatch, kernel, classes):
    vectors, labels = problem(600, classes)
    whole = Svm(kernel=kernel, C=0.3).fit(vectors, labels).predict(vectors)
    monkeypatch.setattr(svm, "MAX_COMPARED", 400)
    monkeypatch.setattr(svm, "MAX_LINEAR_COMPARED", 400)
    assert np.mean(Svm(kernel=kernel, C=0.3).fit(vectors, labels).predict(vectors) == whole) > 0.97


def test_histogram_kernels_refuse_negative_values():
    with pytest.raises(InputError, match="kernel: linear or rbf"):
        Svm(kernel="chi2").fit(*problem())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cost", [1e-3, 1, 1e3, 1e5])
def test_the_dual_solution_meets_the_optimality_conditions(seed, cost):
    vectors, labels = problem(300, seed=seed, flip_y=0.2)
    if seed % 2:  # Many faint values give the Gram matrix a high rank.
        faint = np.random.default_rng(seed).normal(0, 0.01, (300, 150))
        vectors = np.hstack([vectors, faint])
    gram, signs = COMPARISONS["dot"](vectors + 3, vectors + 3), 2 * labels - 1
    coefficients, bias = solve_dual(gram, signs, np.full(300, cost))
    alphas, margins = coefficients * signs, signs * (gram @ coefficients + bias)
    assert abs(coefficients.sum()) < 1e-6 * cost
    assert 0 <= alphas.min() <= alphas.max() <= cost
    assert margins[alphas < 0.999 * cost].min() > 0.99
    assert margins[alphas > 0.001 * cost].max() < 1.01


def two_clouds():
    labels = np.arange(60) % 2
    return np.random.default_rng(0).normal(size=(60, 5)) + 2 * labels[:, None], labels


def test_long_vectors_far_from_the_origin_decide_as_near_it():
    vectors, labels = two_clouds()
    near = np.tile(vectors, 30).astype(np.float32)
    expected = Svm().fit(near, labels).decide(near)
    assert Svm().fit(near + 1e4, labels).decide(near + 1e4) == pytest.approx(expected, abs=0.05)


def test_a_column_too_large_to_solve_for_is_refused():
    vectors, labels = two_clouds()
    with pytest.raises(InputError, match="Lower C, or bring their columns"):
        Svm().fit((vectors * [1e7, 1, 1, 1, 1]).astype(np.float32), labels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(10))
def test_a_large_c_on_one_overlapping_column_stays_finite(seed):
    labels = np.arange(17) % 2
    column = np.random.default_rng(seed).normal(size=17).round(2) + labels
    vectors = np.column_stack([column, np.ones(17)]).astype(np.float32)
    expected = Svm(C=1e3).fit(vectors, labels).decide(vectors)
    assert Svm(C=1e4).fit(vectors, labels).decide(vectors) == pytest.approx(expected, abs=0.05)
