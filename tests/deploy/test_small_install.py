"""Models run with only the packages of envs/small.txt. Every other one is made unimportable."""

import sys
from functools import partial
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from video_files import save_video

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released"

RUN_COMMANDS = """
import sys
from contextlib import suppress
hidden, *commands = sys.argv[1:]
sys.modules.update(dict.fromkeys(hidden.split()))
from hoglab.cli import main
for command in commands:
    with suppress(SystemExit):
        main(command.split("|"))
"""


@pytest.fixture
def run_small(run, tmp_path):
    """Runs commands whose words are joined by `|`."""
    listed = (ROOT / "envs" / "small.txt").read_text().splitlines()
    small = {*listed, "hoglab", "llvmlite"}
    hidden = [
        module
        for module, packages in packages_distributions().items()
        if small.isdisjoint(package.lower().replace("_", "-") for package in packages)
        and module not in sys.stdlib_module_names
    ]
    assert {"matplotlib", "onnx", "scipy", "sklearn", "snakemake"} <= set(hidden)
    return partial(run, sys.executable, "-c", RUN_COMMANDS, " ".join(hidden), cwd=tmp_path)


def test_a_command_that_needs_more_says_how_to_install_it(run_small):
    done = run_small("run", "export|face|face.onnx")
    assert done.stderr.count("Error: ") == done.stderr.count("with: pip install .\n") == 2


def test_detectors_and_classifiers_run(run_small, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.tif")
    save_video(tmp_path / "b.mp4", [pixels] * 2)
    detectors = ["face", *RELEASED.glob("detectors/*.npz")]
    classifiers = [*RELEASED.glob("three-classes/*.npz")]
    commands = [f"detect|{model}|a.tif|b.mp4|--out|out" for model in detectors]
    commands += ["detect|face|a.tif|--format|coco"]
    commands += [f"classify|{model}|a.tif" for model in classifiers]
    done = run_small(*commands)
    assert "Error" not in done.stderr
    assert done.stderr.count("Frames: 3.") == len(detectors)
    assert done.stdout.count("image,label,score") == len(classifiers)
