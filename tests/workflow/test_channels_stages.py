"""The default scorer's stages are jobs, and each runs again only for what it uses."""

import numpy as np
import pandas as pd
import pytest

import hoglab
from detection.toy_photos import write_photos
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.channels.scorer import BoostedChannels
from small_studies import planned_jobs

pytestmark = pytest.mark.xdist_group("channels-stages")

SETTINGS = {"windows": 2000, "trees": 16, "rounds": 2, "filters": 8, "proposals": 9, "shadows": 0.2}
FIRST, SECOND = "train_network-channels-0", "train_network-channels-1"


def studies(**changes):
    train, scorers = {"images": "photos", "boxes": "photos.csv"}, {"channels": SETTINGS | changes}
    return [{"name": "toy", "task": "detect", "train": train, "seed": 3, "scorers": scorers}]


TARGET = "results/toy/work/scorers/channels/assembled.npz"


@pytest.fixture(scope="module")
def folder(folder_with_workflow, run_workflow):
    folder = folder_with_workflow
    write_photos(folder / "photos", 20)
    run_workflow(folder, studies(), TARGET, root=folder / "workflow")
    return folder


@pytest.fixture
def retrained(folder, run_workflow):
    def dry_run(**changes):
        options = TARGET, "--dry-run"
        done = run_workflow(folder, studies(**changes), *options, root=folder / "workflow")
        jobs = (job.removeprefix("toy/") for job in planned_jobs(done.stdout))
        return {job for job in jobs if job.startswith("train_")}

    return dry_run


def test_the_jobs_make_what_train_makes_with_the_seed(folder):
    training = load_training(folder / "results/toy/data/train.json")
    for photo in training.photos:
        photo.path = folder / photo.path
    staged = hoglab.load(folder / TARGET).scorer.refiner_.networks[1].weights_[0]
    for seed in (3, 4):
        direct = BoostedChannels(**SETTINGS).train(training, seed).refiner_.networks[1].weights_[0]
        assert np.array_equal(staged, direct) == (seed == 3)


def test_other_filters_keep_the_cascade(retrained):
    assert retrained(filters=12, rounds=3) == {FIRST, SECOND}


def test_one_more_network_keeps_the_others(retrained):
    assert retrained(networks=3, overlap=0.5) == {"train_network-channels-2"}


def test_a_check_of_the_photos_that_finds_the_same_retrains_nothing(folder, run_workflow):
    with (folder / "workflow/scripts/hoglab/data/annotations/voc.py").open("a") as file:
        file.write("# edited\n")
    (folder / "photos/notes.md").write_text("Taken on a Tuesday.")
    done = run_workflow(folder, studies(), TARGET, root=folder / "workflow")
    assert set(planned_jobs(done.stdout)) == {"toy/audit_photos"}


def test_editing_the_networks_training_keeps_the_cascade(folder, retrained):
    """This test and the next run last, as they spoil the results."""
    with (folder / "workflow/scripts/hoglab/neural/optimisers.py").open("a") as file:
        file.write("# edited\n")
    assert retrained() == {FIRST, SECOND}


def test_a_box_that_moved_retrains_the_cascade(folder, run_workflow):
    cascade = folder / TARGET.replace("assembled", "cascade")
    before, boxes = cascade.read_bytes(), pd.read_csv(folder / "photos.csv")
    boxes.assign(xmin=boxes.xmin + 1).to_csv(folder / "photos.csv", index=False)
    run_workflow(folder, studies(), cascade.relative_to(folder), root=folder / "workflow")
    assert cascade.read_bytes() != before
