import cv2
import numpy as np
import pytest
from scipy.ndimage import correlate

from hoglab.data.boxes import overlaps
from hoglab.detection.channels.cascade import Cascade, run_cascade, smooth
from hoglab.detection.channels.channel_image import ChannelImage, cells_of
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.nms import merge, soft_suppress
from hoglab.detection.window import Window
from hoglab.features.channels import CHANNELS, FLOORS

WINDOW = Window(size=(16, 24), object_size=(10.0, 18.0))


def random_cascade(trees, floors, window=WINDOW):
    random = np.random.default_rng(0)
    cascade = Cascade(window=window)
    cascade.places_ = random.integers((CHANNELS, *cells_of(window)[::-1]), size=(trees, 3, 3))
    cascade.thresholds_ = random.integers(40, 200, (trees, 3), np.uint8)
    cascade.leaves_ = random.integers(-128, 128, (trees, 4), np.int16)
    cascade.floors_ = np.array(floors, np.int32)
    return cascade


def running_sums(cascade, window):
    high = window[tuple(cascade.places_.transpose(2, 0, 1))] > cascade.thresholds_
    leaves = np.where(high[:, 0], 2 + high[:, 2], high[:, 1])
    return cascade.leaves_[np.arange(len(leaves)), leaves].cumsum()


def test_smoothing_matches_scipy():
    planes = np.random.default_rng(0).integers(0, 256, (2, 5, 70), np.uint8)
    weights = np.outer([1, 2, 1], [1, 2, 1])[None] / 16
    expected = correlate(planes.astype(float), weights, mode="nearest")
    np.testing.assert_allclose(smooth(planes), expected, atol=0.5)


def test_the_kernel_matches_one_window_at_a_time():
    cascade = random_cascade(20, [-100] * 9)
    planes = np.random.default_rng(1).integers(0, 256, (CHANNELS, 45, 60), np.uint8)
    expected = []
    for row, column in np.ndindex(40, 57):
        sums = running_sums(cascade, planes[:, row:, column:])
        if (sums[-9:] >= cascade.floors_).all():
            expected.append([column, row, sums[-1]])
    trees = cascade.places_, cascade.thresholds_, cascade.leaves_, cascade.floors_
    assert 50 < len(expected) < 2000
    assert run_cascade(planes, 57, 40, *trees).tolist() == expected


def test_a_scan_scores_each_box_as_a_window_cut_there_scores():
    noise = np.random.default_rng(2).integers(0, 256, (101, 87, 3), np.uint8)
    pixels = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 2), None, 0, 255, cv2.NORM_MINMAX)
    wide = Window(size=(28, 12), object_size=(22.5, 8.0))
    cascades = [random_cascade(20, [-9999], window) for window in (WINDOW, wide)]
    image = ChannelImage(pixels, FLOORS)
    found = Proposer(cascades=cascades).scan(image, 15, per_octave=2)
    inner = found[overlaps(found, np.array([[0, 0, 87, 101]]), "first")[:, 0] > 0.999]
    for cascade in cascades:
        own = inner[np.isclose(inner[:, 2] / inner[:, 3], cascade.window.aspect)]
        cut = [running_sums(cascade, window)[-1] / 128 for window in cascade.describe(image, own)]
        assert len(np.unique(own[:, 3])) >= 4
        assert np.mean(cut == own[:, 4]) > 0.9


def test_trees_that_look_outside_the_window_are_refused():
    cascade = random_cascade(3, [0])
    cascade.places_[0, 0, 1] = 10**6
    with pytest.raises(ValueError, match="inside the window"):
        cascade.check()


@pytest.mark.parametrize(("most", "sure"), [(0, -np.inf), (5, 1.5), (7, np.inf)])
def test_merging_matches_a_naive_version(most, sure):
    random = np.random.default_rng(3)
    sizes, scores = random.uniform(10, 40, (400, 2)), random.normal(size=(400, 1))
    found = np.hstack([random.uniform(0, 80, (400, 2)), sizes, scores, random.random((400, 2))])
    left, clusters = found[np.argsort(-found[:, 4])], []
    while len(left):
        members = overlaps(left[:1], left)[0] > 0.4
        mean = np.average(left[members], axis=0, weights=np.exp(left[members, 4] / 2))
        clusters.append([*mean[:4], left[0, 4], *mean[5:]])
        left = left[~members]
    count = most + sum(cluster[4] >= sure for cluster in clusters)
    np.testing.assert_allclose(merge(found, 0.4, most, sure), clusters[:count])


def test_soft_suppression_matches_a_naive_version():
    random = np.random.default_rng(4)
    boxes = np.hstack([random.uniform(0, 200, (150, 2)), random.uniform(5, 60, (150, 2))])
    losses = 0.8 * np.clip((overlaps(boxes, boxes, "smaller") - 0.4) / 0.5, 0, 1)
    kept = np.ones(len(boxes))
    for box in range(1, len(boxes)):
        kept[box] = 1 - (losses[:box, box] * kept[:box]).max()
    assert 0.2 < np.mean(kept < 1) < 0.9
    np.testing.assert_allclose(soft_suppress(boxes, 0.4, 0.9, 0.8), kept)
