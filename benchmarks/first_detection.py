"""CPU seconds of `hoglab detect` on one photo, with nothing compiled yet, and then again.

python benchmarks/first_detection.py
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import skimage.data

PHOTO = Path(skimage.data.__file__).parent / "astronaut.png"

with TemporaryDirectory() as cache:
    for model, run in product(("pedestrian", "face"), ("first", "second")):
        before = os.times()
        command = [sys.executable, "-m", "hoglab", "detect", model, PHOTO]
        variables = os.environ | {"NUMBA_CACHE_DIR": str(Path(cache, model))}
        subprocess.run(command, env=variables, capture_output=True, check=True)
        after = os.times()
        user = after.children_user - before.children_user
        print(f"{model}, {run} run: {user + after.children_system - before.children_system:.1f} s")
