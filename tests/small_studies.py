"""Tiny generated data sets for the tests that run the workflow."""

import re
from collections import Counter
from types import SimpleNamespace

import numpy as np

from hoglab.data.images import write_image
from hoglab.datasets.audit import Audit
from hoglab.datasets.photo_sets import load_test_photos, load_training_photos
from hoglab.datasets.samples import Samples
from hoglab.datasets.sampling import load_test_samples, load_training_samples
from hoglab.workflow.config.loading import load_config


def write_stripes(folder, names=("across", "down"), count=24, side=24, seed=0):
    """Noisy stripes, at another angle for each class."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side]
    for number, name in enumerate(names):
        angle = np.pi * number / len(names)
        (folder / name / "deeper").mkdir(parents=True)
        for index in range(count):
            wave = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 7))
            image = (128 + 30 * wave + rng.normal(0, 30, x.shape)).clip(0, 255).astype(np.uint8)
            write_image(folder / name / ("deeper" if index % 2 else "") / f"{index}.png", image)


def planned_jobs(output):
    """From Snakemake's output: how many jobs have each log, as `study/rule/wildcards`."""
    logs = re.findall(r"log: results/(\S+)/logs/(\S+)\.log", output)
    return Counter(f"{study}/{job}" for study, job in logs)


def study_of(folder, settings):
    config, _ = load_config({"data_dir": str(folder), "studies": [settings]}, folder / "results")
    return config.studies[0]


def data_settings(folder, settings):
    study = study_of(folder, settings)
    derived = {key: getattr(study, key) for key in ("sets_test_aside", "validation_name")}
    return study.model_dump(exclude={"features", "classifiers", "scorers"}) | derived


def load_samples(folder, **keys):
    """Run both data jobs of a classify study. Gives its training and test samples and its audit."""
    study = {"name": "s", "task": "classify", "features": ["tiny"] * ("vectors" not in str(keys))}
    job = data_settings(folder, study | keys)
    training, testing = folder / "work/train", folder / "work/test"
    load_training_samples({key: job[key] for key in job if key != "test"}, training)
    load_test_samples(job, training, testing)
    return Samples.load(training), Samples.load(testing), Audit.load(testing)


def load_photos(folder, **keys):
    """Run both data jobs of a detect study."""
    job = data_settings(folder, {"name": "toy", "task": "detect", "scorers": ["hog"]} | keys)
    tests = job.pop("test").values()
    data = load_training_photos(job, folder / "scenes")
    data.audit.save(folder / "work")
    audit = Audit.load(folder / "work")
    tests = load_test_photos(tests, data.training.classes, audit) or data.set_aside
    return SimpleNamespace(**vars(data) | {"audit": audit}, tests=tests, left_out=audit.left_out)
