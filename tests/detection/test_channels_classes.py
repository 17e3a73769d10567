"""One channels model for several classes and shapes, on generated photos."""

import cv2
import numpy as np
import pytest

import hoglab
from detection.toy_photos import CLASSES, clutter, write_several_classes
from hoglab.data.images import to_rgb, write_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape, choose_shapes
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import quarter_turned, upended
from hoglab.detection.channels.augmented_images import AugmentedImages
from hoglab.detection.channels.geometry import Geometry
from hoglab.detection.channels.orientation import Orientation
from hoglab.detection.channels.scorer import BoostedChannels
from hoglab.detection.detector import Detector
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.model_file import save


def training_set(photos, classes, upright=True):
    boxes = np.vstack([photo.boxes for photo in photos])
    labels = np.concatenate([photo.labels for photo in photos])
    return TrainingSet(photos, [], choose_shapes(boxes, labels, upright=upright), classes, upright)


def trained(photos, classes, upright=True):
    scorer = BoostedChannels(trees=32, filters=8, windows=12_000, rounds=2, networks=1)
    return Detector(scorer=scorer.train(training_set(photos, classes, upright)), classes=classes)


def worst_ap(detector, photos):
    found = [detector.candidates(photo.path) for photo in photos]
    found = [detector.postprocessor.apply(boxes) for boxes in found]

    def of_class(label):
        own = [boxes[boxes[:, 5] == label, :5] for boxes in found]
        truth = [photo.of_class(label).relabelled({label: 0}) for photo in photos]
        return measure(own, truth, Protocol(0.5))["ap"]

    return min(map(of_class, range(len(detector.classes))))


def drawn(folder, count, draw, sizes, seed=0):
    """Photos of two objects each, whose labels take turns among `sizes`."""
    folder.mkdir()
    random, photos = np.random.default_rng(seed), []
    for number in range(count):
        image, labels = (
            to_rgb(clutter(random, (160, 80))).copy(),
            random.permutation(2) % len(sizes),
        )
        extents = np.array(sizes)[labels]
        boxes = np.hstack([random.integers(80 - extents) + np.array([[0, 0], [80, 0]]), extents])
        for (x, y, width, height), label in zip(boxes, labels, strict=True):
            draw(image[y : y + height, x : x + width], label)
        write_image(path := folder / f"{number}.png", image)
        photos.append(Photo(path, (160, 80), boxes.astype(float), labels=labels))
    return photos


def ball(pixels, label):
    """Red or green, and equally bright."""
    middle = np.array(pixels.shape[1::-1]) // 2
    colour = [(220, 60, 60), (60, 141, 60)][label]
    cv2.ellipse(pixels, middle.tolist(), middle.tolist(), 0, 0, 360, colour, cv2.FILLED)


def arrow(pixels, label):
    """It points up, or down."""
    height, width = pixels.shape[:2]
    corners = np.array(
        [[width // 2, label * height], *([x, (1 - label) * height] for x in (0, width))]
    )
    cv2.fillPoly(pixels, [corners], (255, 255, 255))


def test_look_alikes_two_shapes_and_an_object_on_another_are_all_found(tmp_path):
    save(trained(write_several_classes(tmp_path / "train", 40), list(CLASSES)), tmp_path / "m.npz")
    detector = hoglab.load(tmp_path / "m.npz")
    assert len(detector.scorer.proposer_.cascades) == 2
    assert worst_ap(detector, write_several_classes(tmp_path / "test", 20, seed=1)) > 0.9
    assert detector.detect(np.zeros((1, 1), np.uint8)).shape == (0, 6)


def test_classes_that_differ_only_in_colour_are_told_apart(tmp_path):
    detector = trained(drawn(tmp_path / "train", 20, ball, [(32, 32)] * 2), ["red", "green"])
    assert worst_ap(detector, drawn(tmp_path / "test", 20, ball, [(32, 32)] * 2, seed=1)) > 0.95


def test_an_object_with_no_upright_is_found_on_its_side(tmp_path):
    detector = trained(drawn(tmp_path / "train", 20, ball, [(60, 20)]), ["pill"], upright=False)
    assert worst_ap(detector, drawn(tmp_path / "test", 20, ball, [(20, 60)], seed=1)) > 0.9


@pytest.mark.parametrize(
    ("draw", "count", "orientation"),
    [
        (ball, 100, Orientation.EITHER_WAY_UP),
        (arrow, 100, Orientation.UPRIGHT),
        (ball, 3, Orientation.UNCLEAR),
    ],
)
def test_only_upright_objects_are_upended_into_background(draw, count, orientation, tmp_path):
    training = training_set(drawn(tmp_path / "train", count, draw, [(33, 33)] * 2), ["a", "b"])
    images = AugmentedImages(
        training, Geometry.of(training, large=False), mirror=True, shadows=0, seed=0
    )
    assert images.orientation is orientation
    objects = set(images.map(lambda image: len(image.photo.boxes), 12, "image"))
    assert objects == ({0, 2} if orientation is Orientation.UPRIGHT else {2})


def letter_s(pixels, label):
    """An S, or its mirror image, a Z. Upside down, each becomes the other."""
    corners = np.array([[30, 3], [3, 3], [29, 29], [2, 29]])
    cv2.polylines(pixels, [abs([32 * label, 0] - corners)], False, (255, 255, 255), 5)


def test_an_object_that_must_not_be_mirrored_is_not_flipped_either(tmp_path):
    training = training_set(drawn(tmp_path / "train", 100, letter_s, [(33, 33)] * 2), ["S", "Z"])
    images = AugmentedImages(
        training, Geometry.of(training, False), mirror=False, shadows=0, seed=0
    )
    assert images.orientation is Orientation.UPRIGHT


@pytest.mark.parametrize("move", [upended, quarter_turned])
def test_boxes_move_with_their_pixels(move):
    image = np.zeros((20, 30), np.uint8)
    image[2:6, 3:12] = 1
    moved, photo = move(image, Photo("one.png", (30, 20), np.array([[3.0, 2, 9, 4]])))
    assert photo.size == moved.shape[::-1]
    assert photo.boxes.tolist() == [list(cv2.boundingRect(moved))]


def test_many_classes_share_a_few_cascades_that_reach_the_smallest_object():
    aspects = np.geomspace(0.2, 5, 30)
    shapes = [ObjectShape(aspect, 40, 80, label=label) for label, aspect in enumerate(aspects)]
    pooled = Geometry.of(TrainingSet([], [], shapes), large=False).shapes
    assert [shape.aspect * shape.min_size**2 for shape in pooled] == pytest.approx(
        [0.2 * 40**2] * 4
    )


def test_tiny_objects_in_large_photos_do_not_lengthen_the_training():
    boxes = np.array([[100.0, 100, 5, 5]])
    photos = [Photo(f"{number}.png", (2000, 2000), boxes) for number in range(10)]
    training = training_set(photos, ["speck"], upright=False)
    images = AugmentedImages(
        training, Geometry.of(training, large=False), mirror=True, shadows=0, seed=0
    )
    assert len(images.tiles) > 1000 and images.cycle == 40
