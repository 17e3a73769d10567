import os
import shutil
import sys

import cv2
import numpy as np
import pytest

from hoglab.data.boxes import overlaps
from hoglab.data.fingerprints import fingerprint
from hoglab.data.images import read_image, write_image
from hoglab.data.photos import Photo
from hoglab.data.samples import limit_size
from hoglab.datasets import sampling
from hoglab.datasets.box_crops import choose_crops
from hoglab.datasets.folds import TEST, Folds
from hoglab.datasets.shards import Shards, write_shard
from hoglab.datasets.shrunk_photos import remove_shrunk_photos
from hoglab.errors import InputError
from hoglab.parallel import shard_of
from hoglab.workflow.config.paths import Places
from hoglab.workflow.jobs import Sources
from small_studies import load_samples, write_stripes


def write_classes(folder, counts, seed=0):
    rng = np.random.default_rng(seed)
    for name, count in counts.items():
        (folder / name).mkdir(parents=True)
        for index in range(count):
            write_image(folder / name / f"{index}.png", rng.integers(0, 200, (16, 16), np.uint8))


def gather(folder, **keys):
    return load_samples(folder, **{"train": "train"} | keys)


def test_twins_mirrors_and_copies_share_a_fold(tmp_path):
    write_classes(tmp_path / "train", {"face": 20, "non-face": 20})
    for index in range(20):
        image = read_image(tmp_path / f"train/face/{index}.png")
        write_image(tmp_path / f"train/face/{index}-twin.png", cv2.flip(image, 1) + 9)
    samples, *_ = gather(tmp_path, augment=2, validate_on="distorted")
    folds = samples.folds
    origins = np.char.replace(samples.sources, "-twin", "")
    assert all(len(set(folds.fold[origins == origin])) == 1 for origin in origins)
    assert folds.classes == ["non-face", "face"]
    assert not (folds.fold[folds.is_copy] == TEST).any()
    assert not (folds.fits & folds.validates).any()
    assert folds.fits.sum() == 3 * len(folds.rows("train")) == 3 * folds.validates.sum()


def test_a_test_file_that_is_in_the_training_set_is_left_out(tmp_path):
    write_classes(tmp_path / "train", {"a": 6, "b": 6})
    write_classes(tmp_path / "test", {"A": 2, "b": 2}, seed=1)
    shutil.copy(tmp_path / "train/a/3.png", tmp_path / "test/b/copy.png")
    samples, tests, audit = gather(tmp_path, test={"images": "test"})
    assert [len(samples.sources), len(tests.sources)] == [12, 4]
    assert [file for file, _ in audit.left_out] == [str(tmp_path / "test/b/copy.png")]


def test_classes_can_be_chosen_capped_and_filtered(tmp_path):
    write_classes(tmp_path / "train", {"a": 12, "b": 12, "c": 12})
    source = {"images": "train", "classes": ["C", "a"], "per_class": 10, "exclude": ["0.PNG"]}
    samples, tests, _ = gather(tmp_path, train=source)
    expected = [str(tmp_path / f"train/{name}/{n}.png") for name in "ac" for n in range(1, 11)]
    assert sorted([*samples.sources, *tests.sources]) == sorted(expected)


def test_a_class_smaller_than_the_folds_still_validates(tmp_path):
    write_classes(tmp_path / "train", {"a": 20, "b": 3})
    folds = gather(tmp_path)[0].folds
    assert all(set(folds.labels[folds.fitting(fold)]) == {0, 1} for fold, _ in folds.held_out())


def test_a_class_of_one_is_named(tmp_path):
    write_classes(tmp_path / "train", {"a": 20, "rare": 1})
    with pytest.raises(InputError, match="too few distinct samples of rare"):
        gather(tmp_path)


def test_crops_frame_the_objects_and_backgrounds_avoid_them():
    boxes = np.array([[100.0, 50, 40, 100]])
    photo = Photo("a.png", (640, 480), boxes, np.empty((0, 4)))
    crops = choose_crops([photo] * 10, 0.5, 15, True, np.random.default_rng(0))
    objects, backgrounds = crops[:15], np.array([crop.window for crop in crops[15:]])
    assert objects[0].window.tolist() == [88, 36, 64, 128]
    assert sum(crop.mirrored for crop in objects) == 5
    assert len(backgrounds) == 15
    assert overlaps(backgrounds, boxes).max() < 0.05
    assert backgrounds[:, 3].min() >= 100


def test_class_names_match_across_letter_case_and_unicode_forms(tmp_path):
    write_classes(tmp_path / "train", {"caf\u00e9": 6, "b": 6, "c": 6})
    write_classes(tmp_path / "test", {"Cafe\u0301": 2}, seed=1)
    train = {"images": "train", "classes": ["b", "B", "CAF\u00c9"]}
    folds = gather(tmp_path, train=train, test="test")[1].folds
    assert folds.classes == ["b", "caf\u00e9"]
    assert folds.labels.tolist() == [1, 1]


def test_folders_of_splits_are_not_taken_for_classes(tmp_path):
    for seed, split in enumerate(("Train", "val")):
        write_classes(tmp_path / "all" / split, {"a": 4, "b": 4}, seed)
    with pytest.raises(InputError, match="Train, val, which are splits"):
        gather(tmp_path, train="all")


def test_a_class_folder_without_images_is_listed(tmp_path):
    write_classes(tmp_path / "train", {"a": 6, "b": 6, "raw": 0})
    assert [file for file, _ in gather(tmp_path)[2].left_out] == [str(tmp_path / "train/raw")]


def test_unreadable_files_of_both_splits_are_named_at_once(tmp_path):
    for split in ("train", "val"):
        write_classes(tmp_path / split, {"a": 3, "b": 3})
        (tmp_path / split / "a/1.png").write_bytes(b"")
    with pytest.raises(InputError, match=r"(?s)train/a/1.png.*val/a/1.png"):
        gather(tmp_path, validation="val")


def test_the_objects_of_unnamed_yolo_labels_are_the_positive_class(tmp_path):
    write_classes(tmp_path, {"photos": 8, "labels": 0})
    for index in range(8):
        (tmp_path / f"labels/{index}.txt").write_text("0 0.1 0.1 0.2 0.2")
    train = {"images": "photos", "boxes": "labels", "crop": [4, 4]}
    assert gather(tmp_path, train=train)[0].folds.classes == ["background", "0"]


def test_yolo_class_names_above_the_labels_are_watched(tmp_path):
    write_classes(tmp_path, {"labels": 0})
    (tmp_path / "labels/0.txt").touch()
    (tmp_path / "classes.txt").write_text("cat")
    sources = Sources(Places(tmp_path, tmp_path / "results"), [str(tmp_path / "labels")])
    assert fingerprint(str(tmp_path / "classes.txt")) in sources.fingerprints()


def test_more_shards_than_samples_lose_no_row(tmp_path):
    vectors = np.arange(6, dtype=np.float32).reshape(3, 2)
    paths = [str(tmp_path / f"{shard}.npy") for shard in range(5)]
    for shard, path in enumerate(paths):
        write_shard(path, [vectors.__getitem__], shard_of(np.arange(3), shard, 5))
    assert Shards(paths).matrix().tolist() == vectors.tolist()


def test_a_class_of_two_trains_on_one_and_validates_on_the_other(tmp_path):
    write_classes(tmp_path / "train", {"a": 20, "rare": 2})
    folds = gather(tmp_path)[0].folds
    assert len(set(folds.fold[folds.labels == folds.classes.index("rare")])) == 2


def test_with_a_validation_set_all_of_train_trains(tmp_path):
    write_classes(tmp_path / "train", {"a": 6, "b": 6})
    write_classes(tmp_path / "val", {"a": 2, "b": 3}, seed=1)
    samples, tests, _ = gather(tmp_path, validation={"images": "val", "name": "val"})
    ((fold, rows),) = samples.folds.held_out()
    assert samples.folds.fitting(fold).tolist() == samples.folds.fitting().tolist() == [*range(12)]
    assert samples.sources[rows].tolist() == tests.sources.tolist()
    both = Folds.load(tmp_path / "work/train", tmp_path / "work/test")
    assert both.splits() == {"train": "train", "val": "validation"}


def test_one_fold_validates_a_large_set_unless_folds_are_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "ENOUGH_FOR_ONE_FOLD", 50)
    write_classes(tmp_path / "train", {"a": 40, "b": 40})
    by_default, asked = gather(tmp_path)[0].folds, gather(tmp_path, folds=5)[0].folds
    assert [len(list(folds.held_out())) for folds in (by_default, asked)] == [1, 5]
    assert by_default.fits.all()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_class_folder_whose_name_is_not_utf8_is_refused(tmp_path):
    write_classes(tmp_path / "train", {"a": 6, "b": 6})
    (tmp_path / "train/b").rename(tmp_path / "train" / os.fsdecode(b"caf\xe9"))
    with pytest.raises(InputError, match="caf\ufffd: the name of this class's folder is not UTF-8"):
        gather(tmp_path)


def test_large_photos_are_decoded_once_a_run_and_leave_no_pixels_behind(tmp_path):
    write_stripes(tmp_path / "train", count=8, side=96)
    sets = gather(tmp_path, max_side=32, near_duplicates=None)[:2]

    def images():
        return [one.image(row) for one in sets for row in range(len(one.sources))]

    def images_without_their_files():
        (tmp_path / "train").rename(tmp_path / "away")
        kept = images()
        (tmp_path / "away").rename(tmp_path / "train")
        return kept

    def as_classify_reads_them():
        return [limit_size(read_image(file), 32) for one in sets for file in one.sources]

    assert np.array_equal(images_without_their_files(), as_classify_reads_them())
    remove_shrunk_photos(tmp_path / "work/train")
    assert not [*tmp_path.glob("work/**/*.npy")] and not sets[0].pixel_file.stat().st_size
    assert np.array_equal(images(), as_classify_reads_them())
    assert np.array_equal(images_without_their_files(), as_classify_reads_them())

    write_image(sets[0].sources[0], 255 - read_image(sets[0].sources[0]))
    sets = gather(tmp_path, max_side=32, near_duplicates=None)[:2]
    assert np.array_equal(images(), as_classify_reads_them())
