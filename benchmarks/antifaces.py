"""The Antiface cascade against applying all ten of its detectors, on one thread.

python benchmarks/antifaces.py DATA_DIR
"""

from timing import best_seconds, print_ratio  # isort: skip

import sys
from copy import copy
from pathlib import Path

import numpy as np

from hoglab.data.files import list_images
from hoglab.data.images import image_size, read_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.antifaces.scorer import AntifaceScorer
from hoglab.detection.detector import Detector
from hoglab.parallel import set_threads

SHAPE = ObjectShape(aspect=1, min_size=36, typical_size=36, has_context=False)


def main(faces: Path) -> None:
    set_threads(1)
    no_boxes = np.empty((0, 4))
    backgrounds = [
        Photo(path, image_size(path), no_boxes, no_boxes)
        for path in list_images(faces / "backgrounds")[::4]
    ]
    training = TrainingSet(backgrounds, list_images(faces / "crops")[::4], [SHAPE])
    cascade = AntifaceScorer(negatives=20_000).train(training).members[0]
    exhaustive = copy(cascade)
    vars(exhaustive)["run_cascade"] = exhaustive.run_all_detectors
    photos = [read_image(path) for path in list_images(faces / "test")[::16]]

    def detect(scorer: AntifaceScorer) -> int:
        detector = Detector(scorer=scorer, min_size=SHAPE.min_size)
        return sum(len(detector.detect(photo, -np.inf)) for photo in photos)

    seconds = best_seconds({"early": lambda: detect(cascade), "all": lambda: detect(exhaustive)})
    each = {name: total / len(photos) for name, total in seconds.items()}
    print_ratio("Antiface cascade, a CMU+MIT photo", each["early"], "all 10 detectors", each["all"])
    print(f"  candidates: {detect(cascade)} and {detect(exhaustive)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "faces")
