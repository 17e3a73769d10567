"""The search for copies, on generated photos."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.cluster.hierarchy import DisjointSet
from sklearn.datasets import load_digits

from edited_copies import EDITS, generated_photo, mixed, reencoded, turned, with_object
from hoglab.data.images import resize, to_grey
from hoglab.datasets.duplicates import (
    COPY_OVERLAP,
    Signature,
    are_copies,
    copies_between,
    copies_within,
    crop_sources,
    load_signatures,
    save_signatures,
)
from hoglab.datasets.duplicates.names import is_generic, original_name

PHOTOS = [generated_photo(seed) for seed in range(12)]
HASH = "0123456789abcdef" * 2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def signed(images):
    return [Signature.of(image) for image in images]


def groups_of(signatures):
    groups = DisjointSet(range(len(signatures)))
    for pair in copies_within(signatures).tolist():
        groups.merge(*pair)
    return sorted(map(sorted, groups.subsets()))


def noisy(image, rng, sigma=3):
    return (image + rng.normal(0, sigma, image.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("edit", EDITS)
def test_each_copy_is_paired_with_its_own_photo(edit, rng):
    copies = signed(edit(photo, rng) for photo in PHOTOS)
    pairs = copies_between(signed(PHOTOS), copies, COPY_OVERLAP)
    assert pairs.tolist() == [[index, index] for index in range(len(PHOTOS))]


def test_the_search_finds_what_comparing_all_pairs_finds(rng):
    signatures = signed(mixed(photo, rng) for _ in range(3) for photo in PHOTOS[:6])
    verdicts = np.array([[are_copies(a, b) for a in signatures] for b in signatures])
    assert np.array_equal(verdicts, verdicts.T)
    assert not any((first - second) % 6 for first, second in np.argwhere(verdicts))
    assert groups_of(signatures) == [[index, index + 6, index + 12] for index in range(6)]


def test_long_bursts_stay_whole_and_apart(rng):
    scenes = [generated_photo(seed, (220, 170)) for seed in range(3)]
    corners = rng.integers(0, 6, (20, 2))
    frames = [noisy(one[y : y + 150, x : x + 200], rng) for x, y in corners for one in scenes]
    assert groups_of(signed(frames)) == [list(range(burst, 60, 3)) for burst in range(3)]


def test_a_pan_is_one_group_in_any_order_though_its_ends_differ(rng):
    scene = generated_photo(0, (640, 150))
    frames = signed(scene[:, left : left + 200] for left in range(0, 440, 40))
    assert are_copies(frames[0], frames[2])
    assert not are_copies(frames[0], frames[2], COPY_OVERLAP)
    assert not are_copies(frames[0], frames[-1])
    assert len(groups_of([frames[index] for index in rng.permutation(len(frames))])) == 1


def test_a_fixed_camera_gives_different_photos_among_which_a_copy_is_found(rng):
    photos = [with_object(PHOTOS[0], other, rng) for other in PHOTOS * 2]
    assert copies_within(signed([reencoded(photos[9], rng), *photos])).tolist() == [[0, 10]]


def disc(rng):
    ground = np.full((96, 96), 255, np.uint8)
    return cv2.circle(ground, rng.integers(35, 60, 2), int(rng.integers(12, 35)), 40, cv2.FILLED)


def printed(rng):
    ground = np.full((128, 128), 220, np.uint8)
    corner = rng.integers([5, 70], [30, 100])
    return noisy(cv2.putText(ground, "R4", corner, 0, rng.uniform(1.8, 2.6), 30, 5), rng, 6)


def stripes(rng):
    return noisy(np.tile(128 + 70 * np.sin(np.arange(64) / 2 + rng.uniform(0, 6)), (64, 1)), rng)


def blank(rng):
    return np.full((64, 64), rng.choice([0, 128]), np.uint8)


def noise(rng):
    return noisy(np.full((32, 32), 128), rng)


@pytest.mark.parametrize("draw", [disc, printed, stripes, blank, noise])
def test_plain_images_of_one_kind_are_not_copies(draw, rng):
    assert not len(copies_within(signed(draw(rng) for _ in range(20))))


def test_small_patches_are_copies_only_with_the_same_pixels(rng):
    digits = [resize((15 * one).astype(np.uint8), (28, 28)) for one in load_digits().images[:300]]
    assert copies_within(signed([reencoded(digits[7][:, ::-1], rng), *digits])).tolist() == [[0, 8]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 4000), (4000, 2), (47, 49), (48, 900, 3)])
def test_any_size_has_a_signature(shape, rng):
    other = rng.integers(0, 256, shape, np.uint8)
    assert copies_within(signed([PHOTOS[0], other, PHOTOS[0]])).tolist() == [[0, 2]]
    assert not len(crop_sources([other], [PHOTOS[0]]))
    assert not len(crop_sources([PHOTOS[0]], [other]))


def test_empty_lists_have_no_pairs():
    one = signed(PHOTOS[:1])
    for pairs in [copies_within([]), copies_between([], one), crop_sources([], PHOTOS)]:
        assert pairs.shape == (0, 2)


@pytest.mark.parametrize(
    ("file", "name", "generic"),
    [
        (f"IMG_2274_jpeg_jpg.rf.{HASH}.jpg", "img_2274", False),
        (f"reef-7_png_jpg.rf.{HASH}_jpg.rf.{HASH[::-1]}.jpg", "reef-7", False),
        (f"image_jpg.rf.{HASH}.jpg", "image", True),
        (f"download-12-_JPG.rf.{HASH}.jpg", "download-12-", True),
        (f"00017_jpg.rf.{HASH}.jpg", "00017", True),
        ("reef-7.jpg", "", True),
    ],
)
def test_exported_names(file, name, generic):
    assert original_name(Path(file)) == name
    assert is_generic(name) == generic


def test_a_name_is_believed_unless_it_is_generic(rng):
    def pairs(name, *images):
        paths = [f"{name}_jpg.rf.{number}{HASH[1:]}.jpg" for number in range(len(images))]
        return copies_within(list(map(Signature.of, images, paths))).tolist()

    blotted = turned(PHOTOS[0], rng)
    blotted[50:90, 60:100] = 0
    assert pairs("reef-7", PHOTOS[0], PHOTOS[1]) == [[0, 1]]
    assert pairs("image", PHOTOS[0], PHOTOS[1], blotted) == [[0, 2]]


@pytest.mark.parametrize("count", [0, 3])
def test_signatures_are_saved_whole(count, tmp_path):
    images = [PHOTOS[0], PHOTOS[1][:20, :20], PHOTOS[2]][:count]
    saved = [Signature.of(image, f"réef-{len(image)}_jpg.rf.{HASH}.jpg") for image in images]
    save_signatures(saved, tmp_path / "signatures.npz")
    for before, after in zip(saved, load_signatures(tmp_path / "signatures.npz"), strict=True):
        assert (before.jpeg, before.side, before.name) == (after.jpeg, after.side, after.name)
        assert np.array_equal(before.layout, after.layout)
        for field in ("places", "descriptors", "mirrored"):
            assert np.array_equal(getattr(before.keypoints, field), getattr(after.keypoints, field))


def test_crops_are_traced_to_their_photos(rng):
    crops = [
        PHOTOS[2][30:94, 100:148],
        reencoded(resize(PHOTOS[0][20:120, 50:150], (50, 50)), rng),
        PHOTOS[9][30:94, 100:148],
        to_grey(PHOTOS[1][70:130, 10:90])[:, ::-1],
    ]
    assert crop_sources(iter(crops), iter(PHOTOS[:4])).tolist() == [[0, 2], [1, 0], [3, 1]]


def test_a_stretched_crop_is_traced_to_its_labelled_box():
    crops = [resize(photo[10:130, 40:70], (24, 24)) for photo in (PHOTOS[1], PHOTOS[5])]
    boxes = [np.array([[5.0, 5, 50, 50], [40, 10, 30, 120]])] * 2
    assert crop_sources(crops, PHOTOS[:2], boxes).tolist() == [[0, 1]]


@pytest.mark.parametrize(("side", "pairs"), [(16, []), (32, [[0, 0]])])
def test_a_match_of_a_few_pixels_is_taken_for_chance(side, pairs):
    crop, photo = resize(PHOTOS[1][20:120, 50:150], (32, 32)), PHOTOS[0].copy()
    photo[40 : 40 + side, 60 : 60 + side] = resize(crop, (side, side))
    assert crop_sources([crop], [photo]).tolist() == pairs
