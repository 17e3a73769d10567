import numpy as np
import pytest

from hoglab.classifiers.acceptance import Sequential, Vote, survivors

LABELS = np.repeat([1, 0], [200, 20_000])
SPREADS = np.where(LABELS, 1, 3)[:, None] * np.arange(1, 11)
RESPONSES = np.random.default_rng(0).normal(size=SPREADS.shape) * SPREADS


@pytest.mark.parametrize(
    ("rule", "needed"), [(Sequential(), 10), (Vote(), 8), (Vote(quorum=0.7), 7)]
)
def test_a_sample_passes_when_enough_detectors_accept(rule, needed):
    predicted = rule.fit(RESPONSES, LABELS).predict(RESPONSES)
    np.testing.assert_array_equal(predicted, rule.accepts(RESPONSES).sum(axis=1) >= needed)
    assert predicted[:200].mean() == 0.95


def test_survivors_leave_at_their_first_rejection():
    accepted = np.array([[1, 1, 1], [1, 0, 1], [0, 1, 1], [1, 1, 0]], bool)
    assert survivors(accepted).tolist() == [1, 0.75, 0.5, 0.25]


def test_independent_detectors_are_shown_as_such():
    chart, sheet = Sequential().fit(RESPONSES, LABELS).figures(RESPONSES, LABELS)
    measured, expected = chart.series["negatives"][1], chart.series["negatives, if independent"][1]
    np.testing.assert_allclose(measured, expected, atol=0.01)
    np.testing.assert_allclose(sheet.tiles[0], np.eye(10), atol=0.03)
