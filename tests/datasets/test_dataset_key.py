"""`dataset:` in a config, and which files make training run again."""

import shutil
from pathlib import Path

import pytest

from detection.toy_photos import write_photos
from hoglab.data.fingerprints import Snapshot
from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config
from hoglab.workflow.shared_folders import stems_only_tested, training_excerpts
from small_studies import load_photos, load_samples, study_of, write_stripes


def write_yolo(folder, *splits):
    for seed, split in enumerate(splits):
        (folder / split / "labels").mkdir(parents=True)
        for photo in write_photos(folder / split / "images", 12, seed):
            x, y, width, height = photo.boxes[0] / (photo.size * 2)
            row = f"0 {x + width / 2} {y + height / 2} {width} {height}"
            (folder / split / f"labels/{photo.path.stem}.txt").write_text(row)
        (folder / split / "images.csv").unlink()
    lines = [f"{split.removesuffix('id')}: /home/maker/set/{split}/images" for split in splits]
    (folder / "data.yaml").write_text("\n".join([*lines, "names: [ring]"]))


def sizes(sets):
    return {name: len(one.photos) for name, one in sets.items()}


def test_a_data_sets_own_splits_are_used_under_their_names(tmp_path, monkeypatch):
    write_yolo(tmp_path / "data/rings", "train", "valid", "test")
    monkeypatch.chdir(tmp_path)
    data = load_photos(Path("data"), dataset="rings/data.yaml")
    assert (len(data.training.photos), data.training.classes) == (12, ["ring"])
    assert (sizes(data.validation), sizes(data.tests)) == ({"valid": 12}, {"test": 12})


@pytest.mark.parametrize("other", ["valid", "test"])
def test_the_second_of_two_splits_is_the_test_set(tmp_path, other):
    write_yolo(tmp_path / "rings", "train", other)
    data = load_photos(tmp_path, dataset="rings")
    assert sizes(data.tests) == {other: 12}
    assert len(data.training.photos) + sizes(data.validation)["validation"] == 12


def test_a_test_set_called_validation_keeps_its_name(tmp_path):
    for seed, split in enumerate(["training_set", "validation"]):
        write_stripes(tmp_path / "stripes" / split, count=6, seed=seed)
    names = load_samples(tmp_path, dataset="stripes")[1].folds.names
    assert names == {"train": "training_set", "validation": "held-out", "test": "validation"}


def test_a_finished_model_is_tested_on_the_held_out_splits(tmp_path):
    write_yolo(tmp_path / "rings", "train", "valid", "test")
    study = study_of(tmp_path, {"name": "s", "task": "detect", "model": "face", "dataset": "rings"})
    assert (study.train, list(study.test)) == (None, ["test", "valid"])


def test_a_public_set_need_not_be_there_yet(tmp_path):
    study = {"name": "s", "task": "detect", "dataset": "bccd"}
    config, places = load_config({"data_dir": str(tmp_path), "download": True, "studies": [study]})
    assert set(config.studies[0].paths()) == set(places.made_by_rules)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dataset": "ring"}, "Did you mean 'rings'"),
        ({"dataset": ["rings"]}, "the path of one folder"),
        ({"dataset": "rings", "task": "classify"}, "has boxes. Set `task: detect`"),
        ({"dataset": "rings", "train": "rings"}, "Remove one of the two"),
    ],
)
def test_a_wrong_dataset_names_its_remedy(tmp_path, keys, message):
    write_yolo(tmp_path / "rings", "train")
    with pytest.raises(InputError, match=message):
        study_of(tmp_path, {"name": "s", "task": "detect"} | keys)


def test_in_a_shared_folder_training_watches_only_its_own_photos(tmp_path):
    write_photos(tmp_path / "photos", 3)
    source = {"images": "photos", "boxes": "photos.csv"}
    sets = {split: source | {"only": f"{split}.txt"} for split in ("train", "test")}
    (tmp_path / "train.txt").write_text("0\n1\n")

    def watched(*tested):
        (tmp_path / "test.txt").write_text("\n".join(tested))
        study = study_of(tmp_path, {"name": "s", "task": "detect"} | sets)
        return Snapshot.take(study.train.images).without(stems_only_tested(study)).fingerprint

    before = watched("2")
    shutil.copy(tmp_path / "photos/0.png", tmp_path / "photos/new one.png")
    (tmp_path / "photos/2.png").write_bytes(b"edited")
    assert watched("2", "new one", "1") == before
    (tmp_path / "photos/1.png").write_bytes(b"edited")
    assert watched("2", "new one", "1") != before


@pytest.mark.parametrize("watched", ["photos", "photos/labels.csv"])
def test_in_a_shared_table_training_watches_only_its_own_labels(tmp_path, watched):
    write_photos(tmp_path / "photos", 3)
    source = {"images": "photos", "labels": "photos/labels.csv"}

    def fingerprint(rows, split="train"):
        (tmp_path / "photos/labels.csv").write_text("file,label,split\n" + rows.replace(" ", "\n"))
        sets = {"train": source | {"split": split}, "test": source | {"split": "test"}}
        study = study_of(tmp_path, {"name": "s", "task": "classify"} | sets)
        snapshot = Snapshot.take(str(tmp_path / watched))
        return snapshot.with_excerpts(training_excerpts(study)).fingerprint

    rows = "0.png,cat,train 1.png,dog,train 2.png,cat,test"
    corrected = rows.replace("cat,test", "dog,test")
    assert fingerprint(corrected) == fingerprint(rows)
    assert fingerprint(corrected, split="all") != fingerprint(rows, split="all")
    for old, new in (("0.png,cat", "0.png,dog"), ("dog,train", "dog,test"), ("2.png", "0.png")):
        assert fingerprint(rows.replace(old, new)) != fingerprint(rows)


def test_a_background_is_watched_though_a_test_photo_has_its_name(tmp_path):
    write_photos(tmp_path / "photos", 4)
    (tmp_path / "backgrounds").mkdir()
    shutil.copy(tmp_path / "photos/0.png", tmp_path / "backgrounds/2.png")
    (tmp_path / "train.txt").write_text("0\n1\n")
    (tmp_path / "test.txt").write_text("2\n3\n")
    source = {"images": "photos", "boxes": "photos.csv"}
    train = source | {"only": "train.txt", "negatives": "backgrounds"}
    sets = {"train": train, "test": source | {"only": "test.txt"}}
    assert stems_only_tested(study_of(tmp_path, {"name": "s", "task": "detect"} | sets)) == {"3"}
