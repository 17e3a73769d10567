import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]

# Tests run side by side, and BLAS threads that wait for a busy core slow them greatly.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("HOGLAB_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data sets are absent; set HOGLAB_DATA to their folder")
    return folder


@pytest.fixture(scope="module")
def folder_with_workflow(tmp_path_factory):
    """A new folder. Its subfolder `workflow` is a copy of the workflow, for tests to edit."""
    folder = tmp_path_factory.mktemp("own-workflow")
    for part in ("rules", "scripts", "envs"):
        shutil.copytree(ROOT / part, folder / "workflow" / part)
    shutil.copy(ROOT / "Snakefile", folder / "workflow")
    return folder


@pytest.fixture(scope="session")
def run_workflow():
    """Run Snakemake in a folder on a list of studies. Gives the finished process."""

    def run(folder, studies, *options, root=ROOT, check=True):
        (folder / "study.yaml").write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
        command = [sys.executable, "-m", "snakemake", *options, "--cores", "2"]
        command += ["--snakefile", root / "Snakefile", "--configfile", "study.yaml"]
        done = subprocess.run(
            command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert done.returncode == 0 or not check, done.stdout[-4000:]
        return done

    return run
