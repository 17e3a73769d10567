"""Studies with the user's own validation and test sets, through the workflow."""

import pandas as pd

from detection.toy_photos import write_photos
from hoglab.datasets.samples import SHRUNK, Samples
from small_studies import planned_jobs, write_stripes


def test_editing_a_detectors_test_photos_leaves_its_training_alone(tmp_path, run_workflow):
    write_photos(tmp_path / "train", 12)
    write_photos(tmp_path / "zoo", 3, seed=1)
    train, zoo = ({"images": name, "boxes": f"{name}.csv"} for name in ("train", "zoo"))
    studies = [{"name": "s", "task": "detect", "train": train, "test": {"zoo": zoo}}]
    run_workflow(tmp_path, studies, "data")
    splits = pd.read_csv(tmp_path / "results/s/tables/samples.csv")["split"]
    assert set(splits) == {"train", "validation", "zoo"}

    (tmp_path / "zoo/0.png").unlink()
    rerun = planned_jobs(run_workflow(tmp_path, studies, "data", "--dry-run").stdout)
    assert set(rerun) == {"s/audit_test_photos", "s/draw_photos"}
    for_model = planned_jobs(run_workflow(tmp_path, studies, "results/s/model.npz", "-n").stdout)
    assert "s/choose_detector" in for_model
    assert not any("test" in job or "audit" in job for job in for_model)


def test_a_validation_set_with_no_test_set_is_reported_once_by_its_name(tmp_path, run_workflow):
    write_stripes(tmp_path / "train", count=8, side=72)
    write_stripes(tmp_path / "val", count=4, side=72, seed=1)
    study = {"name": "s", "task": "classify", "train": "train", "features": ["hog"]}
    study["validation"] = {"images": "val", "name": "val"}
    study["classifiers"] = {"knn": {"sweep": {"k": [1, 3]}}}
    study |= {"max_side": 24, "near_duplicates": None}
    run_workflow(tmp_path, [study])
    samples = tmp_path / "results/s/work/samples"
    assert (Samples.load(samples / "train").places[:, 0] == SHRUNK).all()
    assert {path.name for path in samples.iterdir()} == {"train", "test"}, "no shrunk photo stays"
    for table in ("metrics", "sweeps", "samples"):
        rows = pd.read_csv(tmp_path / f"results/s/tables/{table}.csv")
        assert set(rows["split"]) == {"train", "val"} and not rows.duplicated().any()
    assert "There is no test set" in (tmp_path / "results/s/report.html").read_text("utf-8")

    write_stripes(tmp_path / "test", count=4, seed=2)
    rerun = planned_jobs(run_workflow(tmp_path, [study | {"test": "test"}], "-n").stdout)
    assert "s/score_tests" in rerun and "s/load_samples" not in rerun
