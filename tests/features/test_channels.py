import numpy as np
import pytest
from scipy.ndimage import correlate, map_coordinates

from hoglab.features.channels import (
    BRIGHTNESS,
    CELL,
    FLOORS,
    HUES,
    NO_HUE,
    aggregate_channels,
    mirrored,
    orientation_votes,
    resample,
)


def picture(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    grey = random.integers(0, 256, (CELL * rows + 2, CELL * columns + 2), np.uint8)
    return grey, random.integers(0, 256, (rows, columns, 3), np.uint8)


def naive_votes(grey):
    """Each gradient as a sum of the two nearest of six unit vectors, found by its angle."""
    pixels = grey.astype(float)
    votes = np.zeros((6, len(grey) // CELL, grey.shape[1] // CELL))
    for y, x in np.ndindex(len(grey) - 2, grey.shape[1] - 2):
        across = pixels[y + 1, x + 2] - pixels[y + 1, x]
        down = pixels[y + 2, x + 1] - pixels[y, x + 1]
        sector, angle = divmod(np.arctan2(down, across), np.pi / 6)
        for k, opposite in ((sector, np.pi / 6 - angle), (sector + 1, angle)):
            share = np.sin(opposite) / np.sin(np.pi / 6)
            votes[int(k) % 6, y // CELL, x // CELL] += np.hypot(across, down) * share
    return np.concatenate([votes, votes.sum(axis=0, keepdims=True)])


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (4, 37)])
def test_gradient_channels_match_a_naive_version(size):
    grey, colour = picture(*size)
    votes = naive_votes(grey)
    np.testing.assert_allclose(orientation_votes(grey), votes, atol=0.02)
    energy = correlate(votes[-1], np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    expected = np.minimum(180 * np.sqrt(votes / (energy + FLOORS[0])), 255)
    np.testing.assert_allclose(
        aggregate_channels(grey, colour, FLOORS)[:7], expected - 0.5, atol=0.6
    )


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 9, 3), (9, 1, 3), (40, 70, 1), (40, 70, 3)])
@pytest.mark.parametrize("seed", range(4))
def test_resampling_matches_scipy_inside_and_past_the_edges(shape, seed):
    random = np.random.default_rng(seed)
    image = random.integers(0, 256, shape, np.uint8)
    place = tuple(random.uniform([-9, -9, 0.3, 0.3, -0.5], [80, 50, 2, 2, 0.5]))
    x, y, step_x, step_y, angle = place
    down, across = np.mgrid[:21, :38]
    points = (
        x + 1j * y + np.exp(1j * angle) * (step_x * (across - 18.5) + 1j * step_y * (down - 10))
    )
    where = [points.imag - 0.5, points.real - 0.5]
    planes = image.transpose(2, 0, 1).astype(float)
    expected = np.dstack([map_coordinates(p, where, order=1, mode="nearest") for p in planes])
    np.testing.assert_allclose(resample(image, np.array([place]), 38, 21)[0], expected, atol=0.51)


def test_colour_channels_match_their_formula():
    grey, colour = picture(6, 40)
    red, green, blue = colour.transpose(2, 0, 1).astype(float)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    hues = NO_HUE + 256 * np.array([red - green, (red + green) / 2 - blue]) / (luma + 48)
    planes = aggregate_channels(grey, colour, FLOORS)
    np.testing.assert_allclose(planes[BRIGHTNESS], luma, atol=0.51)
    np.testing.assert_allclose(planes[HUES], hues.clip(0, 255), atol=0.51)


def test_grey_equals_the_same_grey_in_three_channels():
    grey, colour = picture(5, 9)
    one = colour[:, :, :1].copy()
    assert (
        aggregate_channels(grey, one, FLOORS) == aggregate_channels(grey, one.repeat(3, 2), FLOORS)
    ).all()


def test_mirroring_the_channels_equals_mirroring_the_image():
    grey, colour = picture(5, 9)
    flipped = aggregate_channels(grey[:, ::-1].copy(), colour[:, ::-1].copy(), FLOORS)
    np.testing.assert_allclose(
        mirrored(aggregate_channels(grey, colour, FLOORS)[None])[0], flipped, atol=1
    )
