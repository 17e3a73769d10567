import numpy as np
import pytest
from scipy.io import savemat
from skimage import data

from hoglab.data.images import write_image
from hoglab.data.samples import ImageFiles
from hoglab.errors import InputError
from hoglab.features.sift import Sift

PHOTO = np.ascontiguousarray(data.camera()[100:170, 200:281])


def naive_descriptor(grey, left, top, size, window):
    """One descriptor from its definition, pixel by pixel."""
    dy, dx = np.gradient(grey.astype(float))
    turns = np.arctan2(dy, dx) / (2 * np.pi) * 8
    distance = np.abs((turns[..., None] - np.arange(8) + 4) % 8 - 4)
    votes = np.hypot(dx, dy)[..., None] * np.maximum(1 - distance, 0)
    votes = np.pad(votes, [(size, size), (size, size), (0, 0)], mode="edge")

    def weights(extent, first, index):
        places = np.arange(-size, extent + size)
        triangle = np.maximum(1 - np.abs(places - first - index * size) / size, 0)
        gaussian = np.exp(-0.5 * ((places - first - 1.5 * size) / (2 * size)) ** 2)
        return triangle * (gaussian[triangle > 0].mean() if window == "flat" else gaussian)

    rows = [weights(grey.shape[0], top, index) for index in range(4)]
    columns = [weights(grey.shape[1], left, index) for index in range(4)]
    values = np.einsum("ay,bx,yxo->abo", rows, columns, votes, optimize=True).ravel()
    values = np.minimum(values / np.linalg.norm(values), 0.2)
    return values / np.linalg.norm(values)


@pytest.mark.parametrize("window", ["flat", "gaussian"])
@pytest.mark.parametrize(("step", "size"), [(12, 4), (11, 3), (10, 6)])
def test_dense_sift_matches_its_definition(window, step, size):
    values, positions = Sift(step=step, bins=(size,), window=window, root=False).extract(PHOTO)
    tops, lefts = (range(0, extent - 3 * size, step) for extent in PHOTO.shape)
    corners = [(left, top) for top in tops for left in lefts]
    expected = [naive_descriptor(PHOTO, *corner, size, window) for corner in corners]
    np.testing.assert_allclose(values, expected, atol=2e-3)
    np.testing.assert_allclose(positions * (81, 70), np.add(corners, 1.5 * size + 0.5), atol=1e-4)


@pytest.mark.parametrize("window", ["flat", "gaussian"])
def test_dense_sift_agrees_with_vlfeat(vlfeat, window):
    ours = Sift(step=3, bins=(5,), window=window, root=False).extract(PHOTO)
    values, centres = vlfeat.dense_sift(PHOTO, 3, 5, window == "flat")
    np.testing.assert_allclose(ours.values, values, atol=0.01)
    np.testing.assert_allclose(ours.positions * (81, 70) - 0.5, centres, atol=1e-4)


@pytest.mark.parametrize("at", ["grid", "keypoints"])
def test_root_sift_is_the_root_of_the_shares(at):
    plain = Sift(at=at, root=False).extract(PHOTO).values
    assert len(plain) > 10
    shares = plain / plain.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(Sift(at=at).extract(PHOTO).values ** 2, shares, atol=1e-6)


def test_mirror_gives_a_mirrored_image_the_same_descriptors():
    sift = Sift(step=4, bins=(4,), mirror=True)  # The grid fits 81 columns exactly.
    values, mirrored = (sift.extract(image).values for image in (PHOTO, PHOTO[:, ::-1].copy()))
    turned = mirrored.reshape(-1, 18, 128)[:, ::-1].reshape(-1, 128)
    np.testing.assert_allclose(values**2, turned**2, atol=1e-4)
    assert not np.allclose(values, Sift(step=4, bins=(4,)).extract(PHOTO).values, atol=0.05)


def test_a_blank_image_has_zero_descriptors_and_no_keypoints():
    blank = np.full((70, 70), 90, np.uint8)
    assert not Sift().extract(blank).values.any()
    assert Sift(at="keypoints").extract(blank).values.shape == (0, 128)


@pytest.fixture
def photo_file(tmp_path):
    write_image(tmp_path / "a.jpg", PHOTO)
    return tmp_path / "a.jpg"


def from_file(path, **settings):
    return Sift(at="files", **settings).extract_sample(ImageFiles([path], max_side=32), 0, PHOTO)


def test_files_are_one_based_and_in_the_original_size(photo_file):
    frames = np.array([[1.0, 81], [1, 70], [2, 2], [0, 0]])
    savemat(f"{photo_file}.mat", {"f": frames, "d": 200 * np.eye(128, 2, dtype=np.uint8)})
    values, positions = from_file(photo_file)
    np.testing.assert_allclose(values, np.eye(2, 128))
    np.testing.assert_allclose(positions * (81, 70), [[0.5, 0.5], [80.5, 69.5]], atol=1e-4)


def test_a_file_may_hold_no_keypoints(photo_file):
    savemat(f"{photo_file}.mat", {"f": np.empty((4, 0)), "d": np.empty((128, 0))})
    assert from_file(photo_file).values.shape == (0, 128)


@pytest.mark.parametrize(
    "variables",
    [
        None,
        {"f": np.ones((4, 3))},
        {"f": np.ones((4, 3)), "d": np.ones((128, 2))},
        {"f": np.ones((3, 4)), "d": np.ones((3, 128))},
        {"f": np.ones((4, 3)), "d": np.full((128, 3), np.nan)},
        {"f": "text", "d": np.ones((128, 1))},
    ],
)
def test_a_missing_or_wrong_file_is_named(photo_file, variables):
    if variables:
        savemat(f"{photo_file}.mat", variables)
    with pytest.raises(InputError, match=r"a\.jpg\.mat"):
        from_file(photo_file)


def test_files_cannot_describe_an_array():
    with pytest.raises(InputError, match="at: keypoints"):
        Sift(at="files").extract_sample([PHOTO], 0, PHOTO)


def test_real_sift_files_are_read(shared_data):
    values, positions = from_file(shared_data / "scenes8-sift" / "coast" / "image_0001.jpg")
    assert values.shape == (122, 128)
    assert positions.min() > 0 and 0.9 < positions.max() < 1
