from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hoglab.data.photos import ANY_CLASS, LabelledPhotos, Photo


@pytest.fixture
def photo():
    boxes = np.array([[0.0, 0, 5, 5], [10, 0, 5, 5], [20, 0, 5, 5]])
    return Photo(Path("a.png"), (40, 20), boxes, boxes[:1] + 1, labels=np.array([2, 0, 1]))


def test_labels_follow_their_boxes(photo):
    changed = photo.select(np.array([2, 0])).ignore(np.array([False, True])).moved(lambda b: 2 * b)
    assert changed.boxes.tolist() == [[40, 0, 10, 10]]
    assert changed.labels.tolist() == [1]
    assert changed.ignored.tolist() == [[2, 2, 12, 12], [0, 0, 10, 10]]
    assert changed.ignored_labels.tolist() == [ANY_CLASS, 2]
    assert changed.is_crowd.tolist() == [True, False]
    assert changed.of_class(1).ignored_labels.tolist() == [ANY_CLASS]


def test_boxes_cannot_be_dropped_without_their_labels(photo):
    with pytest.raises(ValueError, match="2 boxes have 3 labels"):
        replace(photo, boxes=photo.boxes[:2])


def test_classes_are_matched_by_name(photo):
    labelled = LabelledPhotos([photo], classes=["a", "b", "c"], category_ids={"c": 7, "d": 4})
    other = labelled.with_classes(["D", "C", "a"])
    assert other.photos[0].labels.tolist() == [1, 2]
    assert other.photos[0].boxes[:, 0].tolist() == [0, 10]
    assert other.class_ids == [4, 7, 10]
