"""The labels on annotated frames and on sheets."""

import numpy as np
import pytest

from hoglab.detection.detections import Detections
from hoglab.reporting import fonts
from hoglab.reporting.frames import draw_detections
from hoglab.reporting.sheets import Tile, draw_sheet

IMAGE = np.zeros((60, 200), np.uint8)


def drawn(name, box=(20, 30, 20, 20), image=IMAGE):
    return draw_detections(image, Detections.of(np.array([[*box, 1.0, 1]]), ["other", name]))


@pytest.mark.parametrize("names", [("é", "è"), ("λ", "β"), ("猫", "犬")])
def test_names_in_other_scripts_are_drawn(names):
    if "猫" in names and not fonts.can_draw("猫"):
        pytest.skip("this computer has no font for Chinese")
    assert not np.array_equal(*map(drawn, names))
    assert not np.array_equal(*(draw_sheet([Tile(IMAGE, name)], 60)[0] for name in names))


def test_a_name_that_no_font_has_is_drawn_as_its_number(monkeypatch):
    monkeypatch.setattr(fonts, "SYSTEM_FONTS", ("absent.ttf",))
    assert np.array_equal(drawn("血小板"), drawn("class 2"))


@pytest.mark.parametrize("box", [(-50, -50, 20, 20), (500, 500, 20, 20), (1, 1, 3, 3)])
def test_a_tag_stays_inside_any_image(box):
    assert drawn("two\nlines", box).any()
    assert drawn("a long name", box, IMAGE[:5, :5]).shape == (5, 5, 3)
