from dataclasses import replace

import numpy as np
import pytest

from hoglab.classifiers import pairwise
from hoglab.classifiers.gmm import GaussianMixtures
from hoglab.classifiers.knn import NearestNeighbours
from hoglab.classifiers.svm import Svm
from hoglab.datasets.folds import TEST, Folds
from hoglab.errors import InputError
from hoglab.evaluation.sweeps import Point, Sweep, classifier_points
from hoglab.evaluation.validation import FoldMatrix, Validator
from hoglab.model_file import load, save

RNG = np.random.default_rng(0)
LABELS = RNG.integers(2, size=160)
VECTORS = (RNG.normal(size=(160, 8)) + 0.7 * LABELS[:, None]).astype(np.float32)
FOLDS = Folds.plain(["a", "b"], LABELS, RNG.integers(TEST, 3, size=160))


@pytest.mark.parametrize(
    "classifier",
    [Svm(C=0.1), Svm(kernel="rbf"), NearestNeighbours(pca=3), GaussianMixtures(K=1, pca=4)],
    ids=repr,
)
def test_validation_equals_fitting_each_fold_afresh(classifier):
    outcome = Validator(FOLDS, VECTORS).run(classifier)
    expected = np.zeros(160)
    for fold in (0, 1, 2, TEST):
        seen, held = ~np.isin(FOLDS.fold, [fold, TEST]), FOLDS.fold == fold
        model = replace(classifier).fit(VECTORS[seen], LABELS[seen])
        expected[held] = model.decision_function(VECTORS[held])
    validated = expected[FOLDS.rows("validation")]
    np.testing.assert_allclose(outcome.raw["validation"], validated, atol=0.02)
    saved = classifier.decision_function(VECTORS[FOLDS.rows("test")])
    np.testing.assert_allclose(saved, expected[FOLDS.rows("test")], atol=0.02)


def sweep(classifier, points, vectors=VECTORS, folds=FOLDS):
    features = {"plain": vectors, "better": vectors + 3 * LABELS[:, None].astype(np.float32)}
    runner = Sweep(
        folds,
        lambda name: Validator(folds, features[name]),
        "plain",
        classifier.spec(),
        "error",
        False,
    )
    return runner, runner.run(points)


def test_test_data_changes_neither_the_choice_nor_the_model():
    points = classifier_points("plain", {"C": [1e-4, 0.01, 10], "pca": [1, 4]})
    tested = FOLDS.fold == TEST
    spoiled = np.where(tested[:, None], 9 - VECTORS, VECTORS)
    flipped = replace(FOLDS, labels=np.where(tested, 1 - LABELS, LABELS))
    one, other = sweep(Svm(), points)[1][1], sweep(Svm(), points, spoiled, flipped)[1][1]
    assert one.spec() == other.spec()
    np.testing.assert_allclose(one.weights_, other.weights_, atol=1e-5)


@pytest.mark.parametrize("classifier", [Svm(), Svm(kernel="rbf"), NearestNeighbours()], ids=repr)
def test_a_saved_sweep_decides_on_new_vectors_as_whole_models_do(classifier, tmp_path):
    runner, _ = sweep(classifier, classifier_points("plain", {"pca": [2, 4, None]}))
    save([fitted for _, fitted in runner.trials], tmp_path / "trials.npz")
    trials, unseen, seen = load(tmp_path / "trials.npz"), VECTORS[:20] + 1, FOLDS.fitting()
    decided = FoldMatrix(VECTORS, FOLDS).decide_unseen(trials, unseen)
    for pca, decisions in zip([None, 4, 2], decided, strict=True):
        whole = replace(classifier, pca=pca).fit(VECTORS[seen], LABELS[seen])
        np.testing.assert_allclose(decisions, whole.decision_function(unseen), atol=0.02)


def test_an_impossible_point_loses_no_other():
    runner, _ = sweep(GaussianMixtures(K=1, pca=2), classifier_points("plain", {"K": [1, 500, 2]}))
    assert [row[1] for row in runner.rows if row[2] == "validation"] == ["1", "2"]
    assert [row[1] for row in runner.rows if "Lower K" in str(row[5])] == ["500"]


def test_a_feature_setting_is_swept_too():
    _, (feature, _, outcome) = sweep(Svm(), [Point("cell", 8, "plain"), Point("cell", 4, "better")])
    assert (feature, outcome.notes["changes"]) == ("better", {"cell": 4})


def test_a_sweep_compares_the_vectors_once(monkeypatch):
    calls = []
    monkeypatch.setitem(pairwise.MEASURES, "dot", lambda a, b: calls.append(1) or a @ b.T)
    sweep(Svm(), classifier_points("plain", {"C": [0.01, 0.1, 1]}), np.tile(VECTORS / 5, 25))
    assert len(calls) == 1


@pytest.mark.parametrize("answer", [np.zeros_like, lambda vectors: vectors[:, 0] * np.nan])
def test_a_wrong_answer_from_a_classifier_is_named(answer, monkeypatch):
    monkeypatch.setattr(GaussianMixtures, "decide", lambda self, vectors: answer(vectors))
    with pytest.raises(InputError, match=r"GaussianMixtures.decide must give .* shape \(\d+,\)"):
        Validator(FOLDS, VECTORS).run(GaussianMixtures(K=1, pca=2))
