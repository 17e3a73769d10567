"""A fitted `pretrained` feature, its export and its config. None of these needs PyTorch."""

import csv
import io
import json
from pathlib import Path

import cv2
import numpy as np
import onnx.parser
import pytest
import yaml
from click.testing import CliRunner

import hoglab
from hoglab.classifiers.calibration import Calibrator
from hoglab.classifiers.fusion import Fusion
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.cli import main
from hoglab.data.images import to_rgb, write_image
from hoglab.data.pixel_range import PixelRange
from hoglab.deep.assembly import assemble
from hoglab.deep.backbones import Origin
from hoglab.deep.compression import with_byte_weights
from hoglab.deep.graph import Graph
from hoglab.errors import InputError
from hoglab.features.pretrained import Pretrained
from hoglab.features.tiny import TinyImage
from hoglab.model_file import save
from hoglab.workflow.config.loading import load_config
from hoglab.workflow.starter import starter_config
from onnx_only import run_exported

HEADER = '<ir_version: 8, opset_import: ["" : 18, "hoglab" : 1]>'
# It samples without smoothing, so that it notices how an image was shrunk.
TOY_NETWORK = """
toy (uint8[height, width, 3] image) => (float[length] embedding)
<int64[3] small = {16, 16, 3}, int64[1] flat = {-1}, float grey = {128}>
{
    exact = Cast<to = 1>(image)
    sampled = Resize<mode = "linear">(exact, , , small)
    centred = Sub(sampled, grey)
    row = Reshape(centred, flat)
    projected = MatMul(row, projection)
    embedding = LpNormalization(projected)
}
"""
WRAPPER = "g (uint8[height, width, 3] x) => (float[length] y) { y = hoglab.Network(x) }"
SIZES = [
    (40, 30),
    (1, 1),
    (64, 64),
    (128, 96),
    (192, 96),
    (65, 64),
    (301, 217),
    (3000, 7),
    (2, 500),
]


def toy_feature(width=32):
    network = onnx.parser.parse_model(HEADER + TOY_NETWORK)
    del network.opset_import[1:]
    projection = np.random.default_rng(0).normal(size=(768, width)).astype(np.float32)
    network.graph.initializer.append(onnx.numpy_helper.from_array(projection, "projection"))
    graph = assemble(HEADER + WRAPPER, np.frombuffer(network.SerializeToString(), np.uint8), {}, {})
    feature = Pretrained()
    feature.graph_, feature.width_ = np.frombuffer(graph, np.uint8), width
    feature.origin_ = Origin("toy", "1", "mit")
    return feature


def noisy_images(sizes, seed=0):
    random = np.random.default_rng(seed)
    waves = (cv2.resize(random.uniform(40, 215, (3, 3, 3)), size) for size in sizes)
    return [random.uniform(wave - 40, wave + 40).astype(np.uint8) for wave in waves]


def toy_model(classes=3, knee=None, max_side=64, feature=None, **settings):
    feature = feature or toy_feature()
    vectors = feature.fit_transform if isinstance(feature, TinyImage) else feature.transform
    svm = Svm(**settings).fit_indexed(
        vectors(noisy_images([(20, 20)] * 40)), np.arange(40) % classes
    )
    svm.calibrator_ = calibrator = Calibrator()
    calibrator.scale_, calibrator.knee_, calibrator.offsets_ = 2.0, knee, np.arange(classes) / 5
    names = ["änd", "b, c", "d", "e"][:classes]
    return ImageClassifier(classes=names, feature=feature, classifier=svm, max_side=max_side)


def export(model, folder):
    save(model, folder / "model.npz")
    return CliRunner().invoke(main, ["export", f"{folder}/model.npz", f"{folder}/model.onnx"])


@pytest.mark.parametrize(
    "settings",
    [
        {"classes": 2},
        {"classes": 2, "pca": 5, "knee": 0.3, "multiclass": "one-against-one"},
        {"classes": 3, "max_side": None},
        {"classes": 4, "pca": 9, "knee": 0.3},
        {"classes": 4, "multiclass": "one-against-one"},
    ],
    ids=str,
)
def test_an_exported_file_agrees_with_the_command(settings, tmp_path):
    model, images = toy_model(**settings), noisy_images(SIZES, seed=1)
    model.pixel_range = PixelRange(0, 4095)
    images.append(to_rgb(images[-3][:, :, 0].copy()))
    assert export(model, tmp_path).exit_code == 0
    outputs, metadata = run_exported(tmp_path / "model.onnx", images)
    assert json.loads(metadata["classes"]) == model.classes
    assert json.loads(metadata["pixel_range"]) == [0, 4095]
    assert json.loads(metadata["backbone"]) == {"name": "toy", "revision": "1", "licence": "mit"}

    paths = [f"{tmp_path}/{number}.png" for number in range(len(images))]
    for path, image in zip(paths, images, strict=True):
        write_image(path, image)
    done = CliRunner().invoke(main, ["classify", f"{tmp_path}/model.npz", *paths, "--top", "4"])
    expected = np.full((len(paths), len(model.classes)), np.nan)
    for row in csv.DictReader(io.StringIO(done.stdout)):
        expected[paths.index(row["image"]), model.classes.index(row["label"])] = row["probability"]
    assert np.ptp(expected, axis=0).min() > 0.05
    np.testing.assert_allclose(outputs, expected, atol=1e-3)


def fused(*members):
    fusion = Fusion(classes=members[0].classes, members=list(members), rule="mean", raw=True)
    fusion.member_calibrators_, fusion.calibrator_ = [], None
    return fusion


def test_other_classifiers_are_refused_with_what_can_be_exported(tmp_path):
    others = (
        toy_model(kernel="rbf"),
        toy_model(feature=TinyImage()),
        fused(toy_model(), toy_model()),
    )
    for model in others:
        done = export(model, tmp_path)
        assert done.exit_code and "`pretrained` feature with a linear `svm`" in done.output
        assert not (tmp_path / "model.onnx").exists()


def test_fused_models_store_their_network_once(tmp_path):
    fusion = fused(*(toy_model(feature=toy_feature(width=400), C=cost) for cost in (1, 9)))
    save(fusion, tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 1.1 * fusion.members[0].feature.graph_.size
    images = noisy_images(SIZES)
    loaded = hoglab.load(tmp_path / "model.npz")
    np.testing.assert_array_equal(*(each.decision_function(images) for each in (loaded, fusion)))


def test_byte_weights_take_a_quarter_of_the_space_and_hardly_move_an_embedding():
    exact = toy_feature(width=400).graph_
    small, (image,) = with_byte_weights(exact), noisy_images([(20, 20)])
    assert small.size < 0.26 * exact.size
    assert 0 < np.linalg.norm(Graph(small).run(image)[0] - Graph(exact).run(image)[0]) < 0.02


def test_a_damaged_network_is_refused(tmp_path):
    cut, misdeclared = toy_feature(), toy_feature()
    cut.graph_, misdeclared.width_ = cut.graph_[:-999], 33
    for feature in cut, misdeclared:
        save(feature, tmp_path / "model.npz")
        with pytest.raises(InputError, match="damaged"):
            hoglab.load(tmp_path / "model.npz")


def study_of(folder, text):
    study = {"name": "s", "task": "classify", "train": str(folder)} | yaml.safe_load(text)
    return load_config({"studies": [study]}, f"{folder}-results")[0].studies[0]


@pytest.mark.parametrize(
    ("text", "max_side"),
    [
        ("features: {pretrained: {}}", 320),
        ("features: {pretrained: {side: 384}}", 512),
        ("features: {pretrained: {sweep: {side: [224, 450]}}}", 600),
        ("{features: {pretrained: {side: 384}}, max_side: 400}", 400),
        ("{features: {pretrained: {side: 384}}, max_side: null}", None),
    ],
)
def test_a_study_keeps_the_pixels_that_a_network_looks_at(tmp_path, text, max_side):
    assert study_of(tmp_path, text).max_side == max_side


def test_settings_that_contradict_each_other_are_refused(tmp_path):
    with pytest.raises(InputError, match="Raise or remove `max_side`"):
        study_of(tmp_path, "{features: {pretrained: {}}, max_side: 128}")
    with pytest.raises(InputError, match="has a feature named 'hog' already"):
        study_of(tmp_path, "features: {hog: {cell: 4}, classical: {}}")


@pytest.mark.parametrize("installed", [False, True])
def test_init_writes_it_beside_the_default_features(tmp_path, monkeypatch, installed):
    monkeypatch.setattr("hoglab.workflow.starter.has_extra", lambda: installed)
    for name, image in zip("ab", noisy_images([(9, 9)] * 2), strict=True):
        (tmp_path / "set" / name).mkdir(parents=True)
        write_image(tmp_path / "set" / name / "0.png", image)
    config = yaml.safe_load(starter_config(tmp_path / "set", Path(tmp_path, "config.yaml"))[0])
    (study,) = load_config(config, str(tmp_path / "results"))[0].studies
    compared = [feature for feature, _ in study.pairs()]
    assert compared == ["hog", "scene", "object"] + ["pretrained"] * installed
