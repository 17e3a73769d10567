"""The `network` scorer's scan against YOLO11n at 640 px: from pixels to boxes, on one thread.

    python benchmarks/network.py PEERS MODEL PHOTOS [MODEL PHOTOS]...

PEERS is a Python that has Ultralytics and onnx. MODEL is a study's models/network.npz, and PHOTOS
a folder. YOLO11n is built without weights, which its speed does not depend on. It runs on the same
ONNX Runtime with the least padding, and is spared the suppression of its boxes.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import best_seconds, print_ratio  # isort: skip

import cv2
import numpy as np

import hoglab
from hoglab.arrays import Image
from hoglab.data.images import read_image, to_rgb
from hoglab.deep.graph import Graph
from hoglab.parallel import set_threads

PHOTOS = 12
YOLO_SIDE = 640
EXPORT_YOLO = """
import shutil, sys, ultralytics
model = ultralytics.YOLO("yolo11n.yaml")
imgsz = int(sys.argv[1]), int(sys.argv[2])
shutil.move(model.export(format="onnx", imgsz=imgsz, simplify=False, opset=18), "yolo.onnx")
"""


def yolo_for(peers: str, height: int, width: int) -> Graph:
    with tempfile.TemporaryDirectory() as folder:
        offline = {"YOLO_OFFLINE": "True", "YOLO_AUTOINSTALL": "False", "YOLO_CONFIG_DIR": folder}
        command = [Path(peers).absolute(), "-c", EXPORT_YOLO, str(height), str(width)]
        environment = os.environ | offline
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        return Graph(np.fromfile(Path(folder, "yolo.onnx"), np.uint8))


def letterboxed(image: Image) -> Image:
    zoom = YOLO_SIDE / max(image.shape)
    resized = cv2.resize(image, None, fx=zoom, fy=zoom)
    below, beside = (-side % 32 for side in resized.shape[:2])
    return cv2.copyMakeBorder(resized, 0, below, 0, beside, cv2.BORDER_CONSTANT)


def scan_with_yolo(yolo: Graph, image: Image) -> None:
    (rows,) = yolo.run(cv2.dnn.blobFromImage(letterboxed(image), 1 / 255))
    np.flatnonzero(rows[0, 4:].max(axis=0) > 0.25)


def main(peers: str, *pairs: str) -> None:
    set_threads(1)
    yolos: dict[tuple[int, ...], Graph] = {}
    for model, folder in zip(pairs[::2], pairs[1::2], strict=True):
        detector, paths = hoglab.load(model), sorted(Path(folder).glob("*.jpg"))
        times = []
        for path in paths[:: max(1, len(paths) // PHOTOS)]:
            image = to_rgb(read_image(path))
            if (size := letterboxed(image).shape[:2]) not in yolos:
                yolos[size] = yolo_for(peers, *size)
            scans = {
                "hoglab": partial(detector.detect, image),
                "YOLO11n": partial(scan_with_yolo, yolos[size], image),
            }
            times.append(list(best_seconds(scans).values()))
        ours, theirs = np.mean(times, axis=0)
        print_ratio(f"A photo of {folder}", ours, "YOLO11n", theirs)


if __name__ == "__main__":
    main(*sys.argv[1:])
