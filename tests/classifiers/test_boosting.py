import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from hoglab import parallel
from hoglab.classifiers import boosting
from hoglab.classifiers.boosting import RIDGE, BoostedTrees, boost
from hoglab.model_file import load, save


def rings(count, classes, seed):
    vectors = np.random.default_rng(seed).normal(size=(count, 6)).astype(np.float32)
    radii = np.hypot(vectors[:, 0], vectors[:, 1])
    return vectors, np.digitize(radii, [0.9, 1.5][: classes - 1])


def test_a_stump_takes_the_best_of_all_splits():
    random = np.random.default_rng(0)
    codes = random.integers(0, 256, (300, 5), np.uint8)
    positive = codes[:, 3] + random.normal(0, 60, 300) > 150

    def gain(split):
        left = codes[:, split[0]] <= split[1]
        sides = positive[left], positive[~left]
        return sum((side - 0.5).sum() ** 2 / (len(side) / 4 + RIDGE) for side in sides)

    forest = boost(codes, positive, trees=1, depth=1, rate=1, feature_share=1)
    chosen = forest.features[0, 0], forest.thresholds[0, 0]
    assert gain(chosen) == pytest.approx(max(map(gain, np.ndindex(5, 256))))
    right = codes[:, chosen[0]] > chosen[1]
    assert (forest.votes(codes)[:, 0] == forest.leaves[0, right.astype(int)]).all()


@pytest.mark.parametrize("classes", [2, 3])
def test_it_is_as_accurate_as_scikit_learn_and_survives_saving(classes, tmp_path):
    train, (vectors, labels) = rings(1500, classes, 0), rings(1000, classes, 1)
    save(BoostedTrees(trees=100).fit(*train), tmp_path / "model.npz")
    peer = HistGradientBoostingClassifier(max_depth=2, learning_rate=0.2).fit(*train)
    accuracy = (load(tmp_path / "model.npz").predict(vectors) == labels).mean()
    assert accuracy > max(0.9, peer.score(vectors, labels) - 0.02)


def test_constant_features_give_the_prior():
    vectors, labels = np.ones((400, 3), np.float32), (np.arange(400) < 100).astype(int)
    decisions = BoostedTrees(trees=60).fit(vectors, labels).decision_function(vectors)
    np.testing.assert_allclose(decisions, np.log(1 / 3), atol=0.01)


def test_threads_do_not_change_the_trees(monkeypatch):
    monkeypatch.setattr(boosting, "WORK_FOR_A_THREAD", 1)
    vectors, labels = rings(500, 2, 0)
    decisions = []
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "_threads", threads)
        decisions.append(BoostedTrees(trees=20).fit(vectors, labels).decision_function(vectors))
    assert (decisions[0] == decisions[1]).all()
