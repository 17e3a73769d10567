"""The shipped detectors against dlib and OpenCV 4, at their default settings, on one thread.

python benchmarks/detectors.py DATA_DIR PEER_PYTHON [PART...]

PEER_PYTHON is an interpreter that has dlib and `opencv-python-headless<5`. The parts are
pedestrians, faces, accuracy, smallest, threads and startup; and training, which needs the extra
`deep`, takes ten minutes or more, and runs only when it is named.
"""

from timing import best_seconds, print_ratio  # isort: skip

import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np

import hoglab
from hoglab.component import build
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import overlaps, with_aspect
from hoglab.data.files import list_images
from hoglab.data.images import image_size, read_image, resize, to_grey
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.parallel import set_threads

PEDESTRIAN_ASPECT = 0.41
COMMAND = Path(sys.executable).with_name("hoglab")
VIDEO_FRAMES = 600
PARTS = ["pedestrians", "faces", "accuracy", "smallest", "threads", "startup"]


class Benchmarks:
    def __init__(self, data: Path, peer_python: str) -> None:
        self.data = data
        self.frames = list_images(data / "tud-campus/img1")
        command = [peer_python, Path(__file__).with_name("detector_peers.py")]
        self.peer = subprocess.Popen(
            command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def pedestrians(self) -> None:
        # A linear template scans at one speed however well it was trained.
        self._ask("train_dlib", *self._for_dlib(6))
        streets = [photo.path for photo in self._inria("test") if photo.size == (640, 480)]
        for name, paths in (("TUD-Campus", self.frames[::2]), ("INRIA", streets[::2])):
            self._race(f"A 640x480 frame of {name}", "pedestrian", paths, ["dlib", "OpenCV"], 3)

    def faces(self) -> None:
        paths = list_images(self.data / "faces/test")[::6]
        self._race("A CMU+MIT photo (every sixth)", "face", paths, ["dlib faces"], 2)

    def accuracy(self) -> None:
        campus = read_labelled_photos(self.frames[0].parent, self.data / "tud-campus/gt/gt.txt")
        detector, inria = hoglab.load("pedestrian"), self._inria("test")
        for name, photos, form in (
            ("INRIA test", inria, np.asarray),
            ("INRIA test in grey", inria, to_grey),
            ("TUD-Campus", campus.photos, np.asarray),
        ):
            found = [detector.detect(form(read_image(photo.path)), -np.inf) for photo in photos]
            figures = measure(found, photos, Protocol(0.5, PEDESTRIAN_ASPECT))
            print(f"{name}: miss rate {figures['miss_rate']:.1%}, AP {figures['ap']:.3f}")

    def smallest(self) -> None:
        """Each of INRIA's test photos is shrunk until its tallest person is of the minimum size."""
        detector, hits = hoglab.load("pedestrian"), {100: [], 80: []}
        for photo in self._inria("test"):
            tallest = photo.boxes[[photo.boxes[:, 3].argmax()]]
            zoom = detector.min_size / tallest[0, 3]
            image = resize(photo.read(), tuple(round(zoom * side) for side in photo.size))
            person = with_aspect(zoom * tallest, PEDESTRIAN_ASPECT)
            for min_size, own in hits.items():
                found = with_aspect(detector.detect(image, min_size=min_size), PEDESTRIAN_ASPECT)
                own.append(np.any(overlaps(found, person) >= 0.5))
        for min_size, own in hits.items():
            print(f"People of 100 px, with min_size {min_size}: {np.mean(own):.0%} found")

    def threads(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            video = Path(folder) / "campus.mp4"
            _write_video(video, list(islice(cycle(map(read_image, self.frames)), VIDEO_FRAMES)))
            runs = {
                name: partial(_run, COMMAND, "detect", "pedestrian", source, "--threads", threads)
                for name, source, threads in (
                    ("one", video, "1"),
                    ("two", video, "2"),
                    ("start", self.frames[0], "1"),
                )
            }
            one, two, start = best_seconds(runs, 2).values()
        print(
            f"A video of {VIDEO_FRAMES} frames: {one:.2f} s on one thread, "
            f"{two:.2f} s on two: {one / two:.2f}x, or {(one - start) / (two - start):.2f}x "
            "without start-up"
        )

    def startup(self) -> None:
        runs = {
            "detect": partial(_run, COMMAND, "detect", "pedestrian", self.frames[0]),
            "import": partial(_run, sys.executable, "-c", "import numba, cv2"),
        }
        ours, floor = best_seconds(runs).values()
        print(f"hoglab detect on one photo: {ours:.2f} s, {ours / floor:.2f}x `import numba, cv2`")

    def training(self) -> None:
        """The shipped model's settings on all of INRIA train, and dlib on the photos it accepts.

        Both have INRIA's own boxes only. Making the model-labelled ones takes time too.
        """
        shipped, no_boxes = hoglab.load("pedestrian"), np.empty((0, 4))
        photos = [
            replace(photo, boxes=with_aspect(photo.boxes, PEDESTRIAN_ASPECT))
            for photo in self._inria("train")
        ]
        sizes = np.vstack([photo.boxes[:, 2:] for photo in photos])
        shape = replace(ObjectShape.of(sizes, has_context=True), min_size=shipped.min_size)
        for path in list_images(self.data / "faces/backgrounds"):
            photos.append(Photo(path, image_size(path), no_boxes, no_boxes))
        started = time.perf_counter()
        build("detection", shipped.scorer.spec()).train(TrainingSet(photos, [], [shape]))
        ours = time.perf_counter() - started
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"Training: hoglab {ours:.0f} s and {memory:.1f} GB", flush=True)
        paths, corners = self._for_dlib(None)
        started = time.perf_counter()
        self._ask("train_dlib", paths, corners)
        print(f"Training: dlib {time.perf_counter() - started:.0f} s on {len(paths)} photos")

    def _race(
        self, work: str, model: str, paths: list[Path], peers: list[str], rounds: int
    ) -> None:
        """Decoding is left out on both sides."""
        detector, images = hoglab.load(model), [read_image(path) for path in paths]
        self._ask("decode", paths)
        contenders = {peer: partial(self._ask, "scan", peer) for peer in peers}
        ours = {"hoglab": lambda: [detector.detect(image) for image in images]}
        seconds = best_seconds(ours | contenders, rounds)
        for peer in peers:
            print_ratio(work, seconds["hoglab"] / len(images), peer, seconds[peer] / len(images))

    def _inria(self, split: str) -> list[Photo]:
        folder = self.data / "inria" / split
        return read_labelled_photos(folder / "images", folder / "annotations").photos

    def _for_dlib(self, most: int | None) -> tuple[list[Path], list[list[list[int]]]]:
        """dlib refuses INRIA whole, so it gets photos of up to three separate people of 130 px."""
        paths, corners = [], []
        for photo in self._inria("train"):
            boxes = with_aspect(photo.boxes, PEDESTRIAN_ASPECT)
            separate = np.count_nonzero(overlaps(boxes, boxes)) == len(boxes)
            if separate and len(boxes) <= 3 and (boxes[:, 3] >= 130).all():
                paths.append(photo.path)
                ends = boxes[:, :2] + boxes[:, 2:] - 1
                corners.append(np.hstack([boxes[:, :2], ends]).round().astype(int).tolist())
        return paths[:most], corners[:most]

    def _ask(self, *call: object) -> None:
        assert self.peer.stdin and self.peer.stdout
        print(json.dumps(call, default=str), file=self.peer.stdin, flush=True)
        if not self.peer.stdout.readline():
            sys.exit("The peer failed; its message is above.")


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


def _write_video(path: Path, frames: list[np.ndarray]) -> None:
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 25, {"preset": "veryfast"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    set_threads(1)
    benchmarks = Benchmarks(Path(sys.argv[1]), sys.argv[2])
    with benchmarks.peer:
        for part in sys.argv[3:] or PARTS:
            getattr(benchmarks, part)()
