"""Files as real tools write them. The photo is 200x100, with a cat and sometimes a dog."""

import json
import math
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image

from hoglab.data.annotations import read_labelled_photos
from hoglab.data.annotations.matching import match_names
from hoglab.errors import InputError

CASES = Path(__file__).parent / "cases"
CAT, DOG = [20, 30, 40, 50], [120, 10, 60, 30]
TURNED = [90, 10, 20, 80]
"""The hull of the box 60, 40, 80, 20 after a quarter turn."""
YOLO_CAT = "0 0.2 0.55 0.2 0.5"
MOT_CAT, MOT_DOG = "1,1,21,31,40,50", "1,2,121,11,60,30"


def boxes_of(labelled):
    return [box for photo in labelled.photos for box in photo.boxes.tolist()]


@pytest.fixture
def read(tmp_path):
    """Saves files beside `images/a.jpg`, and reads the first; or its folder, if it has one."""
    (tmp_path / "images").mkdir()
    Image.new("L", (200, 100)).save(tmp_path / "images/a.jpg")

    def read(files, wanted=None, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if type(content) is str else json.dumps(content))
        boxes = tmp_path / next(iter(files)).split("/")[0]
        return read_labelled_photos(tmp_path / "images", boxes, wanted, **options)

    return read


def coco(**annotation):
    return {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 1, **annotation}],
    }


def voc(shape):
    return f"<annotation><object><name>cat</name>{shape}</object></annotation>"


def tags(outer, **inner):
    return f"<{outer}>{''.join(f'<{k}>{v}</{k}>' for k, v in inner.items())}</{outer}>"


def cvat(shape, width=200):
    image = f'<image name="a.jpg" width="{width}" height="100">{shape}</image>'
    return f"<annotations>{image}</annotations>"


def labelme(*shapes, width=200):
    return {
        "shapes": [{"label": "cat", **s} for s in shapes],
        "imageWidth": width,
        "imageHeight": 100,
    }


def label_studio(**value):
    result = {"id": "r", "original_width": 200, "original_height": 100, "value": value}
    skipped = {"was_cancelled": True, "result": []}
    data = {"image": "/data/upload/3/3f9c01ab-a.jpg"}
    return [{"data": data, "annotations": [{"result": [result]}, skipped]}]


@pytest.mark.parametrize(
    ("case", "images", "boxes", "wanted", "right"),
    [
        ("csv-class-column", "images", "boxes.csv", "cat", CAT),
        ("csv-class-column", "images", "ids.csv", 0, CAT),
        ("csv-two-sizes", "images", "boxes.csv", None, CAT),
        ("csv-two-sizes", "images", "boxes.csv", "wheat", CAT),
        ("csv-corner-and-size", "images", "boxes.csv", "cat", CAT),
        ("csv-corner-and-size", "images", "short.csv", "cat", CAT),
        ("mot-classes", "img1", "gt/gt.txt", "walker", CAT),
        ("mot-visibility", "img1", ".", None, CAT),
        ("yolo-pose", "images", "labels", "cat", CAT),
        ("yolo-score-column", "images", "labels", None, CAT),
        ("yolo-labels-txt", "images", "labels", "cat", CAT),
        ("coco-rotated", "images", "boxes.json", "cat", TURNED),
        ("coco-empty-bbox", "images", "boxes.json", "cat", CAT),
        ("coco-empty-bbox", "images", "outline.json", "cat", CAT),
        ("hash-prefix", "images", "boxes.json", "cat", CAT),
        ("labelme-json", "p", "p", "cat", CAT),
        ("labelme-json", "p", "p/a.json", "cat", CAT),
        ("dataset-root", "set", "set", "cat", CAT),
        ("dataset-root", "set", "set/data.yaml", "cat", CAT),
        ("dataset-root", "set/train/images", "set", "cat", CAT),
        ("dataset-root", "set/train/images", "set/data.yaml", "cat", CAT),
    ],
)
def test_saved_cases(case, images, boxes, wanted, right):
    labelled = read_labelled_photos(CASES / case / images, CASES / case / boxes, wanted)
    assert boxes_of(labelled) == [right]
    assert labelled.classes == [str(wanted)] or wanted is None
    is_empty = [reason.endswith("is empty") for _, reason in labelled.left_out]
    assert is_empty == [True] * ((case, boxes) == ("coco-empty-bbox", "boxes.json"))


def test_one_folder_may_mix_formats(tmp_path):
    folder = shutil.copytree(CASES / "mixed-xml-txt/p", tmp_path / "p")
    labelled = read_labelled_photos(folder, folder)
    assert (boxes_of(labelled), labelled.classes, labelled.left_out) == ([CAT, CAT], ["cat"], [])
    (folder / "a.txt").write_text("A caption about a cat.")
    assert boxes_of(read_labelled_photos(folder, folder)) == [CAT, CAT]
    (folder / "a.txt").write_text(f"{YOLO_CAT}\n0 0.5 0.5 0.1 0.1")
    with pytest.raises(InputError, match=r"a\.xml and a\.txt give different boxes"):
        read_labelled_photos(folder, folder)
    (folder / "a.txt").unlink()
    (folder / "classes.txt").unlink()
    with pytest.raises(InputError, match="mixes Pascal VOC and YOLO"):
        read_labelled_photos(folder, folder)


@pytest.mark.parametrize(
    "table",
    [
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\n"
        "cat,20,30,40,50,a.jpg,200,100\ndog,120,10,60,30,a.jpg,200,100",
        "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsOccluded,IsGroupOf\n"
        "a,xclick,cat,1,0.1,0.3,0.3,0.8,1,-1\na,human,dog,1,0.6,0.9,0.1,0.4,0,0",
        "image,class,x_center,y_center,w,h\na.jpg,cat,.2,.55,.2,.5\na.jpg,dog,.75,.25,.3,.3",
        "image,class,cx,cy,width,height\na.jpg,cat,40,55,40,50\na.jpg,dog,150,25,60,30",
        "file,xmin,ymin,xmax,ymax,width,height,class,name\n"
        "a,20,30,60,80,40,50,0,cat\na,120,10,180,40,60,30,1,dog",
        "file,x,y,width,height,W,H,tag\na,20,30,40,50,200,100,cat\na,120,10,60,30,200,100,dog",
        'image_id,bbox,species\na,"[20, 30, 40, 50]",cat\na,"[120.0, 10.0, 60.0, 30.0]",dog',
        "image_id;xyxy;class\na;(20, 30, 60, 80);cat\na;120 10 180 40;dog\na;NaN;No finding",
        'image,x,y,w,h,notes,label\na,20,30,40,50,"two\n\nlines;;;",cat\na,120,10,60,30,,dog',
    ],
)
def test_tables(read, table):
    labelled = read({"a.csv": table})
    assert (boxes_of(labelled), labelled.classes) == ([CAT, DOG], ["cat", "dog"])
    assert boxes_of(read({"a.csv": table}, "Dog")) == [DOG]


def test_a_class_in_a_column_of_any_name(read):
    files = {"a.csv": "image,pet,x,y,w,h\na,cat,20,30,40,50\na,dog,120,10,60,30"}
    assert boxes_of(read(files, "cat")) == [CAT]
    for wanted in (None, "bird"):
        with pytest.raises(InputError, match="`pet` may hold the classes"):
            read(files, wanted)


def test_a_line_break_in_a_quoted_cell_is_kept(read):
    assert read({"a.csv": 'image,x,y,w,h,class\na,1,1,9,9,"red\ncell"'}).classes == ["red\ncell"]


TRIANGLE = [[20, 30], [60, 30], [40, 80]]
VOC_BAR = tags("bndbox", xmin=61, ymin=41, xmax=140, ymax=60)
ROTATION = f"<attributes>{tags('attribute', name='rotation', value=90)}</attributes>"
TURNED_BAR = tags("robndbox", cx=100, cy=50, w=80, h=20, angle=math.pi / 2)
CREATE_ML = {"label": "cat", "coordinates": {"x": 40, "y": 55, "width": 40, "height": 50}}
PARTS = [[[20, 30], [30, 30], [30, 40]], [[50, 70], [60, 70], [60, 80]]]


@pytest.mark.parametrize(
    ("name", "content", "right"),
    [
        ("a.json", coco(bbox=[0, 0, 0, 0], segmentation=[[20, 30, 30, 40], [50, 70, 60, 80]]), CAT),
        ("a.json", coco(bbox=["20", "30", "40", "50"], attributes=None), CAT),
        ("a.json", [{"image": "a.jpg", "annotations": [CREATE_ML]}], CAT),
        ("a.json", label_studio(x=10, y=30, width=20, height=50, rectanglelabels=["cat"]), CAT),
        ("a.json", label_studio(points=[[10, 30], [30, 80], [20, 50]], labels=["cat"]), CAT),
        (
            "a.json",
            label_studio(x=55, y=10, width=40, height=20, rotation=90, labels=["cat"]),
            TURNED,
        ),
        (
            "l/a.json",
            labelme({"points": TRIANGLE}, {"points": [[5, 5]], "shape_type": "point"}),
            CAT,
        ),
        ("l/a.json", labelme(*({"points": part, "group_id": 0} for part in PARTS)), CAT),
        ("l/a.json", labelme({"points": [[60, 80], [20, 30]], "shape_type": "rectangle"}), CAT),
        (
            "l/a.json",
            labelme({"points": [[9, 9], [12, 13]], "shape_type": "circle"}),
            [4, 4, 10, 10],
        ),
        ("l/a.xml", voc(VOC_BAR + ROTATION), TURNED),
        ("l/a.xml", voc(TURNED_BAR), TURNED),
        ("l/a.xml", voc(tags("polygon", x1=20, y1=30, x2=60, y2=30, x3=40, y3=80)), CAT),
        ("l/a.xml", voc(tags("bndbox", xmin=0.1, ymin=0.3, xmax=0.3, ymax=0.8)), CAT),
        (
            "a.xml",
            cvat('<box label="cat" xtl="60" ytl="40" xbr="140" ybr="60" rotation="270"/>'),
            TURNED,
        ),
        (
            "l/all.xml",
            cvat('<polygon label="cat" points="20,30;60,30;40,80"/><tag label="x"/>'),
            CAT,
        ),
        ("l/_annotations.csv", "a.jpg,20,30,60,80,cat", CAT),
    ],
)
def test_shapes_become_upright_boxes(read, name, content, right):
    labelled = read({name: content})
    assert (boxes_of(labelled), labelled.classes) == ([right], ["cat"])


@pytest.mark.parametrize(
    ("row", "settings", "right"),
    [
        (f"{YOLO_CAT} 0.15 0.4 2 0.25 0.7 1", "", CAT),
        (f"{YOLO_CAT} 0 0 0 0 0 0", "", CAT),
        (f"{YOLO_CAT} 0.15 0.4 0.93 0.25 0.7 0.8 0.6", "kpt_shape: [2, 3]", CAT),
        ("0 0.4 0.4 0.6 0.4 0.6 0.6 0.4 0.6", "", [80, 40, 40, 20]),
        ("0 0.4 0.4 0.6 0.4 0.5 0.6", "task: segment", [80, 40, 40, 20]),
        ("0.0e+00 2e-1 0,55 0.2 0.5", "", CAT),
    ],
)
def test_longer_yolo_rows(read, row, settings, right):
    files = {"labels/a.txt": row, "pets.yml": f"names: [cat]\n{settings}"}
    assert boxes_of(read(files, "cat")) == [right]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", (CASES / "csv-resized/boxes.csv").read_text()),
        ("a.csv", "image,x,y,w,h,img_width,img_height\na,40,60,80,100,400,100"),
        ("a.xml", cvat("", width=400)),
        ("l/a.json", labelme(width=400)),
    ],
)
def test_a_resized_photo_is_left_out_in_every_format(read, tmp_path, name, content):
    shutil.copy(tmp_path / "images/a.jpg", tmp_path / "images/b.jpg")
    labelled = read({name: content}, unlisted="empty")
    assert [photo.path.name for photo in labelled.photos] == ["b.jpg"]
    assert "labelled at 400x" in labelled.left_out[0][1]


@pytest.mark.parametrize("box", ["20,30,60,80", "0.1,0.3,0.3,0.8"])
def test_a_table_s_stated_size_shows_that_exif_was_ignored(read, tmp_path, box):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (200, 100)).save(tmp_path / "images/a.jpg", exif=exif)
    table = f"filename,width,height,xmin,ymin,xmax,ymax\na.jpg,200,100,{box}"
    assert boxes_of(read({"a.csv": table})) == [[20, 20, 50, 40]]


@pytest.mark.parametrize(
    ("sequence", "row_end", "fate"),
    [
        ("clip", "1,1,0.0", "ignored"),
        ("clip", "1,1,-1", "counts"),
        ("MOT17-04", "1,1,0.4", "ignored"),
        ("MOT17-04", "1,1,0.5", "counts"),
        ("MOT20-01", "1,1,0.4", "counts"),
        ("MOT20-01", "1,1,0.2", "ignored"),
        ("MOT17-04", "0,6,1", "background"),
        ("MOT20-01", "0,6,1", "ignored"),
    ],
)
def test_mot_protocols(read, sequence, row_end, fate):
    rows = f"{MOT_CAT},1,1,1\n{MOT_DOG},{row_end}"
    (photo,) = read({"s/gt/gt.txt": rows, "s/seqinfo.ini": f"name={sequence}"}).photos
    assert photo.boxes.tolist() == [CAT] + [DOG] * (fate == "counts")
    assert photo.ignored.tolist() == [DOG] * (fate == "ignored")


def test_each_folder_of_yolo_files_may_have_its_own_classes(read, tmp_path):
    shutil.copy(tmp_path / "images/a.jpg", tmp_path / "images/b.jpg")
    files = {"l/x/a.txt": YOLO_CAT, "l/y/b.txt": YOLO_CAT}
    labelled = read(files | {"l/x/classes.txt": "cat", "l/y/classes.txt": "dog"})
    assert [labelled.classes[photo.labels[0]] for photo in labelled.photos] == ["cat", "dog"]


def test_a_header_tells_mot_from_other_tables_of_numbers(read):
    header = "frame,id,bb_left,bb_top,bb_width,bb_height"
    assert boxes_of(read({"a.csv": f"{header}\n{MOT_CAT}"})) == [CAT]
    with pytest.raises(InputError, match="no header that names"):
        read({"a.csv": f"photo,kind,a,b,c,d\n{MOT_CAT}"})


def test_resized_frames_are_noticed(read):
    with pytest.raises(InputError, match="labelled at 400x200, but is 200x100"):
        read({"s/gt/gt.txt": MOT_CAT, "s/seqinfo.ini": "imWidth=400\nimHeight=200"})


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "image,x,y,w,h,visibility\na,20,30,40,50,0.0"},
        {"a.json": coco(bbox=CAT, attributes={"visibility": 0})},
    ],
)
def test_a_hidden_object_is_ignored(read, files):
    assert read(files).photos[0].ignored.tolist() == [CAT]


def test_mot_classes_without_names_are_numbers(read):
    assert boxes_of(read({"gt.txt": f"{MOT_CAT},1,1,1\n{MOT_DOG},1,2,1"}, "2")) == [DOG]


def test_difficult_objects_are_not_crowds(read):
    table = "image,class,x,y,w,h,difficult,iscrowd\na,cat,1,1,9,9,1,0\na,dog,2,2,9,9,0,1"
    (photo,) = read({"a.csv": table}).photos
    assert (photo.ignored_labels.tolist(), photo.is_crowd.tolist()) == ([0, 1], [False, True])


@pytest.mark.parametrize(
    ("files", "wanted", "message"),
    [
        ({"a.txt": "a.jpg 21 31 60 80"}, ["cat", "dog"], "cannot be told apart"),
        ({"a.txt": "a.jpg 1 20 30 40 50"}, None, "found 5 values after the name"),
        ({"gt.txt": f"{MOT_CAT},1,1,1\n{MOT_DOG},1,2,1"}, "walker", "no class 'walker'"),
        ({"gt.txt": f"{MOT_CAT},1,3,1", "labels.txt": "a\nb"}, None, "counts from 1 to 2"),
        ({"l/a.txt": "2 .5 .5 .1 .1", "l/classes.txt": "a\nb"}, None, "counts from 0 to 1"),
        ({"l/a.txt": f"{YOLO_CAT} 45"}, None, "not a score"),
        ({"l/a.txt": f"{YOLO_CAT} 0.9 1"}, None, "a score and a track"),
        ({"l/a.txt": f"{YOLO_CAT} .15 .4 .25 .7 0 0"}, None, "outline, or a box and keypoints"),
        ({"l/a.txt": "Car 0 0 1.5 20 30 60 80"}, None, "class as a number"),
        ({"l/other.txt": YOLO_CAT}, None, "no .* file named after a photo"),
        ({"a.json": coco(bbox=[60, 40, 80, 20, 90])}, None, "4 numbers, not 5"),
        ({"a.json": coco(bbox=[0.1, 0.3, 0.2, 0.5])}, None, "fractions"),
        ({"a.json": coco(segmentation={"counts": "x"})}, None, "run-length mask"),
        ({"a.json": [{"image_id": 1, "bbox": CAT}]}, None, "COCO results"),
        ({"a.json": {"images": [{"id": 1}], "annotations": []}}, None, "lacks 'file_name'"),
        ({"a.xml": "<annotations><track/></annotations>"}, None, "CVAT's tracks"),
        ({"a.csv": "image,x,y,w,h,angle\na,1,1,9,9,0.5"}, None, "turned box"),
        ({"a.csv": 'image,bbox\na,"[20,30,60,80]"'}, None, "or two corners"),
        ({"a.csv": "picture_no,x,y,w,h\na,1,1,9,9"}, None, "no column that names the photos"),
        ({"a.csv": 'image,x,y,w,h,class\na,1,1,9,9,"cat\na,2,2,9,9,dog'}, None, "2: a quote"),
        ({"a.xlsx": ""}, None, "CSV UTF-8"),
    ],
)
def test_a_refusal_names_the_cause(read, files, wanted, message):
    with pytest.raises(InputError, match=message):
        read(files, wanted)


@pytest.mark.parametrize(
    ("name", "photo", "fits"),
    [
        ("3f9c01ab-my_cat_1.jpg", "my cat (1).jpg", True),
        ("labels/3f9c01ab__caf%C3%A9", "café.jpg", True),
        ("/data/local-files/?d=pets/a.jpg", "a.jpg", True),
        ("https://example.org/pets/a.jpg?key=1", "a.jpg", True),
        ("17", "000017.jpg", True),
        ("Annotations/1", "JPEGImages/1.jpg", True),
        ("20240131-a.jpg", "a.jpg", False),
        ("a-1.jpg", "a1.jpg", False),
    ],
)
def test_names_that_tools_changed(name, photo, fits):
    assert bool(match_names([Path("set", photo)], Path("set"), [name])) == fits


def test_another_split_s_name_is_not_taken():
    photos = [Path("set/train/1.jpg"), Path("set/train/2.jpg")]
    assert match_names(photos, Path("set/train"), ["train/1.jpg", "val/2.jpg"]) == {photos[0]: 0}
    assert len(match_names(photos, Path("set/train"), ["val/1.jpg", "val/2.jpg"])) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(coco(bbox=CAT, segmentation=[[1, 2, 3, 4]], iscrowd=0))),
        ("a.json", json.dumps(label_studio(x=1, y=1, width=9, height=9, labels=["cat"]))),
        ("l/a.json", json.dumps(labelme({"points": TRIANGLE, "group_id": 1}))),
        ("l/a.xml", voc(VOC_BAR + ROTATION)),
        ("l/a.txt", f"{YOLO_CAT}\n0 0.1 0.1 0.5 0.1 0.3 0.6"),
        ("gt.txt", f"{MOT_CAT},1,1,0.9\n{MOT_DOG},0,7,1"),
        ("a.csv", "image,width,height,kind,x,y,w,h\na,200,100,cat,20,30,40,50\na,200,100,,,,,"),
    ],
)
def test_a_spoilt_file_is_read_or_refused_but_never_crashes(read, name, content):
    rng, pieces = random.Random(0), re.findall(r'\[[^][]*]|"[^"]*"|[\w.]+|.', content, re.DOTALL)
    replacements = ["", "null", "[]", "{}", '"x"', "-1", "0", "1e999", "[[]]", "true", "\n"]
    for _ in range(60):
        spoilt = pieces.copy()
        spoilt[rng.randrange(len(pieces))] = rng.choice(replacements)
        with suppress(InputError):
            assert all(min(box[2:]) > 0 for box in boxes_of(read({name: "".join(spoilt)})))


@pytest.mark.parametrize("heading", ["group", "id", "issue", "image_label", "track_class"])
def test_a_wanted_class_is_found_under_a_heading_that_usually_means_otherwise(read, heading):
    table = f"image,x,y,w,h,{heading}\na.jpg,20,30,40,50,cat\na.jpg,120,10,60,30,dog"
    assert boxes_of(read({"boxes.csv": table}, "cat")) == [CAT]


@pytest.mark.parametrize("heading", ["issue_type", "user_label", "track_class"])
def test_classes_under_such_a_heading_are_not_merged(read, heading):
    table = f"image,x,y,w,h,{heading}\na.jpg,20,30,40,50,cat\na.jpg,120,10,60,30,dog"
    assert read({"boxes.csv": table}).classes == ["cat", "dog"]
