from dataclasses import replace

import numpy as np
import pytest

from hoglab.data.photos import Photo
from hoglab.evaluation.detection_metrics import Curve, measure, resample
from hoglab.evaluation.matching import FALSE_ALARM, IGNORED, Protocol, match, rank, split_by_outcome


def photo(boxes=(), ignored=()):
    return Photo(
        None, (500, 500), *(np.reshape(b, (-1, 4)).astype(float) for b in (boxes, ignored))
    )


def random_scene(seed, count=30):
    random = np.random.default_rng(seed)

    def boxes(most):
        return random.integers((0, 0, 30, 30), (200, 200, 90, 90), (random.integers(most), 4))

    photos = [photo(boxes(6), boxes(2)) for _ in range(count)]
    found = []
    for one in photos:
        near = np.vstack([one.boxes, one.boxes, one.ignored])
        places = np.vstack([near + random.normal(0, 5, near.shape), boxes(150 if seed else 4)])
        scores = random.random(len(places)) + 0.5 * (np.arange(len(places)) < len(one.boxes))
        found.append(np.column_stack([places.round(2), scores]))
    return found, photos


def test_the_miss_rate_agrees_with_trying_every_threshold():
    found, photos = random_scene(0)
    points = [(0, 1)]
    for threshold in np.vstack(found)[:, 4]:
        parts = [
            split_by_outcome(boxes[boxes[:, 4] >= threshold], one, Protocol())
            for boxes, one in zip(found, photos, strict=True)
        ]
        false, hits, misses = (
            sum(len(part[key]) for part in parts) for key in ("false_alarms", "hits", "misses")
        )
        points.append((false / len(photos), misses / (hits + misses)))
    rates = [min(miss for at, miss in points if at <= rate) for rate in np.logspace(-2, 0, 9)]
    expected = np.exp(np.mean(np.log(rates)))
    assert measure(found, photos, Protocol())["miss_rate"] == pytest.approx(expected)


def test_ap_is_the_area_under_the_envelope():
    truth = [[100 * place, 0, 50, 50] for place in range(4)]
    places = [truth[0], truth[0], [0, 300, 50, 50], truth[1], truth[2]]
    found = np.column_stack([places, [5, 4, 3, 2, 1]])
    assert measure([found], [photo(truth)], Protocol())["ap"] == pytest.approx((1 + 0.6 + 0.6) / 4)


def test_a_second_claim_is_false_for_voc_and_takes_a_free_box_for_caltech():
    one = photo([[0, 0, 50, 50], [10, 0, 50, 50]], ignored=[[200, 200, 200, 200]])
    found = np.array([[0, 0, 50, 50, 3], [2, 0, 50, 50, 2], [250, 250, 20, 20, 1]], float)
    assert match(found, one, Protocol(), "voc").tolist() == [0, FALSE_ALARM, IGNORED]
    assert match(found, one, Protocol(), "caltech").tolist() == [0, 1, IGNORED]


def test_an_aspect_forgives_the_width():
    one, found = photo([[0, 0, 100, 100]]), np.array([[30.0, 0, 40, 100, 1]])
    assert match(found, one, Protocol()).tolist() == [FALSE_ALARM]
    assert match(found, one, Protocol(aspect=0.41)).tolist() == [0]


def test_no_detections_and_perfect_ones():
    photos = [photo([[0, 0, 9, 9]]), photo()]
    nothing = [np.empty((0, 5))] * 2
    assert measure(nothing, photos, Protocol()) == {"miss_rate": 1, "ap": 0}
    assert np.isfinite(Curve.of(rank(nothing, photos, Protocol())).threshold_for(0.1, -4))
    perfect = [np.array([[0, 0, 9, 9, 1.0]]), nothing[0]]
    assert measure(perfect, photos, Protocol()) == {"miss_rate": 0, "ap": 1}


@pytest.mark.parametrize("rate", [0.001, 0.1, 1, 100])
def test_the_threshold_keeps_every_hit_that_the_rate_allows(rate):
    curve = Curve.of(rank(*random_scene(0), Protocol()))
    point = curve.point_at(curve.threshold_for(rate, -100))
    assert curve.false_alarm_rate[point] <= rate
    assert curve.hits[point] == curve.hits[curve.false_alarm_rate <= rate].max()


def test_without_false_alarms_the_threshold_keeps_a_margin_under_the_weakest_hit():
    ranking = rank([np.array([[0, 0, 9, 9, 10.0]])], [photo([[0, 0, 9, 9]])], Protocol())
    assert Curve.of(ranking).threshold_for(0.1, floor=-4) == 3


def test_a_bootstrap_sample_is_the_metric_of_repeated_photos():
    found, photos = random_scene(0)
    repeats = np.random.default_rng(0).multinomial(30, np.full(30, 1 / 30))
    drawn = np.repeat(np.arange(30), repeats)
    expected = measure([found[at] for at in drawn], [photos[at] for at in drawn], Protocol())
    assert resample(found, photos, Protocol(), "ap")[0] == pytest.approx(expected["ap"])


def test_a_difficult_object_excuses_only_detections_that_fit_it():
    one = photo([[0, 0, 50, 50], [100, 100, 300, 300]]).ignore(np.array([False, True]))
    inside, fitting = [[150, 150, 40, 40, 3], [250, 250, 40, 40, 2]], [100, 100, 300, 290, 4]
    found = np.array([fitting, *inside, [0, 0, 50, 50, 1]], float)
    assert measure([found], [one], Protocol())["ap"] == pytest.approx(1 / 3)


def test_copies_in_a_group_do_not_narrow_the_interval():
    found, photos = random_scene(0)
    copies = [replace(one, group=f"clip {at}") for at, one in enumerate(photos)] * 5
    alone = resample(found, photos, Protocol(), "ap")
    assert resample(found * 5, copies, Protocol(), "ap") == pytest.approx(alone)
    assert resample(found * 5, photos * 5, Protocol(), "ap").std() < 0.6 * alone.std()
