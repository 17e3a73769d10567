import numpy as np
import pytest

from hoglab.data.boxes import intersections, overlaps


@pytest.mark.parametrize("counts", [(60, 50), (0, 5), (5, 0), (1, 1)])
def test_intersections_are_those_of_comparing_all_pairs(counts):
    """On a coarse grid, so that boxes often touch, coincide or have no area."""
    random = np.random.default_rng(0)
    first, second = (random.integers((-9, -9, 0, 0), 9, (count, 4)) for count in counts)
    own, other, ious = intersections(first, second)
    expected, found = overlaps(first, second), np.zeros(counts)
    found[own, other] = ious
    assert np.array_equal(found, expected)
    assert len(ious) == np.count_nonzero(expected)
