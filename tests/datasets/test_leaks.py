"""Labels here are arbitrary, so only a leak can bring an error well under a half."""

import shutil

import cv2
import numpy as np
import pytest

from edited_copies import cropped, generated_photo, reencoded, turned, with_object
from hoglab.data.images import resize, to_grey, write_image
from hoglab.errors import InputError
from small_studies import load_photos, load_samples

PHOTOS = {"images": "photos", "boxes": "photos.csv"}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def write(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(path, image)


def shaken(photo, rng):
    x, y = rng.integers(0, 7, 2)
    frame = photo[y : y + 140, x : x + 190]
    return (frame + rng.normal(0, 4, frame.shape)).clip(0, 255).astype(np.uint8)


def pan(seed, frames, step=8):
    scene = generated_photo(seed, (160 + step * frames, 120))
    return [scene[:, step * at : step * at + 160] for at in range(frames)]


def error_of_nearest(known, known_rows, asked, asked_rows):
    """Of one nearest neighbour, which recalls any copy and can learn nothing else here."""

    def describe(samples, rows):
        tiny = np.array(
            [resize(to_grey(samples.image(row)), (8, 8)).ravel() for row in rows], float
        )
        tiny -= tiny.mean(axis=1, keepdims=True)
        return tiny / np.linalg.norm(tiny, axis=1, keepdims=True)

    nearest = (describe(asked, asked_rows) @ describe(known, known_rows).T).argmax(axis=1)
    return known.folds.labels[known_rows][nearest] != asked.folds.labels[asked_rows]


def held_out_error(samples, tests):
    folds = samples.folds
    wrong = [error_of_nearest(samples, folds.fitting(), tests, tests.folds.rows("test"))]
    wrong += [error_of_nearest(samples, folds.fitting(f), samples, r) for f, r in folds.held_out()]
    return np.concatenate(wrong).mean()


def turned_copies(seed, rng):
    copies = (cropped(turned(generated_photo(seed), rng), rng) for _ in range(3))
    return {f"{rng.integers(10**9)}.png": copy for copy in copies}


def roboflow_copies(seed, rng):
    """So blurred and noisy that only their names give them away."""
    blurred = cv2.GaussianBlur(generated_photo(seed), (0, 0), 8)
    copies = ((blurred + rng.normal(0, 40, blurred.shape)).clip(0, 255) for _ in range(3))
    return {f"reef{seed}_jpg.rf.{rng.bytes(16).hex()}.png": one.astype(np.uint8) for one in copies}


def burst(seed, rng, frames=3):
    photo = generated_photo(seed)
    return {f"{100 * seed + at}.png": shaken(photo, rng) for at in range(frames)}


def panning_clip(seed, rng):
    return {f"clip{seed}/{at}.png": frame for at, frame in enumerate(pan(seed, 4, step=4))}


@pytest.mark.parametrize("related", [turned_copies, roboflow_copies, burst, panning_clip])
def test_related_images_do_not_give_their_label_away(tmp_path, related, rng):
    for seed in range(40):
        for name, image in related(seed, rng).items():
            write(tmp_path / "train" / "ab"[seed % 2] / name, image)
    samples, tests, _ = load_samples(tmp_path, train="train")
    assert held_out_error(samples, tests) > 0.3
    careless = np.split(rng.permutation(len(samples.sources)), [20])
    assert error_of_nearest(samples, careless[1], samples, careless[0]).mean() < 0.3


def write_bursts(folder, count, rng):
    for seed in range(2 * count):
        for name, image in burst(seed, rng, frames=20).items():
            write(folder / "ab"[seed % 2] / name, image)


def test_three_long_bursts_of_a_class_stay_whole(tmp_path, rng):
    write_bursts(tmp_path / "train", 3, rng)
    samples, tests, _ = load_samples(tmp_path, train="train")
    places = {
        (int(source.rpartition("/")[2][:-4]) // 100, fold)
        for part in (samples, tests)
        for source, fold in zip(part.sources, part.folds.fold, strict=True)
    }
    assert len(places) == 6
    assert np.bincount(tests.folds.labels).tolist() == [20, 20]


def test_a_class_that_is_one_burst_is_refused_with_the_reason(tmp_path, rng):
    write_bursts(tmp_path / "train", 1, rng)
    with pytest.raises(InputError, match="20 are copies or frames of one clip"):
        load_samples(tmp_path, train="train")


def test_a_clip_in_a_subfolder_stays_whole_where_the_camera_jumps(tmp_path):
    for seed in range(8):
        for at, frame in enumerate(pan(seed, 6) + pan(seed + 50, 6)):
            write(tmp_path / "train" / "ab"[seed % 2] / f"clip{seed}/{at}.png", frame)
    assert len({item.group for item in load_samples(tmp_path, train="train")[2].items}) == 8


@pytest.mark.parametrize("key", ["validation", "test"])
def test_a_given_set_loses_its_copies_of_training_images(tmp_path, key, rng):
    for seed in range(30):
        label, photo = "ab"[seed % 2], generated_photo(seed)
        write(tmp_path / f"train/{label}/{seed}.png", photo)
        write(tmp_path / f"given/{label}/copy{seed}.png", reencoded(cropped(photo, rng), rng))
        write(tmp_path / f"given/{label}/new{seed}.png", generated_photo(100 + seed))
    samples, tests, audit = load_samples(tmp_path, train="train", **{key: "given"})
    assert len(samples.folds.fitting()) == len(tests.sources) == 30
    assert all("/copy" in file for file, _ in audit.left_out)
    assert error_of_nearest(samples, np.arange(30), tests, np.arange(30)).mean() > 0.3


def test_a_test_set_of_only_copies_is_refused(tmp_path, rng):
    for seed in range(8):
        label, photo = "ab"[seed % 2], generated_photo(seed)
        write(tmp_path / f"train/{label}/{seed}.png", photo)
        write(tmp_path / f"test/{label}/{seed}.jpg", reencoded(photo, rng))
    with pytest.raises(InputError, match=r"test: this set would measure nothing.*train/a/0.png"):
        load_samples(tmp_path, train="train", test="test")


def write_labelled(folder, images):
    for at, image in enumerate(images):
        write(folder / f"{at}.png", image)
    rows = [f"{at}.png,40,30,100,90" for at in range(len(images))]
    folder.with_suffix(".csv").write_text("\n".join(["filename,xmin,ymin,xmax,ymax", *rows]))


def numbers(photos):
    return sorted(int(photo.path.stem) for photo in photos if len(photo.boxes))


def test_one_long_pan_is_cut_so_that_no_box_is_on_both_sides(tmp_path):
    write_labelled(tmp_path / "photos", pan(0, 100, step=16))
    data = load_photos(tmp_path, train=PHOTOS)
    sets = data.training, data.validation["validation"], data.tests["test"]
    train, validation, test = (numbers(one.photos) for one in sets)
    frames_in_view = 160 / 16
    assert validation[0] - train[-1] >= frames_in_view <= test[0] - validation[-1]
    assert len(train) > 35 and len(test) == 20
    assert len(data.left_out) == 100 - len(train + validation + test)


def test_one_still_burst_with_boxes_is_refused_with_the_reason(tmp_path, rng):
    write_labelled(tmp_path / "photos", list(burst(0, rng, frames=20).values()))
    with pytest.raises(InputError, match="20 are copies or frames of one clip"):
        load_photos(tmp_path, train=PHOTOS)


def test_different_photos_from_a_fixed_camera_lose_nothing(tmp_path, rng):
    scene = generated_photo(0)
    write_labelled(
        tmp_path / "photos", [with_object(scene, generated_photo(n + 1), rng) for n in range(40)]
    )
    data = load_photos(tmp_path, train=PHOTOS)
    assert not data.left_out
    assert len({item.group for item in data.audit.items}) >= 36


def test_no_training_crop_comes_from_a_held_out_photo(tmp_path):
    photos = [generated_photo(seed) for seed in range(20)]
    write_labelled(tmp_path / "photos", photos)
    for at, photo in enumerate(photos):
        write(tmp_path / f"crops/{at}.png", resize(photo[30:90, 40:100], (48, 48)))
    data = load_photos(tmp_path, train=PHOTOS | {"positives": "crops"})
    assert sorted(int(crop.stem) for crop in data.training.crops) == numbers(data.training.photos)


def test_a_renamed_false_alarm_takes_its_photo_out_of_validation(tmp_path):
    write_labelled(tmp_path / "photos", [generated_photo(seed) for seed in range(20)])
    before = load_photos(tmp_path, train=PHOTOS)
    photo = before.validation["validation"].photos[0]
    write(tmp_path / "sorted/not-a-bird.png", photo.read()[60:130, 110:180])
    after = load_photos(tmp_path, train=PHOTOS | {"negatives": "sorted"})
    assert {photo.path.name, "not-a-bird.png"} <= {p.path.name for p in after.training.photos}
    assert numbers(after.tests["test"].photos) == numbers(before.tests["test"].photos)


def test_a_given_set_loses_the_photos_that_training_crops_came_from(tmp_path):
    write_labelled(tmp_path / "photos", [generated_photo(seed) for seed in range(8)])
    write_labelled(tmp_path / "test", [generated_photo(seed) for seed in range(10, 13)])
    write(tmp_path / "sorted/a.png", generated_photo(11)[60:130, 110:180])
    shutil.copy(tmp_path / "test/2.png", tmp_path / "sorted/whole.png")
    test = {"images": "test", "boxes": "test.csv"}
    data = load_photos(tmp_path, train=PHOTOS | {"negatives": "sorted"}, test=test)
    assert numbers(data.tests["test"].photos) == [0]
