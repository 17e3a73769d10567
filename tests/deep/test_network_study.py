"""A study with the `network` scorer, from generated photos to an exported file."""

import json

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hoglab
from detection.toy_photos import clutter
from hoglab.cli import main
from hoglab.data.images import read_image, to_rgb, write_image
from onnx_only import run_exported

ARROW = np.array([[0, 0], [1, 0.5], [0, 1]])


def write_arrows(folder, count, seed):
    """Two classes, each of which is the other's mirror image."""
    folder.mkdir()
    random, rows = np.random.default_rng(seed), ["filename,xmin,ymin,xmax,ymax,class"]
    for number in range(count):
        image = clutter(random, (256, 192))
        for column, row in np.ndindex(3, 2):
            side, points_right = random.integers(36, 60), random.random() < 0.5
            corner = random.integers(84 - side, size=2) + np.array([85 * column, 96 * row])
            outline = corner + side * (ARROW if points_right else [1, 0] + ARROW * [-1, 1])
            cv2.fillPoly(image, [outline.astype(np.int32)], 255)
            cells = [
                f"{number}.png",
                *corner,
                *(corner + side),
                "right" if points_right else "left",
            ]
            rows.append(",".join(map(str, cells)))
        write_image(folder / f"{number}.png", image)
    folder.with_suffix(".csv").write_text("\n".join(rows))
    return {"images": folder.name, "boxes": f"{folder.name}.csv"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run_workflow):
    folder = tmp_path_factory.mktemp("arrows")
    study = {"name": "arrows", "task": "detect", "scorers": {"network": {"effort": 0.2}}}
    study["train"] = write_arrows(folder / "train", 40, seed=0)
    study["test"] = write_arrows(folder / "test", 10, seed=1)
    run_workflow(folder, [study])
    return folder


def test_mirror_images_are_told_apart_though_training_mirrors_photos(folder):
    classes = pd.read_csv(folder / "results/arrows/tables/classes.csv").query("split == 'test'")
    assert len(classes) == 2 and classes["ap"].min() > 0.85


def test_the_model_is_small_and_records_its_backbone(folder):
    path = folder / "results/arrows/model.npz"
    name, revision, licence = hoglab.load(path).scorer.origin_
    assert name.startswith("timm/") and len(revision) == 40 and licence == "apache-2.0"
    assert path.stat().st_size < 10e6


def test_the_report_has_learning_curves_and_no_checkpoint_is_left(folder):
    results = folder / "results/arrows"
    figures = " ".join(path.name for path in (results / "figures").rglob("network-*"))
    assert "losses" in figures and "learning" in figures
    assert not list(results.rglob("*.pt"))


def test_the_page_offers_the_export_and_speaks_of_no_window(folder):
    page = (folder / "results/arrows/report.html").read_text("utf-8")
    assert "hoglab export results/arrows/model.npz" in page and "Out of reach" not in page


def test_the_exported_file_agrees_with_the_model(folder):
    model, out = folder / "results/arrows/model.npz", folder / "arrows.onnx"
    assert CliRunner().invoke(main, ["export", str(model), str(out)]).exit_code == 0
    photo = to_rgb(read_image(folder / "test/0.png"))
    images = [photo, cv2.resize(photo, (901, 650)), cv2.resize(photo, (200, 150))]
    outputs, metadata = run_exported(out, images)
    detector = hoglab.load(model)
    assert json.loads(metadata["classes"]) == detector.classes
    for image, found in zip(images, outputs, strict=True):
        assert len(found) >= 3
        np.testing.assert_allclose(found, detector.detect(image), atol=0.02)
