import numpy as np

from hoglab.detection.detections import Detections
from hoglab.detection.tracking import Tracker, feet_in_band, try_filters


def frame(*lefts, top=50):
    return np.array([[left, top, 20, 40, 1] for left in lefts], float).reshape(-1, 5)


def numbers(frames):
    tracker = Tracker()
    return [tracker.update(detections).tolist() for detections in frames]


def test_an_object_is_confirmed_in_its_third_frame_and_keeps_its_number():
    frames = [frame(0), frame(3, 100), frame(103, 6), frame(9, 106), frame(109, 12)]
    assert numbers(frames) == [[0], [0, 0], [0, 1], [1, 2], [2, 1]]


def test_a_flicker_is_never_confirmed():
    assert numbers([frame(0), frame(0), frame()] * 3) == [[0], [0], []] * 3


def test_a_confirmed_track_survives_only_a_short_gap():
    seen = [frame(0)] * 3
    assert numbers([*seen, frame(), frame(), frame(0)])[-1] == [1]
    assert numbers([*seen, frame(), frame(), frame(), *seen])[-3:] == [[0], [0], [2]]


def test_a_track_is_continued_by_its_best_overlap_alone():
    assert numbers([frame(0)] * 3 + [frame(6, 1)])[-1] == [0, 1]


def test_feet_band():
    boxes = np.vstack([frame(0, top=top) for top in (0, 10, 90)])
    assert feet_in_band(boxes, 100, (0.5, 1)).tolist() == [False, True, True]


def test_filters_alone_and_together():
    tried = try_filters([Detections.of(np.vstack([frame(0), frame(100, top=0)]), ["a"])] * 4, 100)
    counts = {name: sum(map(len, frames)) for name, frames in tried.items()}
    assert counts == {"none": 8, "confirmation": 4, "feet band": 4, "both": 2}


def test_a_track_keeps_to_its_class():
    first, second = (np.column_stack([frame(0), [label]]) for label in (0, 1))
    frames = [first, first, np.vstack([second, first]), *[np.vstack([second, first])] * 2]
    assert numbers(frames)[2:] == [[0, 1], [0, 1], [2, 1]]
