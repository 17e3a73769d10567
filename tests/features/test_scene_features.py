import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage import data
from skimage.feature import fisher_vector as skimage_fisher_vector
from sklearn.mixture import GaussianMixture

from hoglab import model_file
from hoglab.component import build
from hoglab.data.images import to_grey, to_rgb
from hoglab.errors import InputError
from hoglab.features import gist
from hoglab.features.fisher import FisherVector, fisher_vector
from hoglab.features.gist import Gist
from hoglab.features.mixture import fit_mixture
from hoglab.features.patches import Patches, PatchFisherVector
from hoglab.features.sift import Sift
from hoglab.features.tiny import TinyImage
from hoglab.features.words import BagOfWords

ASTRONAUT = data.astronaut()
PHOTOS = [ASTRONAUT[top : top + 80, top : top + 96].copy() for top in range(0, 320, 40)]
MAKERS = {
    "tiny": TinyImage,
    "gist": Gist,
    "words": lambda: BagOfWords(words=12, levels=(0, 1)),
    "codebook": lambda: BagOfWords(words=12, sigma=0.2, sift=Sift(at="keypoints")),
    "fisher": lambda: FisherVector(gaussians=4, components=10, sift=Sift(mirror=True)),
    "patches": lambda: PatchFisherVector(gaussians=4),
}


@pytest.mark.parametrize("name", MAKERS)
def test_any_image_gives_a_finite_vector_that_survives_saving(name, tmp_path):
    feature = MAKERS[name]().fit(PHOTOS)
    odd = [np.zeros((1, 1), np.uint8), np.full((90, 90), 255, np.uint8), ASTRONAUT[:2], PHOTOS[0]]
    vectors = feature.transform(odd)
    assert np.isfinite(vectors).all() and vectors[-1].any()
    model_file.save(feature, tmp_path / "model.npz")
    np.testing.assert_array_equal(model_file.load(tmp_path / "model.npz").transform(odd), vectors)
    twin = build("features", feature.spec()).fit(PHOTOS)
    np.testing.assert_allclose(twin.transform(odd), vectors, atol=1e-6)
    grey = to_grey(PHOTOS[1])
    np.testing.assert_allclose(feature.describe(grey), feature.describe(to_rgb(grey)), atol=1e-6)


@pytest.mark.parametrize("name", ["words", "fisher", "patches"])
def test_blank_training_images_do_no_harm(name):
    feature = MAKERS[name]().fit([np.zeros((64, 64), np.uint8)] * 3, np.zeros(3, int))
    assert np.isfinite(feature.transform(PHOTOS[:1])).all()


def test_too_few_descriptors_name_the_setting():
    with pytest.raises(InputError, match="Lower words"):
        BagOfWords(words=5000).fit(PHOTOS)


def test_encodings_share_a_vocabulary_unless_it_would_differ():
    plain = BagOfWords().vocabulary().spec()
    assert BagOfWords(sigma=0.1, levels=(0, 1, 2)).vocabulary().spec() == plain
    assert BagOfWords(sift=Sift(step=4)).vocabulary().spec() != plain


def test_tiny_images_ignore_brightness_and_contrast():
    dim = to_grey(PHOTOS[2])[:16, :16] // 4
    vector = TinyImage().describe(dim)
    np.testing.assert_allclose(TinyImage().describe(3 * dim + 20), vector, atol=1e-9)
    assert (vector.sum(), vector @ vector) == pytest.approx((0, 1))


@pytest.mark.parametrize("sigma", [None, 0.15])
@pytest.mark.parametrize("pyramid", ["concatenated", "summed", "weighted"])
def test_pyramids_match_a_naive_count(sigma, pyramid, monkeypatch):
    monkeypatch.setattr("hoglab.features.words.BLOCK", 50)
    feature = BagOfWords(words=9, sigma=sigma, levels=(0, 1, 2), pyramid=pyramid)
    centres = feature.fit(PHOTOS).vocabulary_.centres_
    values, positions = feature.sift.extract(PHOTOS[3])
    squares = cdist(values, centres, "sqeuclidean")
    votes = np.exp(-squares / (2 * sigma**2)) if sigma else np.eye(9)[squares.argmin(axis=1)]
    votes /= votes.sum(axis=1, keepdims=True)
    cells = []
    for side, lazebnik in (1, 1 / 4), (2, 1 / 4), (4, 1 / 2):
        for row, column in np.ndindex(side, side):
            inside = votes[(np.floor(positions * side) == (column, row)).all(axis=1)]
            weight = {
                "concatenated": 1 / len(inside),
                "summed": 1 / len(inside) / side**2,
                "weighted": lazebnik / len(votes),
            }
            cells.append(weight[pyramid] * inside.sum(axis=0))
    expected = np.sum(cells, axis=0) if pyramid == "summed" else np.ravel(cells)
    np.testing.assert_allclose(feature.describe(PHOTOS[3]), expected, atol=1e-5)


@pytest.fixture(scope="module")
def cloud():
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(1500, 6)) + rng.integers(0, 2, (1500, 6)) * 3).astype(np.float32)
    mixture = GaussianMixture(8, covariance_type="diag", random_state=0).fit(points[:700])
    parameters = mixture.weights_, mixture.means_, mixture.covariances_
    return points[700:], mixture, [each.astype(np.float32) for each in parameters]


def test_each_regions_fisher_vector_agrees_with_scikit_image(cloud):
    points, mixture, parameters = cloud
    regions = np.arange(len(points)) % 2
    pools = np.vstack([np.ones(3), np.eye(3)])
    whole, first, second, empty = fisher_vector(points, regions, pools, *parameters).reshape(4, -1)
    for ours, some in (whole, points), (first, points[::2]), (second, points[1::2]):
        # It has gradients of the weights too, and the opposite sign for the variances.
        theirs = skimage_fisher_vector(some, mixture, improved=True)[8:] * np.repeat([1, -1], 48)
        np.testing.assert_allclose(2 * ours, theirs / np.linalg.norm(theirs), atol=3e-3)
    assert not empty.any()


def test_fisher_vectors_agree_with_vlfeat(cloud, vlfeat):
    points, _, parameters = cloud
    ours = fisher_vector(points, np.zeros(len(points), int), np.eye(1), *parameters)
    np.testing.assert_allclose(ours, vlfeat.fisher_vector(points, *parameters), atol=3e-3)


def test_em_finds_two_gaussians():
    rng = np.random.default_rng(1)
    points = np.vstack([rng.normal(-3, 1, (3000, 2)), rng.normal(2, 0.5, (1000, 2))])
    weights, means, variances = fit_mixture(points.astype(np.float32), 2)
    order = means[:, 0].argsort()
    np.testing.assert_allclose(weights[order], [0.75, 0.25], atol=0.01)
    np.testing.assert_allclose(means[order], [[-3, -3], [2, 2]], atol=0.06)
    np.testing.assert_allclose(variances[order], [[1, 1], [0.25, 0.25]], rtol=0.1)


@pytest.mark.parametrize("mirror", [False, True])
def test_patches_match_their_definition(mirror):
    grey = to_grey(PHOTOS[2])
    patches = np.lib.stride_tricks.sliding_window_view(grey, (5, 5))[::4, ::4].reshape(-1, 5, 5)
    values = Patches(step=4, mirror=mirror).extract(grey).values
    for patch, ours in zip(patches.astype(float), values, strict=False):
        patch = patch[:, ::-1] if mirror and patch[:, -1].sum() < patch[:, 0].sum() else patch
        centred = (patch - patch.mean()).ravel()
        shares = centred / (np.abs(centred).sum() + Patches.contrast_floor)
        np.testing.assert_allclose(ours[:25] * np.abs(ours[:25]), shares, atol=1e-5)
        assert ours[25] == pytest.approx(patch.mean() / 255, abs=1e-5)


def test_patches_see_colour_only_if_they_were_trained_on_it():
    grey = np.full((64, 64, 3), 128, np.uint8)
    tinted = np.full((64, 64, 3), (188, 98, 125), np.uint8)
    assert (to_grey(tinted) == 128).all()
    for photos, sees in (PHOTOS, True), ([to_grey(photo) for photo in PHOTOS], False):
        feature = PatchFisherVector(gaussians=4).fit(photos)
        assert (feature.describe(grey) @ feature.describe(tinted) < 0.99) == sees


def test_gist_matches_full_size_filtering():
    spectrum = np.fft.fft2(Gist().prefilter(ASTRONAUT))
    across, down = np.meshgrid(*[np.fft.fftfreq(Gist().padded_side)] * 2)
    energies = []
    for scale, turn in np.ndindex(4, 8):
        frequency = Gist.finest_frequency / Gist.scale_ratio**scale
        gain = gist.gabor_gain(across, down, frequency, np.pi * turn / 8, 8)
        inside = slice(Gist.margin, -Gist.margin)
        energy = np.abs(np.fft.ifft2(spectrum * gain))[inside, inside]
        energies.append(energy.reshape(4, 48, 4, 48).mean(axis=(1, 3)))
    expected = np.sqrt(np.ravel(energies) / np.sum(energies))
    assert Gist().describe(ASTRONAUT) @ expected > 0.999


def test_gist_finds_a_gratings_scale_and_orientation():
    rows = np.arange(Gist.side)[:, None].repeat(Gist.side, axis=1)
    frequency = Gist.finest_frequency / Gist.scale_ratio**2
    stripes = (128 + 60 * np.sin(2 * np.pi * frequency * rows)).astype(np.uint8)
    assert Gist(cells=1).describe(stripes).argmax() == 2 * 8 + 4


def test_mirrored_gist_is_that_of_the_mirror_image():
    def likeness(feature):
        return feature.describe(ASTRONAUT) @ feature.describe(ASTRONAUT[:, ::-1].copy())

    assert likeness(Gist(mirror=True)) > 0.999 > 0.99 > likeness(Gist())
