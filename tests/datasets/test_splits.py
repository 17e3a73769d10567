import shutil

import numpy as np
import pytest

from hoglab.datasets.items import Item
from hoglab.datasets.splits import GAP, split
from small_studies import load_samples, write_stripes


def items_of(names, classes, groups=None):
    groups = names if groups is None else groups
    return [
        Item(name, name, name, classes=[str(label)], group=str(group))
        for name, label, group in zip(names, classes, groups, strict=True)
    ]


def random_names(count, rng):
    return [rng.bytes(6).hex() + "_n" for _ in range(count)]


def parts_of(items, shares, seed=0):
    return split(items, shares, str(seed), match_copies=False)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shares", [[0.75, 0.25], [0.2] * 5], ids=["test", "folds"])
def test_adding_or_removing_samples_moves_no_other(seed, shares):
    rng = np.random.default_rng(seed)
    items = items_of(random_names(810, rng), rng.integers(5, size=810))
    before = parts_of(items[:800], shares, seed)
    assert (parts_of(items, shares, seed)[:800] == before).all()
    assert (parts_of(items[10:800][::-1], shares, seed)[::-1] == before[10:]).all()
    assert np.bincount(before) / 800 == pytest.approx(shares, abs=0.045)


def test_numbered_files_are_shared_out_exactly_and_by_the_seed():
    items = items_of([f"IMG_{n:04}" for n in range(100)], [0] * 100)
    first, second = (parts_of(items, [0.75, 0.25], seed) for seed in (0, 1))
    assert first.sum() == second.sum() == 25
    assert (first & second).sum() < 15


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_every_class_is_in_every_part(seed):
    rng = np.random.default_rng(seed)
    class_of_group = np.repeat(np.arange(5), [3, 4, 7, 20, 60])
    groups = np.repeat(np.arange(len(class_of_group)), rng.geometric(0.3, len(class_of_group)))
    labels = class_of_group[groups]
    parts = parts_of(items_of(random_names(len(groups), rng), labels, groups), [1 / 3] * 3, seed)
    assert len(set(zip(groups, parts, strict=True))) == len(class_of_group)
    assert len(set(zip(labels, parts, strict=True))) == 5 * 3
    assert np.bincount(parts) / len(parts) == pytest.approx([1 / 3] * 3, abs=0.11)


@pytest.mark.parametrize("seed", range(10))
def test_a_huge_group_and_a_class_of_one_group_train(seed):
    groups = np.r_[[0] * 40, 1:61, [61] * 3]
    items = items_of([f"{n}" for n in range(103)], groups == 61, groups)
    parts = parts_of(items, [0.75, 0.25], seed)
    assert not parts[:40].any() and not parts[-3:].any()
    assert 17 <= parts.sum() <= 34


@pytest.mark.parametrize("count", [31, 71, 333])
def test_one_long_clip_with_boxes_gives_up_its_end_after_a_gap(count):
    frames = items_of([f"{n}" for n in range(count)], [0] * count, ["clip"] * count)
    for frame in frames:
        frame.has_boxes = True
    held = round(0.2 * count)
    assert (
        parts_of(frames, [0.8, 0.2]).tolist() == [0] * (count - held - 5) + [GAP] * 5 + [1] * held
    )


def test_moving_the_data_or_relabelling_a_file_keeps_every_side(tmp_path):
    def sides(folder):
        parts = load_samples(folder, train="train")[:2]
        pairs = (zip(part.sources, part.folds.fold, strict=True) for part in parts)
        return {source.partition("/train/")[2]: fold for one in pairs for source, fold in one}

    write_stripes(tmp_path / "here/train", count=80, side=16)
    (tmp_path / "here/train/down/0.png").rename(tmp_path / "here/train/down/odd.png")
    before = sides(tmp_path / "here")
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    (moved / "train/down/odd.png").rename(moved / "train/across/odd.png")
    before["across/odd.png"] = before.pop("down/odd.png")
    assert sides(moved) == before
