"""Runs an exported file in a Python that has ONNX Runtime, NumPy and nothing else."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

PROGRAM = """
import json, sys
sys.path.append("libraries")
import numpy as np, onnxruntime
session = onnxruntime.InferenceSession(open(sys.argv[1], "rb").read())
outputs = [session.run(None, {"image": image})[0] for image in np.load("images.npz").values()]
np.savez("outputs.npz", *outputs)
print(json.dumps(session.get_modelmeta().custom_metadata_map))
"""


def run_exported(model, images):
    """The first output for each image, and the file's metadata."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "libraries").mkdir()
        for library in ("numpy", "onnxruntime"):
            installed = Path(find_spec(library).origin).parent
            (folder / "libraries" / library).symlink_to(installed)
        np.savez(folder / "images.npz", *images)
        command = [sys.executable, "-I", "-S", "-c", PROGRAM, Path(model).resolve()]
        environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert not done.returncode and not done.stderr, done.stderr
        return list(np.load(folder / "outputs.npz").values()), json.loads(done.stdout)
