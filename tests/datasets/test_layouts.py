"""Each tree is a list of files. A photo's one box is as wide as its name's number, plus 10."""

import json
from pathlib import Path

import pytest
from PIL import Image

from hoglab.data.annotations import read_labelled_photos
from hoglab.data.conventions import companion_files, split_role
from hoglab.datasets.layouts import expected_layout, find_layout
from hoglab.errors import InputError

NAMES = "names: [cat]\n"
TRAIN_AND_TEST = {"train": [1], "test": [2]}


def coco(*numbers):
    images = [{"id": n, "file_name": f"{n}.jpg"} for n in numbers]
    boxes = [{"image_id": n, "category_id": 1, "bbox": [0, 0, n + 10, 10]} for n in numbers]
    categories = [{"id": 1, "name": "cat"}]
    return json.dumps({"images": images, "annotations": boxes, "categories": categories})


def table(*numbers):
    rows = [f"{n}.jpg,100,100,cat,0,0,{n + 10},10" for n in numbers]
    return "\n".join(["filename,width,height,class,xmin,ymin,xmax,ymax", *rows])


def make(root, files, contents=None):
    for name in [*files.split(), *(contents or {})]:
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if name in (contents or {}):
            path.write_text(contents[name])
        elif path.suffix == ".jpg":
            Image.new("L", (100, 100)).save(path)
        else:
            width = int(path.stem) + 10
            corners = f"<xmin>1</xmin><ymin>1</ymin><xmax>{width}</xmax><ymax>10</ymax>"
            voc = f"<object><name>cat</name><bndbox>{corners}</bndbox></object>"
            yolo = f"0 0.5 0.5 {width / 100} 0.1"
            path.write_text(f"<annotation>{voc}</annotation>" if path.suffix == ".xml" else yolo)
    return root


def photos_by_split(layout):
    """The number of each photo, negative for a background. Nothing may be left out."""
    found = {}
    for source in layout.sources():
        labelled = read_labelled_photos(**source.settings())
        assert (labelled.classes, labelled.left_out) == (["cat"], [])
        for photo in labelled.photos:
            number = int(photo.path.stem)
            assert photo.boxes[:, 2].tolist() in ([], [number + 10])
            found.setdefault(source.name, []).append(number if len(photo.boxes) else -number)
    return found


SPLIT_FIRST = "train/images/1.jpg train/labels/1.txt train/images/2.jpg valid/images/1.jpg "
SPLIT_FIRST += "valid/images/2.jpg valid/labels/2.txt"
IMAGES_FIRST = "images/train/1.jpg labels/train/1.txt images/train/2.jpg images/valid/1.jpg "
IMAGES_FIRST += "images/valid/2.jpg labels/valid/2.txt"


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (SPLIT_FIRST, "train: ../train/images\nval: ../valid/images\ntest: ../test/images"),
        (SPLIT_FIRST, "train: /content/pets/train/images\nval: /content/pets/val/images"),
        (SPLIT_FIRST, "train: C:\\pets\\train\\images\nval: C:\\pets\\valid\\images\ntest:"),
        (SPLIT_FIRST, "train: train\nval: [./valid/]\ntest: valid"),
        (SPLIT_FIRST, ""),
        (IMAGES_FIRST, "path: ../datasets/pets\ntrain: images/train\nval: images/valid"),
        (IMAGES_FIRST, "train: train.txt\nval: /old/valid.txt"),
        (IMAGES_FIRST, ""),
    ],
)
@pytest.mark.parametrize("given", ["", "pets/my.yaml"])
def test_yolo(tmp_path, files, paths, given):
    lists = {
        "train.txt": "./images/train/1.jpg\n./images/train/2.jpg",
        "valid.txt": "/old/images/valid/1.jpg\r\n/old/images/valid/2.jpg",
    }
    make(tmp_path / "pets", files, {"my.yaml": NAMES + paths} | (lists if "txt" in paths else {}))
    layout = find_layout(tmp_path / given)
    assert photos_by_split(layout) == {"train": [1, -2], "valid": [-1, 2]}
    assert (layout.task, layout.validation.name, layout.tests) == ("detect", "valid", [])


VOC = " ".join(f"JPEGImages/{n}.jpg Annotations/{n}.xml" for n in (1, 2, 3))
POOL = "images/1.jpg images/2.jpg"


def image_sets(**lists):
    return {f"ImageSets/Main/{name}.txt": text for name, text in lists.items()}


@pytest.mark.parametrize(
    ("files", "contents", "right"),
    [
        (
            VOC,
            image_sets(train="1", val="2", trainval="1\n2", test="3", cat_train="2 1"),
            {"train": [1], "val": [2], "test": [3]},
        ),
        (VOC, image_sets(train="1", trainval="1\n2", test="3"), {"trainval": [1, 2], "test": [3]}),
        (
            VOC,
            image_sets(cat_train="1  1\n2 -1", dog_train="1 -1", cat_val="3  0", cat_test=""),
            {"train": [1, 2], "val": [3]},
        ),
        (VOC, image_sets(default="1\n2\n3"), {"train": [1, 2, 3]}),
        ("train/1.jpg train/1.xml test/2.jpg test/2.xml", {}, TRAIN_AND_TEST),
        ("train/1.jpg test/2.jpg annotations/1.xml annotations/2.xml", {}, TRAIN_AND_TEST),
        ("train/cat/1.jpg train/cat/1.xml test/cat/2.jpg test/cat/2.xml", {}, TRAIN_AND_TEST),
        (
            "train/1.jpg test/2.jpg",
            {"train/_annotations.coco.json": coco(1), "test/_annotations.coco.json": coco(2)},
            TRAIN_AND_TEST,
        ),
        (
            "train/1.jpg train/3.jpg test/2.jpg",
            {"train/_annotations.csv": table(1), "test/_annotations.csv": table(2)},
            {"train": [1, -3], "test": [2]},
        ),
        (
            "train2017/1.jpg val2017/2.jpg test2017/3.jpg",
            {
                "annotations/instances_train2017.json": coco(1),
                "annotations/instances_val2017.json": coco(2),
                "annotations/captions_val2017.json": coco(),
                "annotations/image_info_test2017.json": coco(),
            },
            {"train2017": [1], "val2017": [2]},
        ),
        (
            POOL,
            {"annotations/train.json": coco(1), "annotations/test.json": coco(2)},
            TRAIN_AND_TEST,
        ),
        (POOL, {"train_labels.csv": table(1), "test_labels.csv": table(2)}, TRAIN_AND_TEST),
        (POOL, {"annotations/instances_default.json": coco(1, 2)}, {"train": [1, 2]}),
        (POOL, {"result.json": coco(1, 2)}, {"train": [1, 2]}),
        (
            "train_images/1.jpg test_images/2.jpg",
            {"train.csv": table(1), "sample_submission.csv": table(2)},
            {"train_images": [1]},
        ),
        ("1.jpg 1.txt 2.jpg", {"classes.txt": "cat"}, {"train": [1, -2]}),
        (f"{POOL} labels/1.txt", {"classes.txt": "cat", "notes.json": "{}"}, {"train": [1, -2]}),
        (
            "obj_train_data/1.jpg obj_train_data/1.txt",
            {"obj.names": "cat", "train.txt": "data/obj_train_data/1.jpg"},
            {"obj_train_data": [1]},
        ),
        (
            f"{POOL} labels/1.txt labels/2.txt",
            {
                "data.yaml": f"{NAMES}train: a.txt\ntest: b.txt",
                "a.txt": "images/1.jpg",
                "b.txt": "images/2.jpg",
            },
            TRAIN_AND_TEST,
        ),
        (
            "a/images/1.jpg a/labels/1.txt b/images/2.jpg b/labels/2.txt c/images/3.jpg",
            {"data.yaml": f"{NAMES}train: [a/images, b/images]\nval: c/images"},
            {"train": [1, 2]},
        ),
    ],
)
@pytest.mark.parametrize("wrapper", ["", "VOCdevkit/VOC2007"])
def test_layouts_with_boxes(tmp_path, files, contents, right, wrapper):
    make(tmp_path / wrapper, files, contents | {"README.txt": "About the set."})
    assert photos_by_split(find_layout(tmp_path)) == right


def classes_in(*folders):
    return " ".join(f"{folder}/{name}/1.jpg" for folder in folders for name in ("cat", "dog"))


@pytest.mark.parametrize(
    ("files", "right"),
    [
        (classes_in("."), ["."]),
        (classes_in("unzipped") + " __MACOSX/unzipped/cat/1.jpg", ["unzipped"]),
        (classes_in("images") + " meta/1.txt", ["images"]),
        ("photos/1.jpg paintings/1.jpg", ["."]),
        (classes_in("train", "valid") + " test/cat/1.jpg", ["train", "valid", "test"]),
        (classes_in("training_set", "Test_Set"), ["training_set", "Test_Set"]),
        (classes_in("train") + " test/1.jpg", ["train"]),
        (classes_in("train") + " test/unknown/1.jpg", ["train"]),
        (classes_in("unzipped") + " preview.jpg docs/1.txt", ["unzipped"]),
        ("bus/1.jpg train/1.jpg truck/1.jpg", ["."]),
        (
            classes_in("seg_train/seg_train", "seg_test/seg_test") + " seg_pred/seg_pred/1.jpg",
            ["seg_train/seg_train", "seg_test/seg_test"],
        ),
    ],
)
def test_folders_of_classes(tmp_path, files, right):
    layout = find_layout(make(tmp_path, files))
    assert layout.task == "classify"
    assert [source.images for source in layout.sources()] == [tmp_path / name for name in right]


def test_notes_beside_folders_of_classes_do_no_harm(tmp_path):
    make(tmp_path, classes_in("."), {"about.json": '{"images": 2}'})
    assert find_layout(tmp_path).task == "classify"
    (tmp_path / "credits.csv").write_text("Zoë", encoding="latin-1")
    assert find_layout(tmp_path).task == "classify"


def test_a_table_of_classes(tmp_path):
    contents = {"train.csv": "file,label\n1.jpg,cat", "test.csv": "file\n2.jpg"}
    layout = find_layout(make(tmp_path, "train/1.jpg test/2.jpg", contents))
    assert layout.train.labels == tmp_path / "train.csv"
    assert layout.notes == [f"{tmp_path / 'test'} has no labels, so it is not used."]


def test_a_data_set_among_a_repository_s_other_folders(tmp_path):
    make(tmp_path, "data/1.jpg data/1.xml figures/2.jpg")
    assert photos_by_split(find_layout(tmp_path)) == {"train": [1]}


@pytest.mark.parametrize(
    ("files", "contents", "message"),
    [
        ("1.jpg 2.jpg", {}, "no photos with labels"),
        ("images/1.jpg masks/1.jpg", {}, "no photos with labels"),
        ("train/1.jpg test/2.jpg", {}, "named like a split"),
        ("a/1.jpg a/labels/1.xml b/2.jpg b/labels/2.xml", {}, "several data sets: a, b"),
        (classes_in("train1", "train2"), {}, "several training sets: train1, train2"),
        (POOL, {"a.json": coco(1), "b.json": coco(2)}, "several files of labels: a.json, b.json"),
        (POOL, {"data.yaml": f"{NAMES}train: /x/train/images"}, "/x/train/images, which is not"),
        ("train/1.jpg", {"train/_classes.csv": "filename,cat"}, "Folder Structure"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, files, contents, message):
    with pytest.raises(InputError, match=message):
        find_layout(make(tmp_path, files, contents))


def test_split_names():
    assert [split_role(name) for name in ("Training Set", "val_2014", "test-dev2017")] == [
        *("train", "validation", "test")
    ]
    assert not any(map(split_role, ["test tube", "valve", "contest", "trains", "data"]))


def test_the_labels_that_a_data_yaml_implies_are_watched(tmp_path):
    train = find_layout(make(tmp_path, SPLIT_FIRST, {"data.yaml": f"{NAMES}train: train/images"}))
    assert companion_files([train.train.images, train.train.boxes]) == [tmp_path / "train/labels"]


def test_the_saved_case():
    (source,) = find_layout(Path(__file__).parents[1] / "data/cases/dataset-root").sources()
    assert read_labelled_photos(**source.settings()).photos[0].boxes.tolist() == [[20, 30, 40, 50]]


@pytest.mark.parametrize("name", ["bccd", "aquarium", "inria", "cbcl", "scenes15", "tud-campus"])
def test_public_sets_have_their_expected_layouts(shared_data, name):
    assert find_layout(shared_data / name) == expected_layout(shared_data / name)


@pytest.mark.parametrize(
    ("name", "photos"),
    [("bccd", [205, 87, 72]), ("aquarium", [448, 127, 63]), ("fruit", [240, 60])],
)
def test_real_sets_have_their_published_splits(shared_data, name, photos):
    sources = find_layout(shared_data / name).sources()
    assert [len(read_labelled_photos(**one.settings()).photos) for one in sources] == photos


def test_a_coco_split_without_annotations_is_passed_over_with_a_note(tmp_path):
    hidden = json.loads(coco(*range(3, 3000))) | {"annotations": []}
    files = {"train": coco(1), "valid": coco(2), "test": json.dumps(hidden)}
    contents = {f"{split}/_annotations.coco.json": text for split, text in files.items()}
    layout = find_layout(make(tmp_path, "train/1.jpg valid/2.jpg test/3.jpg", contents))
    assert photos_by_split(layout) == {"train": [1], "valid": [2]}
    assert str(tmp_path / "test") in layout.notes[0]
