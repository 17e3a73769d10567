"""A rerun is compared with the run before it, on the samples that both scored."""

from dataclasses import replace

import numpy as np
import pytest

from hoglab.evaluation.previous_run import Answers


def answers(**by_sample):
    arrays = {digest: np.array([float(value)]) for digest, value in by_sample.items()}
    return Answers("classify", "m", ["no", "yes"], arrays)


def share_right(labels):
    return lambda rows, given: np.mean((np.concatenate(given) > 0) == np.take(labels, rows))


def test_both_runs_are_scored_on_shared_samples_by_todays_labels():
    before, now = answers(a=1, b=1, gone=1), answers(new=-1, b=-1, a=1)
    digests = list(now.by_sample)
    assert now.change_from(before, digests, share_right([1, 0, 1])) == ("m", 2, 0.5, 1.0)
    assert now.change_from(before, digests, share_right([1, 1, 1])) == ("m", 2, 1.0, 0.5)


@pytest.mark.parametrize(
    "before",
    [
        None,
        answers(other=1),
        replace(answers(a=1), classes=["yes", "no"]),
        replace(answers(a=1), task="detect"),
    ],
)
def test_runs_that_cannot_be_compared_are_not(before):
    assert answers(a=1).change_from(before, ["a"], share_right([1])) is None


def test_detections_survive_saving(tmp_path):
    found = {"empty": np.empty((0, 6)), "two": np.arange(12.0).reshape(2, 6)}
    assert Answers.load(tmp_path / "answers.npz") is None
    Answers("detect", "hog", ["猫"], found).save(tmp_path / "answers.npz")
    loaded = Answers.load(tmp_path / "answers.npz")
    assert (loaded.task, loaded.model, loaded.classes) == ("detect", "hog", ["猫"])
    np.testing.assert_equal(loaded.by_sample, found)
