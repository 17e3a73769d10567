import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from hoglab.classifiers import pairwise, svm
from hoglab.classifiers.pairwise import MEASURES
from hoglab.classifiers.solvers import interior_point
from hoglab.classifiers.solvers.coordinate_descent import solve_on_vectors
from hoglab.classifiers.solvers.smo import solve_on_gram
from hoglab.classifiers.svm import Svm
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


@pytest.mark.parametrize("name", MEASURES)
def test_measures_match_their_definitions(name):
    rng = np.random.default_rng(0)
    rows, columns = (rng.poisson(1, (n, 21)).astype(np.float32) for n in (19, 5))
    expected = [[NAIVE[name](a, b) for b in columns] for a in rows]
    np.testing.assert_allclose(MEASURES[name](rows, columns), expected, rtol=1e-4)


def test_distances_stay_exact_far_from_the_origin():
    vectors = np.float32([[0, 0], [1, 0], [0, 3]]) + 1e5
    distances = MEASURES["euclidean"](vectors, vectors)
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


@pytest.mark.parametrize("classes", [2, 3])
def test_working_sets_get_the_same_answer_as_one_matrix(monkeypatch, classes):
    vectors, labels = problem(600, classes)
    whole = Svm(kernel="rbf", C=0.3).fit(vectors, labels).predict(vectors)
    for module in (svm, pairwise):
        monkeypatch.setattr(module, "MAX_PAIRWISE", 400)
    assert Svm(kernel="rbf", C=0.3).fit(vectors, labels).score(vectors, whole) > 0.97


@pytest.mark.parametrize("multiclass", ["one-against-all", "one-against-one"])
@pytest.mark.parametrize("costs", [(0.1, 10), (10, 0.1)])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_warm_start_ends_where_a_cold_one_does(kernel, costs, multiclass):
    vectors, labels = problem(classes=3)
    earlier, warm, cold = (
        Svm(C=cost, kernel=kernel, multiclass=multiclass) for cost in (*costs, costs[1])
    )
    warm.start_from(earlier.fit(vectors, labels))
    expected = cold.fit(vectors, labels).predict(vectors)
    assert warm.fit(vectors, labels).score(vectors, expected) >= 0.99


def test_histogram_kernels_refuse_negative_values():
    with pytest.raises(InputError, match="kernel: linear or rbf"):
        Svm(kernel="chi2").fit(*problem())


def by_gram(vectors, signs, costs, alphas):
    gram = vectors.astype(float) @ vectors.astype(float).T
    bias = solve_on_gram(gram, signs, costs, alphas)
    return gram @ (signs * alphas) + bias


def by_vectors(vectors, signs, costs, alphas):
    (weights,), (bias,) = solve_on_vectors(vectors, signs[None], costs, alphas[None])
    return vectors @ weights + bias


@pytest.mark.parametrize("solve", [by_gram, by_vectors])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cost", [1e-3, 1, 1e3, 1e5])
def test_solutions_meet_the_optimality_conditions(solve, seed, cost):
    vectors, labels = problem(300, seed=seed, flip_y=0.2)
    if seed % 2:  # Many faint values give the Gram matrix a high rank.
        faint = np.random.default_rng(seed).normal(0, 0.01, (300, 120 * seed))
        vectors = np.hstack([vectors, faint], dtype=np.float32)
    signs, alphas = 2 * labels - 1, np.zeros(300)
    margins = signs * solve(vectors + 3, signs, np.full(300, float(cost)), alphas)
    assert abs(signs @ alphas) < 1e-3 * alphas.sum()
    assert 0 <= alphas.min() <= alphas.max() <= cost * (1 + 1e-9)
    assert margins[alphas < 0.999 * cost].min() > 0.985
    assert margins[alphas > 0.001 * alphas.max()].max() < 1.015


def two_clouds():
    labels = np.arange(60) % 2
    return np.random.default_rng(0).normal(size=(60, 5)) + 2 * labels[:, None], labels


def test_long_vectors_far_from_the_origin_decide_as_near_it():
    vectors, labels = two_clouds()
    near = np.tile(vectors, 30).astype(np.float32)
    expected = Svm().fit(near, labels).decide(near)
    assert Svm().fit(near + 1e4, labels).decide(near + 1e4) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(("samples", "width"), [(60, 5), (60, 200), (4000, 20)])
@pytest.mark.parametrize("scale", [1e3, 1e7])
def test_a_huge_column_of_noise_drowns_nothing(samples, width, scale):
    labels = np.arange(samples) % 2
    vectors = (np.random.default_rng(0).normal(size=(samples, width)) + labels[:, None]).astype(
        "f4"
    )
    vectors[:, 0] -= labels
    # From a scale of 30 on, that column's weight is as good as free, and the solution is the same.
    stretch = np.where(np.arange(width) == 0, np.float32([[30], [scale]]), 1)
    expected = SVC(kernel="linear", C=0.01).fit(vectors * stretch[0], labels)
    found = Svm(C=0.01).fit(vectors * stretch[1], labels).decide(vectors * stretch[1])
    np.testing.assert_allclose(found, expected.decision_function(vectors * stretch[0]), atol=0.05)


@pytest.mark.parametrize("scale", [1e-4, 1e-2])
def test_tiny_vectors_get_the_bias_of_the_larger_class(scale):
    vectors, labels = problem(weights=[0.8])
    expected = SVC(kernel="linear", C=2).fit(vectors * scale, labels)
    assert Svm().fit(vectors * scale, labels).bias_ == pytest.approx(
        expected.intercept_[0], abs=0.02
    )


def test_a_solver_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(interior_point, "MAX_STEPS", 3)
    with pytest.raises(InputError, match="did not converge"):
        Svm(C=1e5).fit(*problem(flip_y=0.2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(10))
def test_a_large_c_on_one_overlapping_column_stays_finite(seed):
    labels = np.arange(17) % 2
    column = np.random.default_rng(seed).normal(size=17).round(2) + labels
    vectors = np.column_stack([column, np.ones(17)]).astype(np.float32)
    expected = Svm(C=1e3).fit(vectors, labels).decide(vectors)
    assert Svm(C=1e4).fit(vectors, labels).decide(vectors) == pytest.approx(expected, abs=0.05)
