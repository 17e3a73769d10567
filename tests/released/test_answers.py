"""Models that the first release saved keep giving the answers that it gave."""

import cv2
import numpy as np
import pytest

import hoglab
from hoglab.data.images import read_image
from hoglab.model_file import save
from released.questions import FOLDER, PINNED, SHIPPED, answers_of, path_of

ANSWERS = dict(np.load(FOLDER / "answers.npz"))
SENSITIVE = {"detectors/channels", "detectors/channels-large", *SHIPPED}


def skip_if_warps_round_differently(name):
    """Boosted trees turn one grey level into a box that moves a little, or another weak one."""
    if name in SENSITIVE and cv2.__version__ < "5.1":
        pytest.skip("these answers were pinned with OpenCV 5.1, and older ones round differently")


def assert_answers_as_released(name, model, sift_folder):
    for question, answer in answers_of(name, model, sift_folder).items():
        if answer.dtype.kind == "U":
            assert answer.tolist() == ANSWERS[question].tolist(), question
        else:  # Other processors round float32 differently, which can change a channel's byte.
            slack = 0.02 if name in SENSITIVE else 1e-3
            np.testing.assert_allclose(answer, ANSWERS[question], 1e-3, slack, err_msg=question)


@pytest.mark.parametrize("name", [*PINNED, *SHIPPED])
def test_a_released_model_answers_as_it_did_even_once_saved_again(name, sift_folder, tmp_path):
    skip_if_warps_round_differently(name)
    model = hoglab.load(path_of(name))
    assert_answers_as_released(name, model, sift_folder)
    save(model, tmp_path / "again.npz")
    assert_answers_as_released(name, hoglab.load(tmp_path / "again.npz"), sift_folder)


def test_no_pinned_model_is_missing():
    assert {question.partition(":")[0] for question in ANSWERS} == {*PINNED, *SHIPPED}


def test_the_first_pedestrian_detector_answers_as_it_did_on_real_people(shared_data):
    skip_if_warps_round_differently("pedestrian")
    image = read_image(shared_data / "inria/test/images/crop001511.jpg")
    released = [
        [275.243, 277.419, 200.74, 484.543, 3.464],
        [638.092, 276.485, 60.938, 146.907, -1.507],
        [625.775, 311.577, 48.501, 115.311, -1.788],
        [241.142, 248.031, 129.822, 314.759, -2.101],
        [469.098, 184.714, 189.258, 481.115, -2.474],
        [708.853, 467.927, 49.164, 121.325, -2.862],
        [203.496, 295.773, 138.975, 335.339, -2.945],
    ]
    found = hoglab.load(path_of("pedestrian")).detect(image, threshold=-np.inf)
    # One byte of a window that rounds the other way moves a weak, 480 px box by 0.15 px.
    np.testing.assert_allclose(found[:, :4], np.array(released)[:, :4], atol=0.25)
    np.testing.assert_allclose(found[:, 4], np.array(released)[:, 4], atol=0.02)
