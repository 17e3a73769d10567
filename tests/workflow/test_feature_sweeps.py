import pandas as pd

from small_studies import write_stripes


def test_an_impossible_point_of_a_feature_loses_no_other(tmp_path, run_workflow):
    write_stripes(tmp_path / "photos", count=8)
    study = {
        "name": "s",
        "task": "classify",
        "train": "photos",
        "features": {
            "hog": {"cell": 6, "sweep": {"cell": [6, 20]}},
            "words": {"words": 4, "sweep": {"words": [4, 5000]}},
        },
        "classifiers": ["knn"],
    }
    run_workflow(tmp_path, [study], "sweeps")
    for feature, point, remedy in (("hog", 6, "Set cell to 12"), ("words", 4, "Lower words")):
        table = pd.read_csv(tmp_path / f"results/s/tables/sweeps/{feature}/knn.csv")
        scored = table.dropna(subset="value")[["point", "split"]].to_numpy().tolist()
        assert scored == [[point, "train"], [point, "validation"]]
        assert remedy in table.problem.dropna().item()
