import runpy
from pathlib import Path

import pytest
import yaml

from hoglab.workflow.config.loading import load_config

ROOT = Path(__file__).parents[2]


def test_the_reference_is_what_the_code_says():
    generator = runpy.run_path(ROOT / "docs" / "generate_config_reference.py")
    written = generator["PAGE"].read_text(encoding="utf-8")
    assert written == generator["reference"](), "run docs/generate_config_reference.py"


@pytest.mark.parametrize(
    ("file", "studies"),
    [
        ("pedestrians", {"pedestrian-crops", "pedestrians"}),
        ("faces", {"faces"}),
        ("antifaces", {"antifaces"}),
        ("scenes", {"scenes15", "scenes8"}),
    ],
)
def test_the_examples_are_valid(shared_data, file, studies):
    given = yaml.safe_load((ROOT / "examples" / f"{file}.yaml").read_text(encoding="utf-8"))
    config, _ = load_config(given | {"data_dir": str(shared_data)})
    assert studies <= {study.name for study in config.studies}
