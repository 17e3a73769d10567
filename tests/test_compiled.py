import os
import subprocess
import sys

NESTED_KERNELS = """
import zlib
import numpy as np
from hoglab.features.channels import cut_channels

random = np.random.default_rng(0)
image = random.integers(0, 256, (200, 200, 3), np.uint8)
places = random.uniform([0, 0, 0.5, 0.5, -0.1], [200, 200, 2, 2, 0.1], (3000, 5))
cut = cut_channels(image[:, :, :1].copy(), image, (1.0, 1.0), places, 12, 20, (64.0, 48.0))
print(zlib.crc32(cut))
"""


def test_kernels_round_alike_when_freshly_compiled_and_when_cached(tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", NESTED_KERNELS]
    fresh, cached = (subprocess.check_output(command, env=variables) for _ in range(2))
    assert list(tmp_path.rglob("*.nbc"))
    assert fresh == cached
