import numpy as np
import pytest

from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import choose_shapes, out_of_reach


def boxes_of(count, aspect, heights=(60, 120), spread=0.1):
    random = np.random.default_rng(count)
    height = random.uniform(*heights, count)
    width = height * aspect * np.exp(random.normal(0, spread, count))
    return np.column_stack([np.zeros((count, 2)), width, height])


def shapes_of(*parts, **options):
    boxes = np.vstack(parts)
    return choose_shapes(boxes, np.zeros(len(boxes), int), **options)


@pytest.mark.parametrize("aspects", [[0.4], [0.5, 2], [0.3, 1, 3]])
def test_a_class_gets_as_many_shapes_as_its_boxes_have(aspects):
    shapes = shapes_of(*(boxes_of(80, aspect) for aspect in aspects))
    assert [shape.aspect for shape in shapes] == pytest.approx(aspects, rel=0.05)


def test_a_few_odd_boxes_get_no_shape():
    assert len(shapes_of(boxes_of(30, 0.5), boxes_of(8, 4))) == 1


def test_an_object_with_no_upright_also_lies_on_its_side():
    shapes = shapes_of(boxes_of(80, 3), upright=False)
    assert [shape.aspect for shape in shapes] == pytest.approx([1 / 3, 3], rel=0.05)


def test_a_rare_small_class_keeps_its_own_minimum_size():
    boxes = np.vstack([boxes_of(2000, 1), boxes_of(20, 1, (30, 40))])
    large, small = choose_shapes(boxes, np.repeat([0, 1], [2000, 20]))
    assert (large.label, small.label) == (0, 1)
    assert 55 < large.min_size < 65 and 27 < small.min_size < 33


def test_a_few_specks_do_not_set_the_minimum_size_and_are_counted_out_of_reach():
    boxes = np.vstack([boxes_of(20, 2.5, (2, 5)), boxes_of(180, 2.5, (14, 40))])
    (shape,) = shapes_of(boxes)
    assert 14 <= shape.min_size <= 18
    assert out_of_reach(Photo("plates.png", (416, 416), boxes), [shape]).mean() == 0.1


def test_tiny_objects_are_scanned_for_if_they_are_the_rule():
    assert shapes_of(boxes_of(200, 1, (7, 14)))[0].min_size <= 9


def test_specks_of_another_aspect_get_no_shape_of_their_own():
    shapes = shapes_of(boxes_of(20, 1, (2, 5)), boxes_of(160, 3, (14, 40), spread=0.25))
    assert min(shape.min_size for shape in shapes) >= 12
