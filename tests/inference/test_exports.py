"""What `hoglab detect` writes for several classes, and for other tools."""

import csv
import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import hoglab
from hoglab import cli
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.images import image_size, read_image, write_image
from hoglab.detection.detector import Detector
from hoglab.detection.scorer import Scorer
from hoglab.reporting.frames import CLASS_COLOURS

CLASSES = ["tall", "=wide, é", "never"]
BOXES = {"b.png": [[10, 30, 10, 20], [60, 40, 30, 10]], "c.png": [], "d.png": [[20, 30, 10, 20]]}


class Blobs(Scorer):
    def candidates(self, image, min_size, threshold):
        boxes = cv2.connectedComponentsWithStats(image)[2][1:, :4]
        return np.column_stack([boxes, np.ones(len(boxes)), boxes[:, 2] > boxes[:, 3]])


def write_blobs(path, boxes):
    image = np.zeros((80, 120), np.uint8)
    for x, y, width, height in boxes:
        image[y : y + height, x : x + width] = 255
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_image(path, image)


@pytest.fixture
def detect(tmp_path, monkeypatch):
    (tmp_path / "set").mkdir()
    monkeypatch.chdir(tmp_path / "set")
    detector = Detector(scorer=Blobs(), classes=CLASSES, category_ids={"tall": 5, CLASSES[1]: 6})
    monkeypatch.setattr(hoglab, "load", lambda _: detector)
    for name, boxes in BOXES.items():
        write_blobs(f"valid/{name}", boxes)
    return lambda *words: CliRunner().invoke(
        cli.main, ["detect", "m", *words], catch_exceptions=False
    )


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def write_coco(path, first_id=0):
    images = [{"id": first_id + at, "file_name": name} for at, name in enumerate(reversed(BOXES))]
    marks = [
        {"image_id": image["id"], "bbox": box, "category_id": 0 if box[2] > box[3] else 17}
        for image in images
        for box in BOXES[image["file_name"]]
    ]
    marks = [mark | {"id": at, "area": 1, "iscrowd": 0} for at, mark in enumerate(marks, 1)]
    categories = [{"id": 17, "name": "tall"}, {"id": 0, "name": CLASSES[1]}]
    Path(path).parent.mkdir(exist_ok=True)
    document = {"info": {}, "images": images, "annotations": marks, "categories": categories}
    Path(path).write_text(json.dumps(document))


def test_labels_are_listed_counted_and_drawn(detect):
    listed = rows(detect("valid", "--counts", "counts.csv", "--out", "out").stdout)
    assert [row[7:] for row in listed[:3]] == [
        ["label", "probability"],
        ["tall", "0.731059"],
        ["'=wide, é", "0.731059"],
    ]
    assert rows(Path("counts.csv").read_text("utf-8")) == [
        ["image", "frame", "tall", "'=wide, é", "never"],
        ["valid/b.png", "0", "1", "1", "0"],
        ["valid/c.png", "1", "0", "0", "0"],
        ["valid/d.png", "2", "1", "0", "0"],
    ]
    drawn = read_image("out/b.jpg")
    for pixel, colour in zip([drawn[49, 15], drawn[49, 75]], CLASS_COLOURS, strict=False):
        assert (pixel[0] > pixel[2]) == (colour[0] > colour[2])


def test_counts_replace_only_earlier_counts(detect):
    assert detect("valid", "--counts", "counts.csv").exit_code == 0
    assert detect("valid/b.png", "--counts", "counts.csv").exit_code == 0
    assert len(rows(Path("counts.csv").read_text("utf-8"))) == 2
    Path("mine.csv").write_text("image,frame,notes\n")
    for name in ("mine.csv", "valid/b.png"):
        before, result = Path(name).read_bytes(), detect("valid", "--counts", name)
        assert (result.exit_code, result.stdout, Path(name).read_bytes()) == (1, "", before)


@pytest.mark.parametrize(
    ("place", "options"),
    [
        ("valid/_annotations.coco.json", []),
        ("valid.json", []),
        ("annotations/instances_valid.json", []),
        ("elsewhere/truth.json", ["--annotations", "elsewhere/truth.json"]),
    ],
)
def test_coco_results_are_scored_against_the_users_annotations(detect, place, options):
    write_coco(place)
    write_coco("train.json", first_id=100)
    write_blobs("valid/a-not-annotated.png", BOXES["b.png"])
    result = detect("valid", "--format", "coco", *options)
    assert place in result.stderr
    truth = COCO(place)
    scoring = COCOeval(truth, truth.loadRes(json.loads(result.stdout)), "bbox")
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_without_annotations_categories_are_those_of_training(detect):
    Path("package.json").write_text("{}")
    results = json.loads(detect("valid", "--format", "coco").stdout)
    assert [(one["image_id"], one["category_id"]) for one in results] == [
        ("b", 5),
        ("b", 6),
        ("d", 5),
    ]


def test_annotations_that_disagree_are_not_guessed_between(detect):
    write_coco("first.json")
    write_coco("second.json", first_id=100)
    result = detect("valid", "--format", "coco")
    assert (result.exit_code, result.stdout, "--annotations" in result.stderr) == (1, "", True)


@pytest.mark.parametrize(
    ("stems", "numbers"),
    [(["000101", "000102", "000105"], [101, 102, 105]), ("012", [1, 2, 3]), ("abc", [1, 2, 3])],
)
def test_mot_frames_are_numbered_as_the_reader_numbers_them(detect, stems, numbers):
    for step, stem in enumerate(stems):
        write_blobs(f"img1/{stem}.png", [[10 + step, 30, 10, 20]])
    text = detect("img1", "--format", "mot").stdout
    assert [(int(row[0]), row[7]) for row in rows(text)] == [(number, "1") for number in numbers]
    Path("found.txt").write_text(text)
    photos = read_labelled_photos("img1", "found.txt").photos
    assert [photo.boxes[0, 0] for photo in photos] == [10, 11, 12]


@pytest.mark.parametrize("shape", [(12, 66_000), (66_000, 12)])
def test_an_image_too_long_for_jpeg_stops_nothing(detect, shape):
    write_image("valid/a.png", np.zeros(shape, np.uint8))
    assert detect("valid", "--out", "out").exit_code == 0
    assert max(image_size(Path("out/a.jpg"))) == 65_500
    assert Path("out/d.jpg").exists()


def test_a_single_class_takes_the_category_whatever_its_name(detect, monkeypatch):
    monkeypatch.setattr(hoglab, "load", lambda _: Detector(scorer=Blobs(), classes=["person"]))
    mark = {"id": 1, "image_id": 8, "category_id": 3, "bbox": BOXES["d.png"][0]}
    names = {"images": [{"id": 8, "file_name": "d.png"}], "categories": [{"id": 3, "name": "ped"}]}
    Path("valid.json").write_text(json.dumps(names | {"annotations": [mark]}))
    (result,) = json.loads(detect("valid/d.png", "--format", "coco").stdout)
    assert (result["image_id"], result["category_id"]) == (8, 3)
