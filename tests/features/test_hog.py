import numpy as np
import pytest

from hoglab.errors import InputError
from hoglab.features.hog import NOISE, Hog, glyphs, hog_planes


def naive_histograms(image, cell, corner, cells, bins):
    pad = 6 * cell + max(cells) * cell
    padded = np.pad(np.atleast_3d(image).astype(float), [(pad, pad), (pad, pad), (0, 0)], "edge")
    histograms = np.zeros((bins, cells[1], cells[0]))
    for y in range(-cell, (cells[1] + 1) * cell):
        for x in range(-cell, (cells[0] + 1) * cell):
            row, column = y + corner[1] + pad, x + corner[0] + pad
            dx = padded[row, column + 1] - padded[row, column - 1]
            dy = padded[row + 1, column] - padded[row - 1, column]
            channel = np.argmax(dx**2 + dy**2)
            angle = np.degrees(np.arctan2(dy[channel], dx[channel])) / 20 % bins
            distance = np.abs(angle - np.arange(bins))
            by_bin = (1 - np.minimum(distance, bins - distance)).clip(0)
            by_row = (1 - np.abs((y + 0.5) / cell - 0.5 - np.arange(cells[1]))).clip(0)
            by_column = (1 - np.abs((x + 0.5) / cell - 0.5 - np.arange(cells[0]))).clip(0)
            votes = np.einsum("b,r,c->brc", by_bin, by_row, by_column)
            histograms += np.hypot(dx[channel], dy[channel]) * votes
    return histograms


def naive_dalal_triggs(image, cell, corner, cells):
    histograms = naive_histograms(image, cell, corner, cells, 9)
    planes = np.zeros((36, cells[1] - 1, cells[0] - 1))
    for row, column in np.ndindex(planes.shape[1:]):
        block = histograms[:, row : row + 2, column : column + 2].transpose(1, 2, 0).ravel()
        block = np.minimum(block / np.sqrt(block @ block + (NOISE * cell**2) ** 2), 0.2)
        planes[:, row, column] = block / np.sqrt(block @ block + 0.01)
    return planes


def naive_felzenszwalb(image, cell, corner, cells):
    signed = naive_histograms(image, cell, np.subtract(corner, cell), np.add(cells, 2), 18)
    unsigned = signed[:9] + signed[9:]
    planes = np.zeros((31, cells[1], cells[0]))
    for row, column in np.ndindex(planes.shape[1:]):
        values = np.r_[signed[:, row + 1, column + 1], unsigned[:, row + 1, column + 1]]
        for number, (down, across) in enumerate(np.ndindex(2, 2)):
            block = unsigned[:, row + down : row + down + 2, column + across : column + across + 2]
            clipped = np.minimum(values / np.sqrt((block**2).sum() + (NOISE * cell**2) ** 2), 0.2)
            planes[:27, row, column] += clipped / 2
            planes[27 + number, row, column] = clipped[18:].sum() / np.sqrt(18)
    return planes


@pytest.mark.parametrize(
    ("variant", "naive"),
    [("dalal-triggs", naive_dalal_triggs), ("felzenszwalb", naive_felzenszwalb)],
)
@pytest.mark.parametrize(
    ("shape", "cell", "corner", "cells"),
    [
        ((32, 24), 8, (0, 0), (3, 4)),
        ((21, 33, 3), 5, (-7, 2), (8, 3)),
        ((40, 50), 2, (1, 1), (21, 17)),
        ((1, 1), 3, (0, 0), (2, 2)),
    ],
)
def test_kernel_agrees_with_the_definition(variant, naive, shape, cell, corner, cells):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    expected = naive(image, cell, corner, cells)
    assert hog_planes(image, cell, corner, cells, variant) == pytest.approx(expected, abs=2e-4)


def test_the_steepest_gradients_do_not_overflow():
    rows, columns = np.indices((64, 64))
    image = (255 * ((rows + columns) % 4 < 2)).astype(np.uint8)
    expected = naive_dalal_triggs(image, 16, (0, 0), (4, 4))
    assert hog_planes(image, 16, (0, 0), (4, 4), "dalal-triggs") == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("cell", [3, 4])
def test_a_mirrored_image_permutes_the_features(cell):
    image = np.random.default_rng(1).integers(0, 256, (24, 36), np.uint8)
    cells = 36 // cell, 24 // cell
    planes = hog_planes(image, cell, (0, 0), cells, "felzenszwalb")
    mirrored = hog_planes(image[:, ::-1], cell, (0, 0), cells, "felzenszwalb")
    order = np.r_[(9 - np.arange(18)) % 18, 18 + -np.arange(9) % 9, 28, 27, 30, 29]
    assert mirrored[order, :, ::-1] == pytest.approx(planes, abs=1e-4)


def test_a_crop_has_a_block_for_each_four_cells():
    crops = np.random.default_rng(2).integers(0, 256, (3, 50, 25), np.uint8)
    crops[0] = 7
    vectors = Hog(cell=5).fit(crops, np.array([0, 1, 1])).transform(crops)
    assert vectors.shape == (3, 4 * 9 * 36)
    assert not vectors[0].any()


def test_too_large_a_cell_names_the_setting():
    with pytest.raises(InputError, match="Set cell to 5 or less"):
        Hog(cell=8).fit(np.zeros((2, 10, 10), np.uint8), np.array([0, 1]))


def test_a_glyph_lies_along_the_edge():
    rows, columns = np.indices((24, 24))
    image = (255 * (rows > columns)).astype(np.uint8)
    picture = glyphs(hog_planes(image, 8, (8, 8), (1, 1), "felzenszwalb"))
    assert np.trace(picture) > 3 * np.trace(picture[::-1])
