"""The `pretrained` feature with real weights, in Python and in a study."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import PIL.Image
import pytest
import timm
import torch
from click.testing import CliRunner
from skimage import data
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from timm.models._hub import save_for_hf

import hoglab
from hoglab.classifiers.svm import Svm
from hoglab.cli import main
from hoglab.data.images import to_rgb, write_image
from hoglab.deep.backbones import Backbone
from hoglab.errors import InputError
from hoglab.features.pretrained import Pretrained
from onnx_only import run_exported

SMALL = "timm/mobilenetv3_small_100.lamb_in1k"
TEXTURES = {"brick": data.brick(), "grass": data.grass(), "gravel": data.gravel()}
ODD_IMAGES = [
    data.astronaut(),
    data.camera()[:200, :90],
    data.chelsea()[:1, :1],
    np.tile(data.coffee()[200:205], (1, 5, 1)),
]


def resized(image, side):
    planes = np.float32(to_rgb(image)).transpose(2, 0, 1)
    return np.dstack([PIL.Image.fromarray(plane).resize((side, side)) for plane in planes])


def timm_embeddings(network, images, side):
    mean, std = (network.pretrained_cfg[key] for key in ("mean", "std"))
    pixels = np.array([resized(image, side) for image in images]).clip(0, 255)
    batch = torch.tensor((pixels / 255 - mean) / std).float().permute(0, 3, 1, 2)
    with torch.no_grad():
        return torch.nn.functional.normalize(network.eval()(batch)).numpy()


def patches(row):
    """Eight of each texture, and their names."""
    places = [(name, left) for name in TEXTURES for left in range(0, 512, 64)]
    images = [TEXTURES[name][row : row + 64, left : left + 64] for name, left in places]
    return images, [name for name, _ in places]


def test_the_embedding_is_that_of_timm_for_any_image():
    feature = Pretrained(model=SMALL, side=128, compress=False).fit(ODD_IMAGES)
    expected = timm_embeddings(Backbone.find(SMALL).build(num_classes=0), ODD_IMAGES, 128)
    vectors = feature.transform(ODD_IMAGES)
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
    np.testing.assert_array_equal(feature.transform(ODD_IMAGES[1:2]), vectors[1:2])
    deep = ODD_IMAGES[0].astype(np.uint16) * 257
    np.testing.assert_array_equal(feature.transform([deep]), vectors[:1])


def test_a_transformer_in_a_folder_is_resized_and_compressed(tmp_path, monkeypatch):
    torch.manual_seed(0)
    layers = {"depth": 1}
    network = timm.create_model("vit_tiny_patch16_224", **layers)
    save_for_hf(network, tmp_path, model_args=layers, safe_serialization=True)
    feature = Pretrained(model=str(tmp_path), side=64).fit(ODD_IMAGES)
    network = Backbone.find(tmp_path).build(num_classes=0, img_size=64)
    class_token = timm_embeddings(network, ODD_IMAGES, 64)
    network.global_pool = "avg"
    expected = np.hstack([class_token, timm_embeddings(network, ODD_IMAGES, 64)]) / np.sqrt(2)
    np.testing.assert_allclose(feature.transform(ODD_IMAGES), expected, atol=0.01)
    monkeypatch.setattr("hoglab.features.pretrained.MAX_ROUNDING_ERROR", 0)
    assert clone(feature).fit(ODD_IMAGES).graph_.size > 3 * feature.graph_.size


def test_a_side_that_the_network_cannot_take_is_named(tmp_path):
    layers = {"depth": 1}
    network = timm.create_model("vit_tiny_patch16_224", patch_size=32, **layers)
    save_for_hf(network, tmp_path, model_args=layers | {"patch_size": 32}, safe_serialization=True)
    with pytest.raises(InputError, match="Set `side` to 224"):
        Pretrained(model=str(tmp_path), side=16).fit(ODD_IMAGES)


def test_it_works_in_a_pipeline():
    pipeline = clone(make_pipeline(Pretrained(model=SMALL, side=64), Svm())).fit(*patches(0))
    assert pickle.loads(pickle.dumps(pipeline)).score(*patches(256)) > 0.9


@pytest.fixture(scope="module")
def results(tmp_path_factory, run_workflow):
    folder = tmp_path_factory.mktemp("textures")
    for split, row in ("train", 0), ("test", 256):
        for number, (image, name) in enumerate(zip(*patches(row), strict=True)):
            (folder / split / name).mkdir(parents=True, exist_ok=True)
            write_image(folder / split / name / f"{number}.png", image)
    study = {"name": "s", "task": "classify", "train": "train", "test": "test"}
    study["features"] = {
        "pretrained": {"model": SMALL, "side": 64},
        "tiny": {},
        "both": {"kind": "combined", "parts": ["pretrained", "tiny"], "weights": [1, 0.1]},
    }
    study["classifiers"] = {"svm": {"pca": 8, "features": ["pretrained", "both"]}}
    study["fusion"] = {"members": ["pretrained/svm", "both/svm"], "rules": ["mean"]}
    run_workflow(folder, [study])
    shutil.rmtree(folder / "results/.backbones")
    return folder / "results/s"


def test_a_study_joins_it_with_other_features(results):
    metrics = pd.read_csv(results / "tables/metrics.csv").query("split == 'test'")
    errors = metrics.query("metric == 'error'").set_index("model")["value"]
    assert errors[["pretrained/svm", "both/svm", "fusion/mean"]].max() < 0.1


def test_the_model_records_its_backbone_and_needs_no_pytorch(results):
    model = results / "models/pretrained/svm.npz"
    name, revision, licence = hoglab.load(model).feature.origin_
    assert (name, len(revision), licence) == (SMALL, 40, "apache-2.0")
    program = "import sys; sys.modules.update(torch=None, timm=None); import hoglab.__main__"
    photo = results.parents[1] / "test/brick/0.png"
    output = subprocess.check_output([sys.executable, "-c", program, "classify", model, photo])
    assert b",brick," in output


def test_the_exported_file_agrees_with_the_model(results, tmp_path):
    path, out = results / "models/pretrained/svm.npz", tmp_path / "model.onnx"
    assert CliRunner().invoke(main, ["export", str(path), str(out)]).exit_code == 0
    images = [to_rgb(image) for image in (*ODD_IMAGES, *patches(256)[0][::4])]
    outputs, metadata = run_exported(out, images)
    assert json.loads(metadata["classes"]) == list(TEXTURES)
    np.testing.assert_allclose(outputs, hoglab.load(path).predict_proba(images), atol=2e-3)
