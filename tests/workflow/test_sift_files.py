import pandas as pd

import hoglab


def test_a_study_runs_on_a_folder_of_sift_files(shared_data, run_workflow, tmp_path):
    study = {
        "name": "own",
        "task": "classify",
        "train": {"images": str(shared_data / "scenes8-sift"), "exclude": ["*_resized.jpg"]},
        "folds": 2,
        "features": {"words": {"words": 20, "levels": [0, 1], "sift": {"at": "files"}}},
        "classifiers": {"svm": {"C": 10, "multiclass": "one-against-one"}},
    }
    run_workflow(tmp_path, [study])
    tables = tmp_path / "results" / "own" / "tables"
    assert len(pd.read_csv(tables / "samples.csv")) == 48
    tested = pd.read_csv(tables / "predictions.csv")
    model = hoglab.load(tmp_path / "results" / "own" / "model.npz")
    assert list(model.predict(list(tested["image"]))) == list(tested["label"])
