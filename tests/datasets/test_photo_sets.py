import shutil

import numpy as np
import pytest

from detection.toy_photos import write_crops, write_photos
from hoglab.data.images import read_image, write_image
from hoglab.datasets.feedback import derived_name, source_tag
from hoglab.errors import InputError
from hoglab.workflow.config.loading import load_config
from hoglab.workflow.plan import plan_study
from small_studies import load_photos

PHOTOS = {"images": "photos", "boxes": "photos.csv"}


def plan(folder, **keys):
    study = {"name": "toy", "task": "detect", "scorers": ["hog"]} | keys
    config, places = load_config({"studies": [study], "data_dir": str(folder)}, folder / "results")
    return plan_study(config.studies[0], places)


def audit(folder, **keys):
    return load_photos(folder, **keys)


def names(photos):
    return {photo.path.name for photo in photos}


def test_a_seeded_split_uses_each_photo_once(tmp_path):
    photos = write_photos(tmp_path / "photos", 30)
    done = audit(tmp_path, train=PHOTOS)
    parts = done.training, done.validation["validation"], done.tests["test"]
    assert [len(part.photos) for part in parts] == pytest.approx([19, 5, 6], abs=1)
    assert set().union(*(names(part.photos) for part in parts)) == names(photos)
    assert names(audit(tmp_path, train=PHOTOS).tests["test"].photos) == names(parts[2].photos)
    assert names(audit(tmp_path, train=PHOTOS, seed=1).tests["test"].photos) != names(
        parts[2].photos
    )


def test_a_copy_of_a_training_photo_is_not_tested_on(tmp_path):
    write_photos(tmp_path / "photos", 12)
    write_photos(tmp_path / "test", 2, seed=1)
    shutil.copy(tmp_path / "photos/3.png", tmp_path / "test/0.png")
    done = audit(tmp_path, train=PHOTOS, test={"images": "test", "boxes": "test.csv"})
    assert names(done.tests["test"].photos) == {"1.png"}
    assert dict(done.left_out)[str(tmp_path / "test/0.png")].endswith("photos/3.png")


def test_odd_boxes_are_listed_and_training_goes_on(tmp_path):
    write_photos(tmp_path / "photos", 12)
    name = audit(tmp_path, train=PHOTOS).training.photos[0].path.name
    odd = [f"{name},0,0,3,3", f"{name},0,60,150,70", f"{name},150,0,190,40"]
    (tmp_path / "more.csv").write_text("\n".join(["filename,xmin,ymin,xmax,ymax", *odd]))
    done = audit(tmp_path, train=PHOTOS | {"boxes": ["photos.csv", "more.csv"]}, min_size=28)
    reasons = [reason.partition(" is ")[2].split()[1] for _, reason in done.left_out]
    assert reasons == ["small", "unlike", "outside"]
    assert (len(done.training.photos[0].boxes), len(done.training.photos[0].ignored)) == (1, 3)


def test_a_photo_whose_crop_is_fed_back_stops_validating(tmp_path):
    write_photos(tmp_path / "photos", 20)
    photo = audit(tmp_path, train=PHOTOS).validation["validation"].photos[0]
    (tmp_path / "sorted").mkdir()
    write_image(tmp_path / "sorted" / derived_name(0, photo.path), read_image(photo.path)[:30, :30])
    done = audit(tmp_path, train=PHOTOS | {"negatives": "sorted"})
    assert photo.path.name in names(done.training.photos)


def test_feedback_from_generated_scenes_only_trains_and_leaves_the_test_alone(tmp_path):
    write_crops(tmp_path, 40)  # Positives and negatives share their names.
    train = {"positives": "positives", "negatives": ["negatives", "sorted"]}
    (tmp_path / "sorted").mkdir()
    before = audit(tmp_path, train=train)
    scenes = before.validation["validation"].photos
    for number, scene in enumerate(scenes):
        crop = read_image(scene.path)[1:]
        write_image(tmp_path / "sorted" / derived_name(number, scene.path), crop)
    after = audit(tmp_path, train=train)
    assert names(after.tests["test"].photos) == names(before.tests["test"].photos)
    assert after.training.crops == before.training.crops
    assert sum(photo.path.parent.name == "sorted" for photo in after.training.photos) == len(scenes)
    tags = {source_tag(scene.path) for scene in after.validation["validation"].photos}
    assert tags.isdisjoint(source_tag(scene.path) for scene in scenes)


def test_feedback_may_be_empty_but_not_of_another_class(tmp_path):
    write_photos(tmp_path / "photos", 12)
    (tmp_path / "sorted").mkdir()
    (tmp_path / "more.csv").write_text("image,x,y,width,height,score,crop\n")
    train = PHOTOS | {"boxes": ["photos.csv", "more.csv"], "negatives": "sorted"}
    assert audit(tmp_path, train=train).left_out == [
        (str(tmp_path / "sorted"), "the folder holds no images")
    ]
    for file, label in ("photos.csv", "bird"), ("more.csv", "cat"):
        (tmp_path / file).write_text(f"image,class,x,y,width,height\n0.png,{label},1,1,30,30")
    with pytest.raises(InputError, match="has no class 'bird'"):
        audit(tmp_path, train=train)


def test_photos_too_few_to_split_train_beside_crops(tmp_path):
    write_crops(tmp_path, 40)
    photos = write_photos(tmp_path / "photos", 3)
    done = audit(tmp_path, train=PHOTOS | {"positives": "positives", "negatives": "negatives"})
    assert names(photo for photo in done.training.photos if len(photo.boxes)) == names(photos)


def test_every_held_out_crop_can_find_a_scene_among_few_backgrounds(tmp_path):
    write_crops(tmp_path, 300, (32, 32))
    done = audit(tmp_path, train={"positives": "positives", "negatives": "negatives"})
    assert sum(len(scene.boxes) for scene in done.tests["test"].photos) > 30


@pytest.mark.parametrize("negative_size", [(160, 120), (32, 32)], ids=["photos", "patches"])
def test_crops_alone_give_generated_scenes(tmp_path, negative_size):
    write_crops(tmp_path, 40, negative_size)
    done = audit(tmp_path, train={"positives": "positives", "negatives": "negatives"})
    assert not done.training.shapes[0].has_context and not done.training.shapes[0].colour
    assert len(done.training.crops) < 30
    scenes = done.validation["validation"]
    assert scenes.format == "generated"
    scene = next(photo for photo in scenes.photos if len(photo.boxes))
    x, y, width, height = scene.boxes[0].astype(int)
    pasted = read_image(scene.path)[y : y + height, x : x + width].astype(int)
    assert pasted[height // 2, width // 2] - np.median(pasted[height // 3, width // 3]) > 80


def test_too_few_photos_are_refused(tmp_path):
    write_photos(tmp_path / "photos", 3)
    with pytest.raises(InputError, match="Only 3 training images"):
        audit(tmp_path, train=PHOTOS)


def test_vary_names_a_model_for_each_combination(tmp_path):
    write_photos(tmp_path / "photos", 1)
    scorers = {"hog": {"vary": {"cell": [6, 3], "mirror": [False], "classifier.C": ["1e-2"]}}}
    entries = plan(tmp_path, train=PHOTOS, scorers=scorers).study.scorers
    assert list(entries) == ["hog-cell6-no_mirror-C0_01", "hog-cell3-no_mirror-C0_01"]
    assert [entry.component.cell for entry in entries.values()] == [6, 3]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"train": {"images": "photos"}}, "both `images` and `boxes`"),
        ({"train": {"positives": "photos"}}, "`positives` and `negatives`"),
        ({}, "either `train`"),
        ({"train": PHOTOS, "test": {"image": "photos"}}, "Did you mean 'images'"),
        ({"train": PHOTOS, "scorers": {"hog": {"vary": {"cel": [3]}}}}, "vary.*mean 'cell'"),
        ({"train": PHOTOS, "scorers": {"../x": {"kind": "hog"}}}, "becomes a file name"),
        ({"train": PHOTOS | {"negatives": "results/toy/crops"}}, "which a run replaces"),
        ({"model": "photos.csv"}, "not a hoglab model"),
    ],
)
def test_a_wrong_config_names_its_remedy(tmp_path, keys, message):
    write_photos(tmp_path / "photos", 1)
    (tmp_path / "results/toy/crops").mkdir(parents=True)
    with pytest.raises(InputError, match=message):
        plan(tmp_path, **keys)


def write_classes(folder, labels, seed=0):
    """Photos with one box each, of these classes. Gives their source."""
    photos = write_photos(folder, len(labels), seed)
    rows = [
        ",".join(map(str, [photo.path.name, label, *photo.boxes[0]]))
        for photo, label in zip(photos, labels, strict=True)
    ]
    folder.with_suffix(".csv").write_text("\n".join(["image,class,x,y,width,height", *rows]))
    return {"images": folder.name, "boxes": f"{folder.name}.csv"}


def class_names(labelled):
    return [labelled.classes[label] for photo in labelled.photos for label in photo.labels]


def test_classes_are_aligned_by_name_and_a_rare_one_is_named_and_left_out(tmp_path):
    train = write_classes(tmp_path / "train", ["cat", "dog"] * 12 + ["bat"] * 2)
    valid = write_classes(tmp_path / "valid", ["DOG", "ant", "Cat", "bat"], seed=1)
    test = write_classes(tmp_path / "test", ["dog"], seed=2)
    data = audit(tmp_path, train=train, validation=valid | {"name": "valid"}, test={"zoo": test})
    assert data.training.classes == ["cat", "dog"]
    assert len(data.training.photos) == 26
    assert {shape.label for shape in data.training.shapes} == {0, 1}
    assert class_names(data.validation["valid"]) == ["dog", "cat"]
    assert data.tests["zoo"].photos[0].labels.tolist() == [1]
    assert "The class bat is left out: it has 2 training boxes" in data.audit.notes[0]


@pytest.mark.parametrize(
    ("chosen", "classes"), [("DOG", ["dog"]), (["dog", "cat"], ["dog", "cat"])]
)
def test_class_chooses_one_or_several(tmp_path, chosen, classes):
    train = write_classes(tmp_path / "train", ["cat", "dog", "hen"] * 10)
    data = audit(tmp_path, train=train, **{"class": chosen})
    assert data.training.classes == classes
    assert set(class_names(data.tests["test"])) == set(classes)


def test_a_set_of_another_class_is_refused_unless_it_names_its_own(tmp_path):
    train = write_classes(tmp_path / "train", ["person"] * 10)
    test = write_classes(tmp_path / "test", ["walker"], seed=1)
    with pytest.raises(InputError, match=r"no box of person\. Its classes are walker"):
        audit(tmp_path, train=train, test=test)
    data = audit(tmp_path, train=train, test=test | {"class": "walker"})
    assert class_names(data.tests["test"]) == ["person"]


def test_sets_that_share_a_folder_leave_out_only_what_none_of_them_has(tmp_path):
    write_photos(tmp_path / "photos", 15)
    header, *rows = (tmp_path / "photos.csv").read_text().splitlines()
    for name, own in ("train", rows[:10]), ("test", rows[10:14]):
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *own]))
    data = audit(
        tmp_path, train=PHOTOS | {"boxes": "train.csv"}, test=PHOTOS | {"boxes": "test.csv"}
    )
    assert [file for file, _ in data.audit.unused()] == [str(tmp_path / "photos/14.png")]


@pytest.mark.parametrize(("min_size", "classes"), [(None, ["ring"]), (4, ["dust", "ring"])])
def test_a_class_of_specks_does_not_slow_every_scan_unasked(tmp_path, min_size, classes):
    photos = write_photos(tmp_path / "photos", 20)
    rows = ["image,x,y,width,height,class"]
    rows += [f"{one.path.name},{','.join(map(str, one.boxes[0]))},ring" for one in photos]
    rows += [f"{one.path.name},5,5,3,4,dust" for one in photos[:12]]
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    data = audit(tmp_path, train={"images": "photos", "boxes": "boxes.csv"}, min_size=min_size)
    assert sorted(data.training.classes) == classes
    if not min_size:
        assert min(shape.min_size for shape in data.training.shapes) > 20
        assert "Another 12 are under 6 px; set `min_size`" in data.audit.notes[0]


def test_a_test_set_without_boxes_is_sent_to_apply(tmp_path):
    write_photos(tmp_path / "photos", 12)
    write_photos(tmp_path / "new", 1, seed=1)
    (tmp_path / "new.json").write_text(
        '{"images": [{"id": 1, "file_name": "0.png"}], "annotations": [], "categories": []}'
    )
    with pytest.raises(InputError, match=r"new\.json has no boxes.*`apply`"):
        audit(tmp_path, train=PHOTOS, test={"images": "new", "boxes": "new.json"})
