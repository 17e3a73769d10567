from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from PIL import Image

from hoglab import cli
from hoglab.workflow.config.loading import load_config

YOLO_SET = Path(__file__).parents[1] / "data/cases/dataset-root/set"


def initialised(path, dataset):
    """The study of the config that `hoglab init` writes, checked as a run would check it."""
    result = CliRunner().invoke(cli.main, ["init", path, "--dataset", str(dataset)])
    assert result.exit_code == 0, result.output
    given = yaml.safe_load(Path(path).read_text(encoding="utf-8"))
    (study,) = load_config(given, given.get("pathvars", {}).get("results", "results"))[0].studies
    return study


def make_classes(folder):
    for name in ("cat", "dog"):
        (folder / name).mkdir(parents=True)
        Image.new("L", (9, 9)).save(folder / name / "1.png")


@pytest.mark.parametrize("dataset", [YOLO_SET, YOLO_SET / "data.yaml"])
def test_boxes_make_a_detect_study(tmp_path, monkeypatch, dataset):
    monkeypatch.chdir(tmp_path)
    study = initialised("config.yaml", dataset)
    assert (study.name, study.task) == ("set", "detect")
    assert study.train.images == str(YOLO_SET / "train/images")


@pytest.mark.parametrize(
    ("folder", "name"), [("Pets: d'été #2", "pets-d-été-2"), ("2024", "2024"), ("no", "no")]
)
def test_folders_of_any_name_make_a_classify_study(tmp_path, monkeypatch, folder, name):
    make_classes(tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    study = initialised("config.yaml", folder)
    assert (study.name, study.task, study.train.images) == (name, "classify", folder)


def test_results_go_beside_a_data_set_that_is_the_working_folder(tmp_path, monkeypatch):
    make_classes(tmp_path / "pets")
    monkeypatch.chdir(tmp_path / "pets")
    assert initialised("config.yaml", ".").name == "pets"
    assert str(tmp_path / "pets-results") in Path("config.yaml").read_text()


def test_nothing_is_written_for_an_unknown_layout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(cli.main, ["init", "--dataset", "."])
    assert "no photos with labels" in result.output
    assert not list(tmp_path.iterdir())
