"""The detectors that come with hoglab, against their model cards."""

import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from skimage.data import astronaut

from hoglab.cli import main
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import overlaps
from hoglab.data.images import read_image
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.model_file import SHIPPED, SHIPPED_FOLDER, load
from onnx_only import run_exported


@pytest.fixture
def street(shared_data):
    return read_image(shared_data / "tud-campus/img1/000001.jpg")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_ready_model_is_small_and_finds_nothing_in_nothing(name):
    assert (SHIPPED_FOLDER / f"{name}.npz").stat().st_size < 2 * 10**6
    assert (SHIPPED_FOLDER / f"{name}.md").is_file()
    for shape in ((1, 1), (3, 500, 3), (240, 320), (240, 320, 3)):
        assert load(name).detect(np.full(shape, 90, np.uint8)).shape == (0, 5)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_threshold_only_filters_the_candidates(name):
    detector, photo = load(name), astronaut()[:400]
    everything = detector.detect(photo, -np.inf)
    middle = np.median(everything[:, 4])
    kept = everything[everything[:, 4] >= middle]
    np.testing.assert_array_equal(detector.detect(photo, middle), kept)
    assert 0 < len(kept) < len(everything)


def test_pedestrians_are_found_without_waiting_for_numba():
    program = (
        "import sys; sys.modules['numba'] = None; import hoglab, skimage.data; "
        "print(len(hoglab.load('pedestrian').detect(skimage.data.camera(), -9)))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) > 1


def test_the_pedestrian_model_meets_its_card(shared_data):
    folder, detector = shared_data / "inria/test", load("pedestrian")
    test = read_labelled_photos(folder / "images", folder / "annotations").photos
    found = [detector.detect(photo.read(), -np.inf) for photo in test]
    assert measure(found, test, Protocol(0.5, 0.41))["miss_rate"] == pytest.approx(0.111, abs=0.005)


def test_min_size_finds_the_same_people_in_a_smaller_or_larger_frame(street):
    detector = load("pedestrian")
    usual = detector.detect(street)[:3, :4]
    for zoom, frame in (0.5, street[::2, ::2]), (3, street.repeat(3, 0).repeat(3, 1)):
        found = detector.detect(frame, min_size=100 * zoom)
        assert overlaps(usual * zoom, found).max(axis=1).min() > 0.7


def test_the_exported_pedestrian_model_agrees_with_detect(street, tmp_path):
    CliRunner().invoke(main, ["export", "pedestrian", str(tmp_path / "model.onnx")])
    frames = [street, street.repeat(2, 0).repeat(2, 1)]
    for frame, found in zip(frames, run_exported(tmp_path / "model.onnx", frames)[0], strict=True):
        assert len(found) >= 3
        np.testing.assert_allclose(found[:, :5], load("pedestrian").detect(frame), atol=0.02)


def test_a_face_is_found_when_the_frame_cuts_30_percent_of_it():
    detector, photo = load("face"), astronaut()[:256:2, 100:356:2]
    ((x, y, width, height, _),) = detector.detect(photo).astype(int)
    across, down = round(0.3 * width), round(0.3 * height)
    for cut in (
        photo[:, x + across :],
        photo[:, : x + width - across],
        photo[y + down :],
        photo[: y + height - down],
    ):
        assert len(detector.detect(cut)) == 1
