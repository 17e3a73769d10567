"""The channels scorer, trained in seconds on generated photos of striped plates among blobs."""

import cv2
import numpy as np
import pytest

from hoglab import parallel
from hoglab.data.images import read_image, to_grey, to_rgb, write_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.network_stage import NetworkStage
from hoglab.detection.channels.scorer import BoostedChannels
from hoglab.detection.channels.tiles import cut_up
from hoglab.detection.detector import Detector
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.model_file import load, save

NO_BOXES = np.empty((0, 4))


def plate(width, height):
    pattern = np.full((6, 6, 3), 230, np.uint8)
    pattern[1:-1, 1:-1], pattern[2:4, 2:4] = (40, 30, 20), (250, 200, 60)
    return cv2.resize(pattern, (width, height), interpolation=cv2.INTER_NEAREST)


def photos(folder, seeds, size, objects=True):
    """`size` is the least width and height of a plate."""
    made = []
    for seed in seeds:
        random = np.random.default_rng(seed)
        room = np.array(size) * 2 + 40
        image = cv2.resize(random.integers(0, 256, (12, 12, 3), np.uint8), room.tolist())
        width, height = np.round(np.multiply(size, random.uniform(1, 1.8))).astype(int).tolist()
        x, y = random.integers(room - (width, height))
        if objects:
            image[y : y + height, x : x + width] = plate(width, height)
        write_image(folder / f"{seed}.png", image)
        boxes = np.array([[x, y, width, height]], float) if objects else NO_BOXES
        made.append(Photo(folder / f"{seed}.png", tuple(room.tolist()), boxes, NO_BOXES))
    return made


def train(labelled, size, crops=(), windows=8000, networks=1, **settings):
    shape = ObjectShape(size[0] / size[1], size[1], 1.4 * size[1], has_context=not crops)
    scorer = BoostedChannels(
        trees=32, filters=12, windows=windows, rounds=2, networks=networks, **settings
    )
    scorer.train(TrainingSet(labelled, list(crops), [shape]))
    return Detector(scorer=scorer)


def average_precision(detector, held_out, form=to_rgb):
    found = [detector.detect(form(read_image(photo.path))) for photo in held_out]
    return measure(found, held_out, Protocol(0.6))["ap"]


@pytest.mark.parametrize("size", [(24, 70), (120, 20), (10, 10), (220, 220)])
def test_it_learns_any_shape_from_a_few_photos(size, tmp_path):
    save(train(photos(tmp_path, range(8), size), size), tmp_path / "model.npz")
    detector, held_out = load(tmp_path / "model.npz"), photos(tmp_path, range(20, 40), size)
    assert average_precision(detector, held_out) > 0.9
    assert average_precision(detector, held_out, to_grey) > 0.9


def test_it_learns_from_crops_and_finds_objects_that_the_frame_cuts(tmp_path):
    write_image(tmp_path / "crop.png", plate(36, 36))
    backgrounds = photos(tmp_path, range(6), (30, 30), objects=False)
    detector = train(backgrounds, (30, 30), crops=[tmp_path / "crop.png"], mirror=False)
    assert average_precision(detector, photos(tmp_path, range(20, 40), (30, 30))) > 0.9

    cut = photos(tmp_path, range(40, 60), (30, 30))
    for photo in cut:  # The frame takes 30% of the plate.
        left = round(photo.boxes[0, 0] + 0.3 * photo.boxes[0, 2])
        write_image(photo.path, read_image(photo.path)[:, left:])
        photo.boxes[0, 0] -= left
    assert average_precision(detector, cut) > 0.8


def test_the_large_scorer_learns_under_shadows(tmp_path):
    detector = train(photos(tmp_path, range(8), (20, 50)), (20, 50), large=True, shadows=0.5)
    assert average_precision(detector, photos(tmp_path, range(20, 40), (20, 50))) > 0.9


def test_two_networks_differ_and_each_can_do_the_work(tmp_path):
    detector = train(photos(tmp_path, range(8), (20, 50)), (20, 50), networks=2)
    refiner, held_out = detector.scorer.refiner_, photos(tmp_path, range(20, 40), (20, 50))
    first, second = refiner.networks
    assert not np.allclose(first.weights_[0], second.weights_[0], atol=0.05)
    for refiner.networks in ([first, second], [first], [second]):
        assert average_precision(detector, held_out) > 0.9


def test_fine_tuning_starts_from_the_trained_weights(tmp_path):
    labelled = photos(tmp_path, range(4), (30, 30))
    scorer = train(labelled, (30, 30), windows=1000).scorer
    (network,) = scorer.refiner_.networks
    before = network.weights_[0].copy()
    training = TrainingSet(labelled, [], [ObjectShape(1, 30, 42)])
    refiner = NetworkStage.of(scorer.settings()).train(training, scorer.proposer_, 1, network)
    change = np.linalg.norm(refiner.networks[0].weights_[0] - before)
    assert 0 < change < 0.2 * np.linalg.norm(before)


def test_large_photos_of_tiny_objects_are_cut_into_tiles_that_keep_every_object(tmp_path):
    image, corners = np.zeros((1500, 2000), np.uint8), [(0, 0), (30, 40), (1980, 700), (900, 1480)]
    for x, y in corners:
        image[y : y + 20, x : x + 20] = 255
    write_image(tmp_path / "large.png", image)
    boxes = np.array([[x, y, 20, 20] for x, y in corners], float)
    photo = Photo(tmp_path / "large.png", (2000, 1500), boxes, NO_BOXES)
    found = set()
    for tile in cut_up([photo], ObjectShape(1, 20, 20), scale=0.5):
        assert tile.read().shape == tile.photo.size[::-1] == (173, 173)
        for x, y, width, height in tile.photo.boxes:
            assert tile.read()[int(y + height / 2), int(x + width / 2)] == 255
            found.add((round(tile.region[0] + 2 * x), round(tile.region[1] + 2 * y)))
    assert found == set(corners)


def test_a_tile_round_a_huge_object_is_no_larger_than_the_rest():
    boxes = np.array([[100.0, 100, 2500, 2500], [3500, 2800, 20, 20]])
    tiles = cut_up([Photo("huge.png", (4000, 3000), boxes)], ObjectShape(1, 20, 20), scale=1)
    assert max(np.prod(tile.photo.size) for tile in tiles) < 601 * 20**2
    widths = np.concatenate([tile.photo.boxes[:, 2] for tile in tiles])
    assert widths.min() == 20 and widths.max() > 300


def test_threads_do_not_change_the_model(tmp_path, monkeypatch):
    labelled, found = photos(tmp_path, range(4), (30, 30)), []
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "_threads", threads)
        found.append(
            train(labelled, (30, 30), windows=1000, networks=2).detect(read_image(labelled[0].path))
        )
    assert len(found[0])
    np.testing.assert_array_equal(*found)
