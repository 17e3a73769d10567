import json
import unicodedata

import numpy as np
import pytest
from PIL import Image

from hoglab.data.annotations import read_labelled_photos
from hoglab.data.images import read_image, write_image
from hoglab.errors import InputError
from hoglab.inference.coco_and_mot import export_detections

WIDTH, HEIGHT = 200, 100
TRUTH = {"1": [[10, 20, 30, 40], [100, 0, 100, 50]], "2": [], "3": [[0, 5, 17, 95]]}
ROWS = [(f"{name}.JPG", *box) for name, boxes in TRUTH.items() for box in boxes]


@pytest.fixture
def images(tmp_path):
    folder = tmp_path / "photos d'été"
    folder.mkdir()
    for name in TRUTH:
        Image.new("L", (WIDTH, HEIGHT)).save(folder / f"{name}.JPG")
    (folder / "Thumbs.db").touch()
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def voc_text(boxes, size=(WIDTH, HEIGHT), label="bird", difficult=0):
    objects = "".join(
        f"<object><name>{label}</name><difficult>{difficult}</difficult><bndbox>"
        f"<xmin>{x + 1}</xmin><ymin>{y + 1:.1f}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
        "</bndbox></object>"
        for x, y, w, h in boxes
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation><filename>wrong.txt</filename>{sides}{objects}</annotation>"


def voc(folder):
    write(folder / "._1.xml", "\0junk")
    for name, boxes in TRUTH.items():
        write(folder / f"{name}.xml", voc_text(boxes))
    return folder


def coco_document():
    return {
        "images": [{"id": 70 + int(name), "file_name": f"C:\\x\\{name}.jpg"} for name in TRUTH],
        "categories": [{"id": 16, "name": "bird"}, {"id": 17, "name": "cat"}],
        "annotations": [
            {"id": index + 1, "image_id": 70 + int(name[0]), "category_id": 16, "bbox": box}
            for index, (name, *box) in enumerate(ROWS)
        ],
    }


def coco(folder):
    return write(folder / "boxes.json", json.dumps(coco_document()))


def yolo(folder):
    write(folder / "classes.txt", "cat\nbird\n")
    for name, boxes in TRUTH.items():
        shares = [
            np.divide([x + w / 2, y + h / 2, w, h], [WIDTH, HEIGHT] * 2) for x, y, w, h in boxes
        ]
        lines = ["1 {:.6f} {:.6f} {:.6f} {:.6f}\n".format(*row) for row in shares]
        write(folder / f"{name}.txt", "".join(lines))
    return folder


def mot(folder):
    lines = [f"{name[0]},1,{x + 1},{y + 1},{w},{h},1,-1,-1,-1\n" for name, x, y, w, h in ROWS]
    write(folder / "gt" / "gt.txt", "".join(lines))
    return folder


def pascal_text(folder):
    folder.mkdir()
    for name, boxes in TRUTH.items():
        lines = ["# PASCAL Annotation Version 1.00", 'Database : "Rhône-Alpes"']
        lines += [f"Image size (X x Y x C) : {WIDTH} x {HEIGHT} x 3"]
        lines += [
            f'Bounding box for object 1 "PASperson{pose}" (Xmin, Ymin) - (Xmax, Ymax) : '
            f"({x + 1}, {y + 1}) - ({x + w}, {y + h})"
            for (x, y, w, h), pose in zip(boxes, ["Walking", "Standing"], strict=False)
        ]
        (folder / f"{name}.txt").write_text("\n".join(lines), encoding="latin-1")
    return folder


def corner_csv(folder):
    lines = [f"{n},{WIDTH},{HEIGHT},bird,{x},{y},{x + w},{y + h}\n" for n, x, y, w, h in ROWS]
    header = "filename,width,height,class,xmin,ymin,xmax,ymax\n"
    return write(folder / "boxes.csv", header + "".join(lines) + "2.JPG\n")


def own_csv(folder):
    lines = [f"in/{name},0,{x},{y},{w},{h},0.5\n" for name, x, y, w, h in ROWS]
    header = "image,frame,x,y,width,height,score\n"
    return write(folder / "boxes.csv", header + "".join(lines) + "in/2.JPG,,,,,,\n")


def spreadsheet_csv(folder):
    lines = [f"{name}; {x},0;{y},00;{x + w};{y + h};\r\n;;;;;\r\n" for name, x, y, w, h in ROWS]
    header = "\ufeffBirds, spring;;;;;\r\n\r\nFile Name;XMin;YMIN;x_max;Y max;\r\n"
    return write(folder / "boxes.CSV", header + "".join(lines) + "2.jpg;;;;;\r\n")


def corner_list(folder):
    lines = [f"{name} {x + 1} {y + 1}\t{x + w} {y + h}\n" for name, x, y, w, h in ROWS]
    return write(folder / "boxes.txt", "".join(lines) + "2.JPG\n")


def boxes_of(labelled):
    return {photo.path.stem: photo.boxes.tolist() for photo in labelled.photos}


@pytest.mark.parametrize(
    "save", [voc, coco, yolo, mot, pascal_text, corner_csv, own_csv, spreadsheet_csv, corner_list]
)
def test_every_format_gives_the_same_boxes(images, tmp_path, save):
    labelled = read_labelled_photos(images, save(tmp_path / "labels"))
    assert boxes_of(labelled) == TRUTH
    assert labelled.left_out == []
    assert labelled.is_sequence == (save is mot)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("1.xml", voc_text([[10, 20, 30, 40]], difficult=1)),
        ("gt.txt", "1,1,11,21,30,40,0,7,1\n1,2,50,50,9,9,0,3,1"),
        ("a.csv", "image,x,y,w,h,ignore\n1.jpg,10,20,30,40,TRUE"),
        (
            "a.json",
            '{"images": [{"id": 1, "file_name": "1.jpg"}], "annotations": '
            '[{"image_id": 1, "bbox": [10, 20, 30, 40], "iscrowd": 1}]}',
        ),
    ],
)
def test_ignore_marks(images, tmp_path, name, text):
    (photo,) = read_labelled_photos(images, write(tmp_path / name, text)).photos
    assert (photo.boxes.shape, photo.ignored.tolist()) == ((0, 4), [[10, 20, 30, 40]])


def test_an_unlabelled_photo_is_background_only_on_request(images, tmp_path):
    boxes = write(tmp_path / "a.txt", "1.JPG 1 1 9 9\nelsewhere.jpg 1 1 9 9")
    labelled = read_labelled_photos(images, boxes)
    assert list(boxes_of(labelled)) == ["1"]
    assert [file[-5:] for file, _ in labelled.left_out] == ["2.JPG", "3.JPG", "e.jpg"]
    everything = read_labelled_photos(images, boxes, unlisted="empty")
    assert boxes_of(everything) == {"1": [[0, 0, 9, 9]], "2": [], "3": []}


def test_odd_boxes_are_listed_and_the_rest_kept(images, tmp_path):
    partly_outside, fractional = [-5, 90, 20, 20], [1.5, 2.5, 10.25, 10]
    odd = [[5, 5, 0, 9], [300, 0, 9, 9], fractional]
    write(tmp_path / "labels/1.xml", voc_text([partly_outside, fractional, *odd]))
    labelled = read_labelled_photos(images, tmp_path / "labels")
    assert boxes_of(labelled) == {"1": [partly_outside, fractional]}
    reasons = [reason.split(" is ")[-1] for _, reason in labelled.left_out[:3]]
    assert reasons == ["empty", "outside the photo", "repeated"]


def test_yolo_overshoot_outlines_and_names(images, tmp_path):
    write(tmp_path / "data.yaml", "names: {0: bird, 1: no}")
    write(tmp_path / "labels/1.txt", "0 0.5 0.5 1.002 1.002\n1 0.1 0.1 0.5 0.1 0.3 0.6")
    assert boxes_of(read_labelled_photos(images, tmp_path / "labels", "Bird")) == {
        "1": [[0, 0, WIDTH, HEIGHT]]
    }
    assert boxes_of(read_labelled_photos(images, tmp_path / "labels", "no")) == {
        "1": [[20, 10, 80, 50]]
    }


def test_one_class_several_or_all(images, tmp_path):
    boxes = write(tmp_path / "a.csv", "image,x,y,w,h,label\n1.jpg,1,1,9,9,cat\n2.jpg,1,1,9,9,dog")
    assert read_labelled_photos(images, boxes).classes == ["cat", "dog"]
    both = read_labelled_photos(images, boxes, ["DOG", "cat"])
    assert both.classes == ["dog", "cat"]
    assert [photo.labels.tolist() for photo in both.photos] == [[1], [0]]
    with pytest.raises(InputError, match="Did you mean 'dog'"):
        read_labelled_photos(images, boxes, "dogs")
    assert boxes_of(read_labelled_photos(images, boxes, "dog")) == {"1": [], "2": [[1, 1, 9, 9]]}


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("tool_turned_it", [True, False])
def test_boxes_land_on_their_objects_in_turned_photos(tmp_path, orientation, tool_turned_it):
    stored = np.zeros((HEIGHT, WIDTH), np.uint8)
    stored[20:60, 10:40] = 255
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(tmp_path / "a.png", exif=exif)
    rows, columns = np.nonzero(read_image(tmp_path / "a.png"))
    upright = [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
    text = voc_text([upright], (HEIGHT, WIDTH)) if tool_turned_it else voc_text([[10, 20, 30, 40]])
    labelled = read_labelled_photos(tmp_path, write(tmp_path / "a.xml", text))
    assert boxes_of(labelled) == {"a": [upright]}


def test_a_photo_resized_after_labelling_is_left_out(images, tmp_path):
    write(voc(tmp_path / "labels") / "3.xml", voc_text(TRUTH["3"], (400, 200)))
    labelled = read_labelled_photos(images, tmp_path / "labels")
    assert list(boxes_of(labelled)) == ["1", "2"]
    assert "labelled at 400x200, but is 200x100" in labelled.left_out[0][1]


def test_folders_tell_equal_names_apart(tmp_path):
    for name in ("val/a/é.png", "val/b/é.png", "val/c/é.png"):
        path = tmp_path / unicodedata.normalize("NFD", name)
        path.parent.mkdir(parents=True)
        Image.new("L", (20, 20)).save(path)
    rows = "train/a/é.png 1 1 2 2\nval/a/é.png 1 1 3 3\nval/b/é.png 1 1 4 4"
    photos = read_labelled_photos(tmp_path / "val", write(tmp_path / "a.txt", rows)).photos
    assert {photo.path.parent.name: photo.boxes[0, 2] for photo in photos} == {"a": 3, "b": 4}
    with pytest.raises(InputError, match="fits both"):
        read_labelled_photos(tmp_path / "val", write(tmp_path / "a.txt", "é.png 1 1 2 2"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l/1.xml", '<!DOCTYPE a [<!ENTITY b "bb">]><annotation>&b;</annotation>', "entities"),
        ("l/1.xml", "<annotation><object>", "not valid XML"),
        ("l/1.xml", "<annotations/>", "Export the labels as Pascal VOC"),
        ("l/1.txt", "0 50 50 20 20", "line 1: YOLO rows"),
        ("a.json", "[]", "not COCO JSON"),
        ("a.json", '{"images": [', "not valid JSON"),
        ("a.csv", "1.jpg,1,2,3,4", "no header"),
        ("a.csv", "image,x,y,w,h\n1.jpg,1,2,NaN,4", "line 2: expected a number, found 'NaN'"),
        ("a.csv", 'image,x,y,w,h\n1.jpg,"1,024",2,3,4', "'1,024' may be a fraction or thousands"),
        ("a.csv", "image,x,y,w,h\n1.jpg,0.1,0.2,0.3,0.4", "fractions"),
        ("a.txt", "other.jpg 1 2 3 4", "none of them is in"),
        ("gt.txt", "1;1;1.101;1;9,5;9", "'1.101' may be a fraction or thousands"),
        ("a.txt", "", "is empty"),
    ],
)
def test_faults_are_named(images, tmp_path, name, text, message):
    path = write(tmp_path / name, text)
    with pytest.raises(InputError, match=message) as raised:
        read_labelled_photos(images, path.parent if "/" in name else path)
    assert path.name in str(raised.value)


def test_exports_fit_their_annotations(images, tmp_path):
    from pycocotools.coco import COCO

    labelled = read_labelled_photos(images, coco(tmp_path))
    found = [np.column_stack([photo.boxes, np.ones(len(photo.boxes))]) for photo in labelled.photos]
    export_detections(tmp_path / "results", labelled, found)
    results = COCO(tmp_path / "boxes.json").loadRes(str(tmp_path / "results.coco.json")).anns
    for truth, result in zip(coco_document()["annotations"], results.values(), strict=True):
        assert truth.items() <= result.items()
    assert boxes_of(read_labelled_photos(images, tmp_path / "results.mot.txt")) == TRUTH


@pytest.mark.parametrize(
    ("photos", "boxes", "counts"),
    [
        ("inria/test/images", "inria/test/annotations", (288, 589)),
        ("tud-campus/img1", "tud-campus/gt/gt.txt", (71, 359)),
        ("faces/test", "faces/ground_truth_bboxes.txt", (130, 511)),
    ],
)
def test_public_sets_have_their_published_counts(shared_data, photos, boxes, counts):
    found = read_labelled_photos(shared_data / photos, shared_data / boxes, unlisted="empty").photos
    assert (len(found), sum(len(photo.boxes) for photo in found)) == counts


@pytest.mark.parametrize("first", [0, 1])
def test_a_missing_frame_shifts_no_boxes(tmp_path, first):
    (tmp_path / "frames").mkdir()
    for index in (0, 2):
        write_image(tmp_path / f"frames/frame_{index + first}.png", np.zeros((20, 20), np.uint8))
    (tmp_path / "gt.txt").write_text("".join(f"{n},1,{n},1,5,5,1\n" for n in (1, 2, 3)))
    photos = read_labelled_photos(tmp_path / "frames", tmp_path / "gt.txt").photos
    assert [photo.boxes[0, 0] for photo in photos] == [0, 2]
