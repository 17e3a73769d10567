import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from hoglab.detection.channels.network import Network
from hoglab.detection.channels.refiner import Refiner
from hoglab.detection.window import Window
from hoglab.neural.convnet import Layer
from hoglab.neural.optimisers import Adam, Muon, orthogonalised

WINDOWS = np.random.default_rng(0).integers(0, 256, (35, 3, 16, 14), np.uint8)


@pytest.fixture
def network():
    network = Network().initialise(WINDOWS, [Layer(4, 2, 5, 1), Layer(2, 1, 6, 2)], outputs=2)
    random = np.random.default_rng(1)
    for array in network.weights_:
        array += random.normal(0, 0.1, array.shape)
    return network


def naive_outputs(network, weights):
    values = (WINDOWS.transpose(0, 2, 3, 1) - network.mean_.astype(float)) * network.gain_
    for index, (side, stride, count, pool) in enumerate(network.layers_):
        patches = sliding_window_view(values, (side, side), axis=(1, 2))[:, ::stride, ::stride]
        filters = weights[2 * index].reshape(side, side, -1, count)
        values = (np.einsum("nyxcij,ijcf->nyxf", patches, filters) + weights[2 * index + 1]).clip(0)
        blocks = sliding_window_view(values, (pool, pool), axis=(1, 2))[:, ::pool, ::pool]
        values = blocks.max(axis=(4, 5))
    return values.reshape(len(values), -1) @ weights[-2] + weights[-1]


def test_outputs_match_a_naive_version(network):
    expected = naive_outputs(network, network.weights_)
    np.testing.assert_allclose(network.predict(WINDOWS), expected, atol=1e-4)
    assert network.predict(WINDOWS[:0]).shape == (0, 2)


def test_gradients_match_finite_differences(network):
    random = np.random.default_rng(2)
    for_outputs = random.standard_normal((len(WINDOWS), 2), np.float32)
    before = naive_outputs(network, network.weights_)
    for index, gradient in enumerate(network.backward(for_outputs, network.forward(WINDOWS)[1])):
        nudge, weights = random.normal(0, 1e-8, gradient.shape), list(network.weights_)
        weights[index] = weights[index] + nudge
        change = (for_outputs * (naive_outputs(network, weights) - before)).sum()
        assert (gradient * nudge).sum() == pytest.approx(change, rel=1e-3)


def test_adam_finds_the_bottom_of_a_bowl():
    weights, bottom = np.zeros(3, np.float32), np.array([1, -2, 0.5], np.float32)
    optimiser = Adam([weights], [1], beta2=0.99)
    for rate in np.linspace(0.1, 0, 300):
        optimiser.step([weights - bottom], rate)
    np.testing.assert_allclose(weights, bottom, atol=0.01)


def test_the_wanted_offsets_lead_to_the_true_box():
    anchors, boxes = np.array([[10.0, 20, 40, 100]]), np.array([[14.0, 11, 50, 90]])
    refiner = Refiner(window=Window(size=(64, 64), object_size=(36, 36)), networks=[])
    np.testing.assert_allclose(refiner.regressed(anchors, refiner.offsets(anchors, boxes)), boxes)


def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values():
    matrix = np.random.default_rng(3).normal(size=(40, 8)) * np.geomspace(1, 20, 8)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalised(matrix) @ right.T
    np.testing.assert_allclose(values, np.diag(values.diagonal()), atol=1e-6)
    assert values.diagonal() == pytest.approx(np.ones(8), abs=0.35)


def test_muon_finds_the_bottom_of_a_narrow_valley():
    weights, bottom = np.zeros((6, 3), np.float32), np.random.default_rng(4).normal(size=(6, 3))
    optimiser = Muon([weights], scale=1, decay=0)
    for rate in np.linspace(0.1, 0, 300):
        optimiser.step([(weights - bottom) * [1, 10, 100]], rate)
    np.testing.assert_allclose(weights, bottom, atol=0.02)
