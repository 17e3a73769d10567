import subprocess

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def run():
    """Run a command that must succeed. Gives the finished process."""

    def run(*command, **options):
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
        return done

    return run


@pytest.fixture
def folder(tmp_path):
    """A working directory with a space in its name, and generated photos of two classes."""
    folder = tmp_path / "my study"
    rng = np.random.default_rng(0)
    for name, bright in (("left", np.s_[:, :8]), ("top", np.s_[:8])):
        (folder / "photos" / name).mkdir(parents=True)
        for index in range(15):
            pixels = rng.integers(0, 200, (16, 16), np.uint8)
            pixels[bright] += 55
            Image.fromarray(pixels).save(folder / "photos" / name / f"{index}.png")
    return folder


@pytest.fixture
def study():
    """The quickest study of that folder."""
    return {
        "name": "sides",
        "task": "classify",
        "train": {"images": "photos"},
        "features": {"intensity": {}},
        "classifiers": {"knn": {"k": 3}},
    }
