"""Colour statistics, the foreground, and what keeps Fisher vectors small."""

import cv2
import numpy as np
import pytest
from skimage import data

from hoglab.datasets.shards import Shards, write_joined_shard, write_shard
from hoglab.features import mixture
from hoglab.features.colour import ColourFisherVector, ColourStatistics
from hoglab.features.fisher import fisher_vector
from hoglab.features.foreground import Foreground

PHOTOS = [data.astronaut()[top : top + 80, top : top + 96].copy() for top in range(0, 320, 40)]


def test_colour_statistics_match_their_definition():
    values, positions = ColourStatistics(step=4).extract(PHOTOS[2])
    pixels = cv2.cvtColor(PHOTOS[2], cv2.COLOR_RGB2YCrCb) / [255, 96, 96]
    for index, (row, column) in enumerate(np.ndindex(18, 22)):
        cells = pixels[4 * row : 4 * row + 12, 4 * column : 4 * column + 12].reshape(3, 4, 3, 4, 3)
        naive = np.dstack([cells.mean(axis=(1, 3)), np.sqrt(cells.std(axis=(1, 3)))])
        np.testing.assert_allclose(values[index], naive.transpose(2, 0, 1).ravel(), atol=2e-3)
        assert positions[index] == pytest.approx([(4 * column + 6) / 96, (4 * row + 6) / 80])


def test_the_foreground_is_the_thing_unlike_the_border_even_off_centre():
    lawn = np.random.default_rng(0).normal((60, 140, 60), 15, (90, 120, 3)).astype(np.uint8)
    cv2.circle(lawn, (30, 30), 18, (200, 60, 60), cv2.FILLED)
    places = np.array([[0.25, 0.33], [0.16, 0.25], [0.9, 0.9], [0.9, 0.1]])
    assert Foreground().contains(lawn, places).tolist() == [True, True, False, False]


def test_each_block_encodes_its_own_descriptors():
    feature = ColourFisherVector(gaussians=3, components=5, bands=2, foreground=True).fit(PHOTOS)
    model, image = feature.vocabulary_, PHOTOS[3]
    descriptors = model.extractor.extract(image)
    y, is_salient = descriptors.positions[:, 1], Foreground().contains(image, descriptors.positions)
    blocks = feature.describe(image).reshape(4, -1)
    for block, chosen in zip(blocks, (y > 0, y < 0.5, y >= 0.5, is_salient), strict=True):
        points, parameters = model.points(descriptors)[chosen], (model.weights_, model.means_)
        regions = np.zeros(len(points), int)
        alone = fisher_vector(points, regions, np.eye(1), *parameters, model.variances_)
        np.testing.assert_allclose(block, alone / 2, atol=0.51 * feature.byte_step())


@pytest.mark.parametrize(("count", "side", "gaussians"), [(8, 32, 16), (32, 32, 4), (32, 400, 16)])
def test_only_many_small_images_get_fewer_gaussians(count, side, gaussians, monkeypatch):
    monkeypatch.setattr(mixture, "MANY_IMAGES", 8)
    images = [cv2.resize(photo, (side, side)) for photo in PHOTOS] * (count // 8)
    feature = ColourFisherVector(gaussians=16, samples=500, adaptive=True).fit(images)
    assert len(feature.vocabulary_.weights_) == gaussians


def test_rounded_and_joined_vectors_take_little_disk_and_read_back_exactly(tmp_path):
    feature = ColourFisherVector(gaussians=4).fit(PHOTOS)
    vectors, plain, rows = feature.transform(PHOTOS), np.eye(8, 2, dtype="f4"), np.arange(8)
    paths = [tmp_path / f"{name}.npy" for name in ("rounded", "plain", "joined")]
    write_shard(paths[0], [vectors.__getitem__], rows, feature.byte_step())
    write_shard(paths[1], [plain.__getitem__, (3 * plain).__getitem__], rows)
    write_joined_shard(paths[2], paths[:2], [[1, 1], [2, 0.5]])
    assert paths[0].stat().st_size + paths[2].stat().st_size < vectors.size + 600
    np.testing.assert_array_equal(Shards(paths[:1]).matrix(), vectors)
    np.testing.assert_array_equal(
        Shards(paths[2:]).matrix(1), np.hstack([2 * vectors, 1.5 * plain])
    )
