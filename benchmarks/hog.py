"""HOG and the HOG scan against OpenCV 4, on a 640x480 frame and one thread.

python benchmarks/hog.py DATA_DIR PEER_PYTHON

PEER_PYTHON is an interpreter that has `opencv-python-headless<5`.
"""

from timing import best_seconds, print_ratio  # isort: skip

import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import with_aspect
from hoglab.data.images import read_image, to_grey
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.detector import Detector
from hoglab.detection.hog.scorer import HogScorer
from hoglab.features.hog import hog_planes
from hoglab.parallel import set_threads

PEER = """
import sys, cv2
cv2.setNumThreads(1)
colour = cv2.imread(sys.argv[1])
images = {"colour": colour, "grey": cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)}
whole = cv2.HOGDescriptor((640, 480), (16, 16), (8, 8), (8, 8), 9)
people = cv2.HOGDescriptor()
people.setSVMDetector(people.getDefaultPeopleDetector())
for line in sys.stdin:
    work, form = line.split()
    if work == "scan":
        people.detectMultiScale(images[form], -0.5, (8, 8), (16, 16), 2 ** (1 / 8), 0)
    else:
        whole.compute(images[form])
    print(flush=True)
"""


def quick_detector(data: Path, colour: bool) -> Detector:
    """A linear template scans at one speed however well it was trained."""
    labelled = read_labelled_photos(data / "inria/train/images", data / "inria/train/annotations")
    photos = [replace(one, boxes=with_aspect(one.boxes, 0.41)) for one in labelled.photos[::10]]
    shape = ObjectShape(aspect=0.41, min_size=100, typical_size=250)
    scorer = HogScorer(rounds=1, colour=colour)
    return Detector(scorer=scorer.train(TrainingSet(photos, [], [shape])))


def main(data: Path, peer_python: str) -> None:
    set_threads(1)
    frame = data / "tud-campus/img1/000001.jpg"
    pipe = subprocess.PIPE
    with subprocess.Popen([peer_python, "-c", PEER, frame], stdin=pipe, stdout=pipe) as peer:

        def ask(request: str) -> None:
            assert peer.stdin and peer.stdout
            peer.stdin.write(f"{request}\n".encode())
            peer.stdin.flush()
            assert peer.stdout.readline(), "The peer has stopped."

        for form, image in (("grey", to_grey(read_image(frame))), ("colour", read_image(frame))):
            detector = quick_detector(data, colour=form == "colour")
            describe = partial(hog_planes, image, 8, (0, 0), (80, 60), "dalal-triggs")
            for work, ours, rounds in (
                ("HOG", describe, 100),
                ("scan", partial(detector.detect, image, -np.inf), 20),
            ):
                best = best_seconds({"ours": ours, "peer": partial(ask, f"{work} {form}")}, rounds)
                print_ratio(f"{work}, {form} 640x480", best["ours"], "OpenCV", best["peer"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
