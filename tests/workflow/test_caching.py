"""A job runs again when, and only when, something that it depends on has changed."""

import os
from contextlib import contextmanager
from copy import deepcopy

import pytest

from small_studies import planned_jobs, write_stripes

pytestmark = pytest.mark.xdist_group("caching")

STUDIES = [
    {
        "name": "one",
        "task": "classify",
        "train": {"images": "one"},
        "folds": 2,
        "features": {"hog": {"cell": 6}, "intensity": {}},
        "classifiers": {"svm": {"C": 2}, "gmm": {"K": 2, "pca": 3, "features": ["hog"]}},
    },
    {
        "name": "two",
        "task": "classify",
        "train": {"images": "two"},
        "test": {"images": "two-test"},
        "features": ["intensity"],
        "classifiers": {"knn": {"sweep": {"k": [1, 3]}}},
    },
]


@pytest.fixture(scope="module")
def folder(folder_with_workflow, run_workflow):
    """A finished run, beside its own copy of the workflow."""
    folder = folder_with_workflow
    write_stripes(folder / "one")
    write_stripes(folder / "two", seed=1)
    write_stripes(folder / "two-test", seed=2)
    run_workflow(folder, STUDIES, root=folder / "workflow")
    return folder


@pytest.fixture
def jobs(folder, run_workflow):
    def dry_run(studies=STUDIES):
        done = run_workflow(folder, studies, "--dry-run", root=folder / "workflow")
        return set(planned_jobs(done.stdout))

    return dry_run


@contextmanager
def edited(path, extra=b"\n# edited\n", older=False):
    content, status = path.read_bytes(), path.stat()
    path.write_bytes(content + extra)
    if older:
        os.utime(path, (1e9, 1e9))
    try:
        yield
    finally:
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def fitting(jobs):
    later = ("draw", "write", "compare", "choose", "test")
    return {job for job in jobs if not any(word in job for word in later)}


def test_a_second_run_does_nothing(folder, run_workflow):
    assert "Nothing to be done" in run_workflow(folder, STUDIES, root=folder / "workflow").stdout


@pytest.mark.parametrize("change", [{"K": 1}, {"K": 3, "pca": 2}], ids=["K", "swapped"])
def test_changing_k_retrains_no_svm(jobs, change):
    studies = deepcopy(STUDIES)
    studies[0]["classifiers"]["gmm"] |= change
    assert fitting(jobs(studies)) == {"one/train_classifier/hog/gmm"}


def test_spelling_out_a_default_changes_nothing(jobs):
    studies = deepcopy(STUDIES)
    studies[0]["classifiers"]["svm"] = {"kernel": "linear", "c": "2e0"}
    assert jobs(studies) == set()


def test_editing_a_plot_module_retrains_nothing(folder, jobs):
    with edited(folder / "workflow/scripts/hoglab/reporting/classify/curves.py"):
        rules = {job.split("/")[1] for job in jobs()}
    assert rules == {"write_classify_report"}


def test_editing_the_hog_code_rebuilds_only_what_uses_hog(folder, jobs):
    with edited(folder / "workflow/scripts/hoglab/features/hog.py"):
        planned = jobs()
    assert fitting(planned) == {
        *("one/fit_feature/hog", "one/extract_features/train/hog/0", "one/fit_pca/hog"),
        *("one/train_classifier/hog/svm", "one/train_classifier/hog/gmm"),
    }
    assert not any(job.startswith("two/") for job in planned)


def test_editing_a_module_that_a_classifier_imports_retrains_it(folder, jobs):
    with edited(folder / "workflow/scripts/hoglab/classifiers/solvers/coordinate_descent.py"):
        assert fitting(jobs()) == {f"one/train_classifier/{f}/svm" for f in ("hog", "intensity")}


@pytest.mark.parametrize("older", [False, True])
def test_editing_one_image_in_a_subfolder_rebuilds_only_its_study(folder, jobs, older):
    with edited(folder / "two/down/deeper/3.png", older=older):
        planned = jobs()
    assert {"two/load_samples", "two/train_classifier/intensity/knn"} <= planned
    assert not any(job.startswith("one/") for job in planned)


def test_editing_test_data_trains_sweeps_and_chooses_nothing(folder, jobs):
    with edited(folder / "two-test/down/0.png"):
        planned = {job for job in jobs() if "draw" not in job}
    assert planned == {
        *("two/load_test_samples", "two/extract_features/test/intensity/0", "two/score_tests"),
        *("two/compare_models", "two/write_classify_report"),
    }


def test_junk_beside_the_images_changes_nothing(folder, jobs):
    (folder / "one/down/.DS_Store").write_text("x")
    assert jobs() == set()


def test_jobs_run_the_code_that_was_digested(folder, run_workflow):
    """Even where another hoglab is installed. This test runs last, as it spoils the results."""
    with edited(
        folder / "workflow/scripts/hoglab/reporting/pages.py", b"\nraise OSError('own copy')"
    ):
        done = run_workflow(folder, STUDIES, root=folder / "workflow", check=False)
    assert "OSError: own copy" in done.stdout
