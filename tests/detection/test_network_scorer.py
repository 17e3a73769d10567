"""The `network` scorer's parts that need no PyTorch. tests/deep trains it."""

import copy
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
import yaml
from click.testing import CliRunner

import hoglab
from hoglab.cli import main
from hoglab.data.boxes import overlaps
from hoglab.data.images import write_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.deep.backbones import Origin
from hoglab.detection.channels.orientation import Orientation
from hoglab.detection.detector import Detector
from hoglab.detection.network.examples import MAX_STEPS, Examples
from hoglab.detection.network.mosaics import Mosaics
from hoglab.detection.network.scales import Scales, scales_for_boxes, scales_for_height
from hoglab.detection.network.scorer import NetworkScorer
from hoglab.detection.postprocessing import Postprocessor
from hoglab.errors import InputError
from hoglab.model_file import save
from hoglab.workflow.starter import starter_config
from onnx_only import run_exported

# A cell of 8 px scores its mean red, green and blue as three classes. They also shape its box.
COLOUR_NETWORK = """
<ir_version: 8, opset_import: ["" : 18]>
colours (float[H, W, 3] pixels)
    => (float[1, N, 3] logits, float[1, N, 4] corners, float[N, 3] cells)
<
    int64[1] zero = {0}, int64[1] one = {1}, int64[3] rows = {1, -1, 3},
    int64[4] sides = {0, 1, 2, 0},
    int64[4] xyxy = {3, 2, 3, 2}, int64[3] xyx = {3, 2, 3}, float half = {0.5}, float stride = {8},
    float middle = {140}, float spread = {10}, float[4] reach = {-0.1, -0.1, 0.1, 0.1}
>
{
    planes = Transpose<perm = [2, 0, 1]>(pixels)
    batch = Unsqueeze(planes, zero)
    means = AveragePool<kernel_shape = [8, 8], strides = [8, 8]>(batch)
    last = Transpose<perm = [0, 2, 3, 1]>(means)
    colours = Reshape(last, rows)
    centred = Sub(colours, middle)
    logits = Div(centred, spread)
    red = Slice(means, zero, one, one)
    everywhere = Equal(red, red)
    places = NonZero(everywhere)
    indices = Transpose(places)
    exact = Cast<to = 1>(indices)
    middles = Add(exact, half)
    centres = Mul(middles, stride)
    cells = Gather<axis = 1>(centres, xyx)
    doubled = Gather<axis = 1>(centres, xyxy)
    extents = Gather<axis = 2>(colours, sides)
    signed = Mul(extents, reach)
    corners = Add(doubled, signed)
}
"""
PYRAMID = Scales(long_side=None, max_zoom=0.9, min_height=20, max_length=101, levels=8, step=3)


def colour_detector(scales=None, graph=COLOUR_NETWORK, min_size=None, **settings):
    scorer = NetworkScorer(**settings)
    scorer.graph_ = np.frombuffer(onnx.parser.parse_model(graph).SerializeToString(), np.uint8)
    scorer.scales_ = scales or Scales(long_side=160, max_zoom=2, min_height=20)
    scorer.origin_, scorer.floor_ = Origin("none", "0", "MIT"), 0.0
    scorer.min_stride_, scorer.colour_, scorer.tile, scorer.margin = 8, True, 96, 32
    scorer.losses_, scorer.validations_ = np.ones((3, 2)), np.ones((1, 2))
    postprocessor = Postprocessor(
        slopes=[1.0, 2.0, 0.5],
        offsets=[0.0, -1.0, 0.5],
        thresholds=[0.5, 1.0, 0.7],
        coinciding=[(0, 2)],
    )
    classes = ["red", "grün", "blue"]
    return Detector(scorer=scorer, classes=classes, min_size=min_size, postprocessor=postprocessor)


def blotches(seed, width, height):
    random = np.random.default_rng(seed)
    coarse = random.integers(0, 230, (height // 23 + 1, width // 23 + 1, 3))
    smooth = np.kron(coarse, np.ones((23, 23, 1)))[:height, :width]
    return (smooth + random.integers(0, 25, smooth.shape)).astype(np.uint8)


def photos_with(sizes, photo_sides):
    return [
        Photo(Path(), (side, side), np.array([[0, 0, size, size]], float))
        for size, side in zip(sizes, np.broadcast_to(photo_sides, len(sizes)), strict=True)
    ]


@pytest.mark.parametrize(
    ("sizes", "side", "long_side", "levels"),
    [
        ([300] * 20, 640, 256, 1),
        ([96] * 20, 640, 320, 1),
        ([2] + [96] * 20, 640, 320, 1),  # A stray click changes nothing.
        ([3] * 20, 640, 1280, 1),
        ([21] * 20, 4000, 4000, 1),
        ([21] * 20 + [2000] * 5, 4000, 4000, 3),
    ],
)
def test_the_scale_follows_the_boxes(sizes, side, long_side, levels):
    scales = scales_for_boxes(photos_with(sizes, side))
    assert (scales.long_side, scales.levels) == (long_side, levels)


def test_objects_that_keep_their_pixels_get_one_zoom_whatever_the_photos_size():
    scales = scales_for_boxes(photos_with([94, 96, 98, 100], [600, 5000, 1200, 2400]))
    assert scales.zoom((100, 100)) == scales.zoom((9000, 9000)) == 0.5


def test_tiles_give_what_the_whole_image_gives():
    tiled = colour_detector(Scales(long_side=None, max_zoom=1, min_height=20))
    whole, image = copy.deepcopy(tiled), blotches(0, 333, 250)
    whole.scorer.tile = 1280
    found = [sorted(one.scorer.candidates(image, None, 0).tolist()) for one in (tiled, whole)]
    assert len(found[0]) > 500
    np.testing.assert_allclose(*found, atol=1e-4)


def test_a_box_is_given_in_the_pixels_of_the_image():
    image = np.zeros((640, 640, 3), np.uint8)
    image[320:352, 96:128] = 200, 100, 50
    (found,) = colour_detector().detect(image)
    np.testing.assert_allclose(found, [112 - 80, 336 - 40, 80 + 20, 40 + 80, 6, 0], atol=1e-4)


def test_min_size_adds_larger_copies_and_drops_smaller_boxes():
    detector, image = colour_detector(), blotches(1, 320, 200)
    assert detector.detect(image, min_size=10)[:, 3].min() < detector.detect(image)[:, 3].min()
    assert detector.detect(image, min_size=80)[:, 3].min() >= 64
    with pytest.raises(InputError, match="larger min_size"):
        detector.detect(np.zeros((2000, 2000), np.uint8), min_size=1)


def square_photos(folder, count=6):
    """A bright square on black, with an ignored region beside it."""
    photos = []
    for number in range(count):
        image, x = np.zeros((200, 300), np.uint8), 20 + 25 * number
        image[60:100, x : x + 60] = 255
        write_image(path := folder / f"{number}.png", image)
        boxes, ignored = np.array([[x, 60, 60, 40]], float), np.array([[0, 150, 300, 50]], float)
        photos.append(Photo(path, (300, 200), boxes, ignored))
    return photos


@pytest.mark.parametrize("upright", [True, False])
def test_boxes_follow_their_objects_through_every_distortion(tmp_path, upright, monkeypatch):
    monkeypatch.setattr("hoglab.detection.network.mosaics._recoloured", lambda pixels, _: pixels)
    monkeypatch.setattr("hoglab.detection.network.mosaics.COVERED_SHARE", 0)
    shapes = [ObjectShape(1.5, 40, 40)]
    training = TrainingSet(square_photos(tmp_path), [], shapes, upright=upright)
    mosaics, tall = Mosaics(Examples.prepare(training, tmp_path), True), []
    for seed in range(60):
        image, photo, _ = mosaics.draw(192, True, np.random.default_rng(seed))
        bright, labelled = image[..., 0] > 127, np.zeros((192, 192), bool)
        for box in np.vstack([photo.boxes, photo.ignored[photo.ignored_labels == 0]]):
            left, top, right, bottom = np.r_[box[:2], box[:2] + box[2:]].round().astype(int)
            labelled[top:bottom, left:right] = True
        assert (bright & ~labelled).sum() <= 0.02 * bright.sum() + 60
        assert (labelled & ~bright).sum() <= 0.05 * labelled.sum() + 80
        tall += (photo.boxes[:, 3] > 1.4 * photo.boxes[:, 2]).tolist()
    assert (np.mean(tall) > 0.2) != upright


def test_with_a_height_objects_are_often_shown_at_the_minimum_size(tmp_path):
    """Although every labelled one is three times as large."""
    training = TrainingSet(square_photos(tmp_path), [], [ObjectShape(1.5, 40 / 3, 40)])
    mosaics = Mosaics(Examples.prepare(training, tmp_path, height=24), True)
    photos = [mosaics.draw(256, True, np.random.default_rng(seed))[1] for seed in range(30)]
    heights = np.concatenate([photo.boxes[:, 3] for photo in photos])
    assert np.mean((heights > 0.8 * 24) & (heights < 1.5 * 24)) > 0.3
    assert heights.max() > 72


def test_crops_are_pasted_on_empty_photos_and_the_frame_cuts_some(tmp_path, monkeypatch):
    monkeypatch.setattr("hoglab.detection.network.mosaics._recoloured", lambda pixels, _: pixels)
    monkeypatch.setattr("hoglab.detection.network.mosaics.COVERED_SHARE", 0)
    write_image(tmp_path / "crop.png", np.full((40, 20), 255, np.uint8))
    write_image(tmp_path / "empty.png", np.zeros((600, 600), np.uint8))
    empty, shape = Photo(tmp_path / "empty.png", (600, 600)), ObjectShape(0.5, 40, 40)
    examples = Examples.prepare(TrainingSet([empty], [tmp_path / "crop.png"], [shape]), tmp_path)
    mosaics, is_cut = Mosaics(examples, True), []
    for seed in range(10):
        image, photo, _ = mosaics.draw(256, False, np.random.default_rng(seed))
        assert np.count_nonzero(overlaps(photo.boxes, photo.boxes)) == len(photo.boxes)
        for x, y, width, height in photo.boxes.astype(int):
            assert image[y + height // 2, x + width // 2].min() > 15
            is_cut.append(abs(2 * width - height) > 2)
            assert not is_cut[-1] or min(x, y) == 0 or max(x + width, y + height) == 256
    assert 0.05 < np.mean(is_cut) < 0.5


def test_one_crop_overrules_neither_the_boxes_upright_nor_their_stride(tmp_path):
    image, boxes = np.zeros((256, 256), np.uint8), [[x, 40, 5, 5] for x in range(10, 250, 30)]
    for x, *_ in boxes:
        image[40:45, x + 2] = image[40, x : x + 5] = 255  # The letter T.
    write_image(tmp_path / "photo.png", image)
    write_image(tmp_path / "crop.png", image[40:45, 10:15])
    photos = [Photo(tmp_path / "photo.png", (256, 256), np.array(boxes, float))] * 5
    training = TrainingSet(photos, [tmp_path / "crop.png"], [ObjectShape(1, 5, 5)])
    examples = Examples.prepare(training, tmp_path)
    assert (examples.orientation, examples.min_stride()) == (Orientation.UPRIGHT, 4)


@pytest.mark.parametrize(("mirror", "share"), [(True, 0.75), (False, 0)])
def test_an_upended_image_counts_as_mirrored(tmp_path, mirror, share):
    training = TrainingSet(square_photos(tmp_path), [], [ObjectShape(1.5, 40, 40)])
    examples = replace(Examples.prepare(training, tmp_path), orientation=Orientation.EITHER_WAY_UP)
    plain = Mosaics(replace(examples, orientation=Orientation.UNCLEAR), False)
    marks = []
    for seed in range(40):
        image, _, mirrored = Mosaics(examples, mirror).draw(96, True, np.random.default_rng(seed))
        assert mirrored != np.array_equal(
            image, plain.draw(96, True, np.random.default_rng(seed))[0]
        )
        marks.append(mirrored)
    assert np.mean(marks) == pytest.approx(share, abs=0.15)


def test_with_a_height_the_scan_follows_min_size_and_not_the_photos_size():
    scales = scales_for_height(photos_with([300] * 9, 640), ObjectShape(0.4, 100, 300), 40)
    assert (scales.min_height, scales.max_length) == (40, 160)
    assert scales.zooms((320, 240), 100) == [0.4] and scales.zooms((320, 240), 400) == [0.1]
    assert scales.zooms((3000, 2000), 100) == pytest.approx([0.4, 0.4 / 3, 0.4 / 9])
    assert scales.zooms((160, 120), 50) == [0.8]


def test_training_length_is_bounded():
    photos = photos_with([20] * 100_000, 640)
    assert Examples(scales_for_boxes(photos[:9]), photos, []).steps(classes=900) == MAX_STEPS


def test_using_a_saved_model_imports_no_training_library(tmp_path):
    save(colour_detector(), tmp_path / "model.npz")
    write_image(tmp_path / "photo.png", blotches(0, 99, 70))
    program = (
        "import hoglab, sys; hoglab.load('model.npz').detect('photo.png'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert not {"torch", "timm", "onnx", "hoglab.datasets"} & set(modules.split())


def test_a_damaged_model_is_refused(tmp_path):
    cut, nan = colour_detector(), colour_detector(graph=COLOUR_NETWORK.replace("{10}", "{0}"))
    cut.scorer.graph_ = cut.scorer.graph_[:-200]
    too_few = replace(colour_detector(), classes=["red"], postprocessor=Postprocessor())
    for detector in cut, nan, too_few:
        save(detector, tmp_path / "model.npz")
        with pytest.raises(InputError, match="damaged"):
            hoglab.load(tmp_path / "model.npz")


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scales": Scales(long_side=None, max_zoom=0.4, min_height=20, max_length=9, levels=2)},
        {"min_size": 30, "suppression": "union", "overlap": 0.6},
        {"suppression": "smaller"},
        {"scales": replace(PYRAMID, follows_min_size=True), "min_size": 45},
        {"scales": PYRAMID, "min_size": 12},
    ],
)
def test_an_exported_file_agrees_with_detect(tmp_path, settings):
    detector = colour_detector(**settings)
    save(detector, tmp_path / "model.npz")
    assert export(tmp_path / "model.npz", tmp_path / "model.onnx").exit_code == 0
    sizes = [(160, 120), (211, 301), (333, 97), (520, 490), (50, 31), (1, 1), (400, 2)]
    if settings.get("min_size") == 12:  # Enlarged, the large images would give too many boxes.
        sizes = [size for size in sizes if max(size) < 200]
    images = [blotches(seed, *size) for seed, size in enumerate(sizes)]
    images.append(np.zeros((64, 64, 3), np.uint8))
    outputs, metadata = run_exported(tmp_path / "model.onnx", images)
    assert json.loads(metadata["classes"]) == detector.classes
    assert sum(map(len, outputs)) > 100 and outputs[-1].shape == (0, 6)
    for image, found in zip(images, outputs, strict=True):
        expected = detector.detect(image)
        assert found.shape == expected.shape
        # Rounding may swap two boxes of nearly equal score.
        assert all(np.abs(expected - row).max(axis=1).min() < 0.02 for row in found)


def test_export_refuses_other_models_and_keeps_users_files(tmp_path):
    refusal = export("face", tmp_path / "face.onnx")
    assert refusal.exit_code and "`network`" in refusal.output and not any(tmp_path.iterdir())
    save(colour_detector(), model := tmp_path / "model.npz")
    (tmp_path / "mine.onnx").write_text("mine")
    assert export(model, tmp_path / "mine.onnx").exit_code and export(model, model).exit_code
    assert (tmp_path / "mine.onnx").read_text() == "mine"
    assert [export(model, tmp_path / "new.onnx").exit_code for _ in range(2)] == [0, 0]


def test_without_the_extra_a_config_fails_before_any_job(tmp_path, run_workflow, monkeypatch):
    hide = "import sys; sys.modules['torch'] = None"
    (tmp_path / "sitecustomize.py").write_text(hide)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    train = {"images": "demo:walkers/train", "boxes": "demo:walkers/train.csv"}
    study = {"name": "s", "task": "detect", "train": train, "scorers": {"network": {}}}
    done = run_workflow(tmp_path, [study], check=False)
    assert done.returncode and 'pip install ".[deep]"' in done.stdout
    assert "Traceback" not in done.stdout and not (tmp_path / "results").exists()


@pytest.mark.parametrize("installed", [False, True])
def test_init_writes_the_network_where_the_extra_is(tmp_path, monkeypatch, installed):
    monkeypatch.setattr("hoglab.workflow.starter.has_extra", lambda: installed)
    (tmp_path / "images").mkdir(), (tmp_path / "labels").mkdir()
    for photo in square_photos(tmp_path / "images"):
        (tmp_path / "labels" / f"{photo.path.stem}.txt").write_text("0 0.5 0.5 0.2 0.2")
    (study,) = yaml.safe_load(starter_config(tmp_path, Path("config.yaml"))[0])["studies"]
    assert list(study.get("scorers", [])) == (["channels", "network"] if installed else [])
