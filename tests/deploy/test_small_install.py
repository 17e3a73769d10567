"""Models run with only the packages of envs/small.txt. Every other one is made unimportable."""

import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
from PIL import Image

from video_files import save_video

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released"

USE_MODELS = """
import sys
hidden, *commands = sys.argv[1:]
sys.modules.update(dict.fromkeys(hidden.split()))
from hoglab.cli import main
for command in commands:
    main(command.split("|"), standalone_mode=False)
"""


def test_detectors_and_classifiers_run(run, tmp_path):
    listed = (ROOT / "envs" / "small.txt").read_text().splitlines()
    small = {*listed, "hoglab", "llvmlite"}
    hidden = [
        module
        for module, packages in packages_distributions().items()
        if small.isdisjoint(package.lower().replace("_", "-") for package in packages)
        and module not in sys.stdlib_module_names
    ]
    assert {"onnxruntime", "scipy", "sklearn", "snakemake"} <= set(hidden)
    pixels = np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.tif")
    save_video(tmp_path / "b.mp4", [pixels] * 2)
    detectors = ["face", *RELEASED.glob("detectors/*.npz")]
    classifiers = [*RELEASED.glob("three-classes/*.npz")]
    commands = [f"detect|{model}|a.tif|b.mp4|--out|out" for model in detectors]
    commands += ["detect|face|a.tif|--format|coco"]
    commands += [f"classify|{model}|a.tif" for model in classifiers]
    done = run(sys.executable, "-c", USE_MODELS, " ".join(hidden), *commands, cwd=tmp_path)
    assert done.stderr.count("Frames: 3.") == len(detectors)
    assert done.stdout.count("image,label,score") == len(classifiers)
