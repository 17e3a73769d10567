import csv
import io
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

import hoglab
from hoglab import cli, parallel
from hoglab.data.images import read_image, to_grey, write_image
from hoglab.data.video import read_frames
from video_files import save_video


class BlobFinder:
    """Stands in for a model where the commands' own work is tested: it finds what is bright."""

    def __init__(self):
        self.classes, self.category_ids, self.pixel_range = ["blob"], {}, None

    def detect(self, image, threshold=None, min_size=None):
        blobs = cv2.connectedComponentsWithStats((to_grey(image) > 127).view(np.uint8))[2][1:]
        return blobs[(blobs[:, 3] >= (min_size or 0)) & (blobs[:, 4] >= (threshold or 0))] * 1.0


class Brightness:
    classes, is_calibrated = ("dark", "=light"), True

    def decision_function(self, images):
        return np.array([read_image(path).mean() - 199 for path in images])


def scene(step, size=(61, 81)):
    """A blob that moves a pixel a frame, and one that shows in the first frame only."""
    image = np.zeros((*size, 3), np.uint8)
    image[30:50, 10 + step : 20 + step] = 255
    image[2:8, 60:66] = 255 * (step == 0)
    return image


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hoglab, "load", {"blobs": BlobFinder(), "brightness": Brightness()}.get)
    monkeypatch.setattr(parallel, "_threads", 2)
    Path("l'été, 1").mkdir()
    for step in range(11):
        write_image(f"l'été, 1/frame{step}.png", scene(step))
    save_video(Path("clip.mp4"), [scene(step) for step in range(11)])
    return lambda *words: CliRunner().invoke(cli.main, words, catch_exceptions=False)


def rows(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_folder_and_video_give_the_same_rows_on_any_threads(command):
    header, *in_folder = rows(command("detect", "blobs", "l'été, 1"))
    assert header == [
        "image",
        "frame",
        "x",
        "y",
        "width",
        "height",
        "score",
        "label",
        "probability",
    ]
    assert in_folder[-1] == [
        "l'été, 1/frame10.png",
        "10",
        "20.00",
        "30.00",
        "10.00",
        "20.00",
        "200",
        "blob",
        "1",
    ]
    for threads in ("1", "3"):
        in_video = rows(command("detect", "blobs", "clip.mp4", "--threads", threads))[1:]
        assert [row[1:] for row in in_video] == [row[1:] for row in in_folder]


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ("--threshold -inf", 12),
        ("--threshold 100", 11),
        ("--min-size 30", 0),
        ("--feet 0.5 1", 11),
        ("--confirm 3", 9),
    ],
)
def test_options(command, options, count):
    assert len(rows(command("detect", "blobs", "clip.mp4", *options.split()))) == count + 1


def test_tracks_start_again_in_each_clip(command):
    header, *found = rows(command("detect", "blobs", "clip.mp4", "l'été, 1", "--confirm", "3"))
    assert header[7] == "track"
    assert [(int(row[1]), row[7]) for row in found] == [(frame, "1") for frame in range(2, 11)] * 2


def test_other_formats(command):
    mot = command("detect", "blobs", "clip.mp4", "--format", "mot", "--confirm", "3")
    assert mot.stdout.splitlines()[0] == "3,1,13.00,31.00,10.00,20.00,200,-1,-1,-1"
    coco = json.loads(command("detect", "blobs", "l'été, 1", "--format", "coco").stdout)
    assert (coco[-1]["image_id"], coco[-1]["bbox"]) == ("frame10", [20, 30, 10, 20])
    none = command("detect", "blobs", "clip.mp4", "--format", "coco", "--min-size", "99")
    assert json.loads(none.stdout) == []


def test_out_replaces_only_its_own_files(command):
    write_image("l'été, 1/frame0.jpg", scene(0))
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    assert command("detect", "blobs", "clip.mp4", "l'été, 1", "--out", "out").exit_code == 0
    assert len(files("out")) == 12 + 1 + 1
    red, _, blue = read_image("out/l'été, 1/frame5.jpg")[40, 14].astype(int)
    assert red - blue > 60

    save_video(Path("clip.mp4"), [scene(0)] * 4)
    assert command("detect", "blobs", "clip.mp4", "l'été, 1", "--out", "out").exit_code == 0
    assert len(list(read_frames(Path("out/clip.mp4")))) == 4
    assert len(files("out")) == 14
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("clip.mp4", ".", "written into the input"),
        ("l'été, 1", "l'été, 1/out", "written into the input"),
        ("l'été, 1", "link", "written into the input"),
        ("l'été, 1", "album", "hoglab did not write it"),
        ("clip.mp4", "album", "hoglab did not write it"),
    ],
)
def test_out_harms_nothing(command, source, out, message):
    Path("link").symlink_to("l'été, 1")
    Path("album").mkdir()
    write_image("album/frame3.jpg", scene(0))
    save_video(Path("album/clip.mp4"), [scene(0)])
    before = files(".")
    result = command("detect", "blobs", source, "--out", out)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert files(".") == before


def test_unreadable_inputs_are_all_named_after_the_rest_is_done(command):
    for name in ("l'été, 1/frame3.png", "l'été, 1/frame4.png", "bad.mp4"):
        Path(name).write_text("damaged")
    result = command("detect", "blobs", "bad.mp4", "l'été, 1")
    assert (result.exit_code, len(rows(result))) == (1, 11)
    assert all(name in result.stderr for name in ("frame3.png", "frame4.png", "bad.mp4"))
    result = command("classify", "brightness", "l'été, 1")
    assert (result.exit_code, len(rows(result))) == (1, 10)
    assert all(name in result.stderr for name in ("frame3.png", "frame4.png"))


def test_classify_writes_no_formulas(command):
    write_image("=1+1.png", np.full((4, 4), 200, np.uint8))
    assert rows(command("classify", "brightness", "=1+1.png")) == [
        ["image", "label", "score", "probability"],
        ["'=1+1.png", "'=light", "1", "0.731059"],
    ]


def test_classify_gives_the_top_labels_best_first(command, monkeypatch):
    write_image("grey.png", np.full((4, 4), 197, np.uint8))
    assert rows(command("classify", "brightness", "grey.png", "--top", "5"))[1:] == [
        ["grey.png", "dark", "2", "0.880797"],
        ["grey.png", "'=light", "-2", "0.119203"],
    ]
    monkeypatch.setattr(Brightness, "is_calibrated", False)
    assert rows(command("classify", "brightness", "grey.png"))[1] == ["grey.png", "dark", "2", ""]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("detect brightness clip.mp4", "model.npz of a detect study"),
        ("classify blobs clip.mp4", "model.npz of a classify study"),
        ("detect blobs absent.jpg", "absent.jpg does not exist"),
        ("detect blobs clip.mp4 --feet 1 0.5", "top, then its bottom"),
        ("run absent.yaml", "absent.yaml does not exist"),
    ],
)
def test_mistakes_are_explained(command, words, message):
    result = command(*words.split())
    assert (result.exit_code, result.stdout, message in result.stderr) == (1, "", True)


def test_memory_does_not_grow_with_a_video(command):
    save_video(Path("long.mp4"), [scene(0, (240, 320))] * 150)
    tracemalloc.start()
    result = command("detect", "blobs", "long.mp4", "--out", "out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(rows(result)) == 301
    assert peak < 50 * 240 * 320 * 3


def test_init_never_overwrites(command):
    assert command("init").exit_code == 0
    assert "studies:" in Path("config.yaml").read_text()
    Path("config.yaml").write_text("mine")
    assert command("init").exit_code == 1
    assert Path("config.yaml").read_text() == "mine"


def test_detect_loads_no_heavy_library(tmp_path):
    write_image(tmp_path / "a.png", scene(0))
    words = [sys.executable, "-X", "importtime", "-m", "hoglab", "detect", "pedestrian", "a.png"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (
        done.stdout == "image,frame,x,y,width,height,score,label,probability\n"
    )  # Smaller than the window.
    assert not imported & {"sklearn", "matplotlib", "pandas", "av", "snakemake", "pydantic"}
