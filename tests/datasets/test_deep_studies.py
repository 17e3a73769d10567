"""A study finds one range for its deep images, from its training data alone."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from edited_copies import generated_photo
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.component import build
from hoglab.data.images import read_image, to_grey
from hoglab.data.pixel_range import PixelRange
from hoglab.datasets.samples import image_settings
from hoglab.datasets.stored_photos import load_sets
from hoglab.model_file import load, save
from small_studies import load_photos, load_samples

THERMAL = Path(__file__).parents[1] / "data" / "cases" / "thermal-16bit" / "set"


def write_temperatures(folder, side, levels=(7000, 7300)):
    """The classes differ in nothing but their level, and each image has a hot pixel."""
    rng = np.random.default_rng(levels)
    for name, level in zip(("cold", "warm"), levels, strict=True):
        (folder / name).mkdir(parents=True)
        for index in range(10):
            pixels = rng.integers(level, level + 100, (side, side), np.uint16)
            pixels[3, index] = 65535
            cv2.imwrite(folder / name / f"{index}.png", pixels)


def test_the_thermal_case_keeps_its_contrast(tmp_path):
    samples, tests, _ = load_samples(tmp_path, train={"images": str(THERMAL)})
    assert samples.pixel_range == tests.pixel_range == (7330, 7449)
    assert np.ptp(samples.image(0)) > 250


@pytest.mark.parametrize("side", [24, 72], ids=["stored", "left in their files"])
def test_levels_mean_the_same_in_training_testing_and_use(tmp_path, side):
    write_temperatures(tmp_path / "train", side)
    write_temperatures(tmp_path / "test", side, (7100, 9000))
    samples, tests, _ = load_samples(tmp_path, train={"images": "train"}, test={"images": "test"})
    assert samples.pixel_range == (7000, 7399)
    for one, medians in (samples, [32, 223]), (tests, [96, 255]):
        found = [np.median(one.image(row)) for row in range(20)]
        assert np.allclose(found, np.repeat(medians, 10), atol=6)

    images = samples.images(np.arange(20))
    feature = build("features", {"kind": "intensity"}).fit(images)
    classifier = build("classifiers", {"kind": "knn"})
    classifier.fit(feature.transform(images), samples.folds.labels)
    settings = image_settings(tmp_path / "work/train")
    model = ImageClassifier(
        classes=["cold", "warm"], feature=feature, classifier=classifier, **settings
    )
    save(model, tmp_path / "model.npz")
    model, paths = load(tmp_path / "model.npz"), sorted(tmp_path.glob("test/*/0.png"))
    arrays = [cv2.imread(path, cv2.IMREAD_UNCHANGED).astype(float) for path in paths]
    assert model.predict(paths) == model.predict(arrays) == ["cold", "warm"]


def test_images_that_are_set_aside_have_no_say(tmp_path):
    write_temperatures(tmp_path / "all", 24)
    before, tests, _ = load_samples(tmp_path, train={"images": "all"})
    hotter = cv2.imread(tests.sources[-1], cv2.IMREAD_UNCHANGED) + 200
    cv2.imwrite(tests.sources[-1], hotter)
    assert load_samples(tmp_path, train={"images": "all"})[0].pixel_range == before.pixel_range


def test_every_photo_of_a_detect_study_is_read_alike_though_depths_are_mixed(tmp_path):
    (tmp_path / "photos").mkdir()
    for seed in range(20):
        grey = to_grey(generated_photo(seed))
        deep = grey.astype(np.uint16) + 7000 + 20 * seed
        cv2.imwrite(tmp_path / f"photos/{seed}.png", deep if seed % 5 else grey)
    rows = "".join(f"{seed}.png,50,40,40,60\n" for seed in range(20))
    (tmp_path / "boxes.csv").write_text("image,x,y,width,height\n" + rows)
    data = load_photos(tmp_path, train={"images": "photos", "boxes": "boxes.csv"})
    pixel_range = data.training.pixel_range
    assert 7000 < pixel_range.black < 7150 and 7500 < pixel_range.white < 7600
    held_out = [photo for one in (data.validation | data.tests).values() for photo in one.photos]
    for photo in data.training.photos + held_out:
        assert np.array_equal(photo.read(), read_image(photo.path, pixel_range))


def test_a_finished_detector_reads_and_draws_test_photos_in_its_own_range(tmp_path, run_workflow):
    detector = load("face")
    detector.pixel_range = PixelRange(7000, 7510)
    save(detector, tmp_path / "thermal.npz")
    (tmp_path / "photos").mkdir()
    grey = to_grey(generated_photo(0)) // 2
    cv2.imwrite(tmp_path / "photos/0.png", 2 * grey.astype(np.uint16) + 7000)
    (tmp_path / "boxes.csv").write_text("image,x,y,width,height\n0.png,50,40,40,60\n")
    test = {"images": str(tmp_path / "photos"), "boxes": "boxes.csv"}
    study = {"name": "s", "task": "detect", "model": "thermal.npz", "test": test}
    run_workflow(tmp_path, [study], "results/s/data/test.json")
    (photo,) = load_sets(tmp_path / "results/s/data/test.json")["test"].photos
    assert np.array_equal(photo.read(), grey)
