"""Made-up photos and detections, on which the rules for ignored boxes all differ."""

import numpy as np

from hoglab.data.photos import Photo

CLASSES, SEEDS = 2, range(3)


def crowded_scenes(seed, crowds=True, clutter=6):
    """Detections near every box, often twice, and small ones inside the ignored boxes."""
    random = np.random.default_rng(seed)

    def boxes(count):
        return random.uniform((0, 0, 30, 30), (70, 70, 90, 90), (count, 4))

    found, photos = [], []
    for _ in range(12):
        objects, ignored = boxes(random.integers(7)), boxes(random.integers(5))
        labels = random.integers(CLASSES, size=len(objects))
        ignored_labels = random.integers(CLASSES, size=len(ignored))
        is_crowd = random.random(len(ignored)) < 0.4 * crowds
        photos.append(
            Photo(None, (200, 200), objects, ignored, None, labels, ignored_labels, is_crowd)
        )
        near = np.vstack([objects, objects, ignored, ignored, ignored * [1, 1, 0.5, 0.5]])
        places = np.vstack([near + random.normal(0, 3, near.shape), boxes(clutter)])
        claimed = np.r_[labels, labels, np.tile(ignored_labels, 3), np.arange(clutter) % CLASSES]
        scores = random.random(len(places)) + 0.5 * (np.arange(len(places)) < len(objects))
        found.append(np.column_stack([places, scores, claimed]))
    return found, photos


def true_boxes(photo):
    """Each with its label, whether it is ignored, and whether it is a crowd."""
    for box, label in zip(photo.boxes, photo.labels, strict=True):
        yield box.tolist(), int(label), False, False
    for box, label, is_crowd in zip(
        photo.ignored, photo.ignored_labels, photo.is_crowd, strict=True
    ):
        yield box.tolist(), int(label), True, bool(is_crowd)
