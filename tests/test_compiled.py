import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from hoglab.kernel_cache import FileForEachKey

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


def test_kernels_compile_once_with_a_notice_and_round_alike_from_the_cache(tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", NESTED_KERNELS]
    fresh, cached = (
        subprocess.run(command, env=variables, capture_output=True, check=True) for _ in range(2)
    )
    assert fresh.stdout == cached.stdout
    assert fresh.stderr.count(b"Compiling") == 1 and not cached.stderr


def test_a_file_that_is_edited_after_its_import_leaves_no_stale_kernel(tmp_path):
    source = "from hoglab.compiled import kernel\nGAIN = {}\n@kernel\ndef gain(): return GAIN\n"
    (tmp_path / "own.py").write_text(source.format(2))
    program = f"import own; open('own.py', 'w').write({source.format(30)!r}); print(own.gain())"
    command = [sys.executable, "-c", program]
    assert [int(subprocess.check_output(command, cwd=tmp_path)) for _ in range(2)] == [2, 30]


def test_processes_that_compile_at_once_never_get_each_others_code(tmp_path):
    """Numba's own index would give all of these the first data file."""
    keys = [(signature, processor) for signature in ("int", "float") for processor in ("a", "b")]
    together = threading.Barrier(len(keys))

    class Racing(FileForEachKey):
        def _open_for_write(self, path):
            together.wait(timeout=60)
            return super()._open_for_write(path)

    with ThreadPoolExecutor(len(keys)) as pool:
        list(pool.map(lambda key: Racing(tmp_path, "f", "source").save(key, [key]), keys))
    assert [FileForEachKey(tmp_path, "f", "source").load(key) for key in keys] == [
        [key] for key in keys
    ]
    assert FileForEachKey(tmp_path, "f", "edited source").load(keys[0]) is None
