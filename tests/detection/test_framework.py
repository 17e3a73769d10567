import numpy as np
import pytest

from hoglab.data.boxes import centres, overlaps
from hoglab.data.photos import Photo
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection.correlation import correlate, project
from hoglab.detection.mining import Mined
from hoglab.detection.nms import suppress
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window
from hoglab.errors import InputError

WINDOW = Window(size=(24, 40), object_size=(16, 32), margin=4, colour=False)


def naive_suppress(detections, rule, overlap):
    kept = np.empty((0, 5))
    for box in detections[np.argsort(-detections[:, 4], kind="stable")]:
        centre = centres(box[None])
        inside = ((kept[:, :2] < centre) & (centre < kept[:, :2] + kept[:, 2:4])).all(axis=1)
        shares = overlaps(box[None], kept, "smaller" if rule == "smaller" else "union")[0]
        beaten = (shares > overlap) | (inside & (rule == "union"))
        kept = kept if beaten.any() else np.vstack([kept, box])
    return kept


@pytest.mark.parametrize(("rule", "overlap"), [("smaller", 0.65), ("union", 0.3), ("iou", 0.2)])
@pytest.mark.parametrize(("count", "extent"), [(0, 1), (1, 1), (300, 100), (800, 3000)])
def test_suppression_agrees_with_comparing_all_pairs(rule, overlap, count, extent):
    random = np.random.default_rng(count)
    corners, sizes = random.uniform(-20, extent, (count, 2)), random.lognormal(3, 1, (count, 2))
    detections = np.column_stack([corners, sizes, random.normal(size=count).round(1)])
    expected = naive_suppress(detections, rule, overlap)
    assert np.array_equal(suppress(detections, rule, overlap), expected)


@pytest.mark.parametrize("shape", [(3, 4, 5), (7, 45, 41)])
def test_correlation_is_a_dot_product_at_each_place(shape):
    random = np.random.default_rng(0)
    planes = random.random(np.add(shape, (0, 2, 2)), np.float32)[:, :-2, :-2]
    templates = random.random((2, shape[0], 4, 3), np.float32)
    views = np.lib.stride_tricks.sliding_window_view(planes, templates.shape[1:])[0]
    expected = np.einsum("rcpyx,tpyx->rct", views, templates)
    assert correlate(planes, templates[0]) == pytest.approx(expected[:, :, 0], rel=1e-5)
    assert project(planes, templates) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("scale", [1.5, 1, 0.75, 0.5, 0.3])
def test_a_cut_window_holds_the_pixels_of_its_level(scale):
    image = np.random.default_rng(0).integers(0, 256, (240, 200), np.uint8)
    pyramid = Pyramid(image, WINDOW, 32)
    box = WINDOW.boxes_at(np.array([[7, 9]]), np.array([scale, scale]))
    expected = pyramid.level(pyramid.level_size(scale))[5:53, 3:35]  # With the margin.
    assert np.abs(pyramid.cut(box)[0].astype(int) - expected).max() <= 2


def test_scales_reach_from_the_least_size_to_the_whole_image():
    heights = 32 / Pyramid(np.zeros((300, 400), np.uint8), WINDOW, 20).scales(8)
    assert heights[0] == pytest.approx(20)
    assert 300 <= heights[-1] <= 330
    assert not len(Pyramid(np.zeros((10, 400), np.uint8), WINDOW, 20).scales(8))
    with pytest.raises(InputError, match="Raise min_size"):
        Pyramid(np.zeros((3000, 4000), np.uint8), WINDOW, 1).scales(8)


def test_backgrounds_are_found_beside_an_object_that_fills_the_photo():
    photo = Photo(None, (100, 100), np.array([[2.0, 2, 96, 96]]), np.empty((0, 4)))
    boxes = random_background(photo, 1, 90, 10, 0.1, np.random.default_rng(0))
    assert len(boxes) == 10
    assert overlaps(boxes, photo.boxes).max() < 0.1


def test_an_ignored_region_is_not_background():
    photo = Photo(None, (500, 500), np.empty((0, 4)), np.array([[0.0, 0, 200, 200]]))
    boxes = np.array([[10.0, 10, 20, 20], [300, 300, 20, 20]])
    assert is_background(boxes, photo, 0.1).tolist() == [False, True]


def test_sharding_does_not_change_what_is_mined():
    scores = np.random.default_rng(0).integers(0, 9, (6, 10)).astype(float)
    parts = [Mined(np.arange(10) + 10 * index, row) for index, row in enumerate(scores)]
    shards = [Mined.worst_of(parts[:2], 15), Mined.worst_of(parts[2:], 15)]
    assert np.array_equal(Mined.worst_of(shards, 15).windows, Mined.worst_of(parts, 15).windows)


def test_stray_clicks_do_not_set_the_least_size():
    sides = np.r_[np.linspace(28, 50, 60), 2, 2, 3, 4]
    assert ObjectShape.of(np.column_stack([sides, sides]), has_context=True).min_size == 28
