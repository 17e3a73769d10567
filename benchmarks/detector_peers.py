"""dlib's and OpenCV 4's detectors, for detectors.py. OpenCV 4 needs an environment of its own.

Each line of standard input is a JSON list: a function's name, then its arguments.
A line of output says that the call is done.
"""

import json
import sys
from collections.abc import Callable

import cv2
import dlib
import numpy as np

images: list[np.ndarray] = []
detectors: dict[str, Callable[[np.ndarray], object]] = {}


def read(path: str) -> np.ndarray:
    image = cv2.imread(path, cv2.IMREAD_ANYCOLOR)
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)


def decode(paths: list[str]) -> None:
    images[:] = map(read, paths)


def train_dlib(paths: list[str], corners: list[list[list[int]]]) -> None:
    options = dlib.simple_object_detector_training_options()
    options.detection_window_size = 52 * 128
    options.C, options.num_threads, options.upsample_limit = 5, 1, 0
    options.add_left_right_image_flips = True
    boxes = [[dlib.rectangle(*box) for box in photo] for photo in corners]
    detectors["dlib"] = dlib.train_simple_object_detector(list(map(read, paths)), boxes, options)


def scan(name: str) -> None:
    for image in images:
        detectors[name](image)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    people = cv2.HOGDescriptor()
    people.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    detectors["OpenCV"] = lambda image: people.detectMultiScale(
        image, -0.5, winStride=(8, 8), padding=(16, 16), scale=2 ** (1 / 8), groupThreshold=0
    )
    faces = dlib.get_frontal_face_detector()
    detectors["dlib faces"] = lambda image: faces(image, 2)
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        {"decode": decode, "train_dlib": train_dlib, "scan": scan}[function](*arguments)
        print("done", flush=True)
