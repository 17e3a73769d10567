"""The wheel, installed read-only in a new environment whose path has a space."""

import csv
import os
import shutil
import site
import sys
import venv
import zipfile
from pathlib import Path

import pytest
import skimage.data
import yaml

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip")
# Root writes to read-only folders unless it gives that right up.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def hoglab(wheel, tmp_path_factory, run):
    """Runs the installed command. Only its dependencies are borrowed from this environment."""
    if AS_A_USER and not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv to make a folder read-only")
    home = tmp_path_factory.mktemp("home")
    environment = home / "new environment"
    venv.create(environment, symlinks=True)
    run(*PIP, "--python", environment, "install", "--no-deps", "--no-index", wheel)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    run("chmod", "-R", "a-w", environment)
    installed = set(environment.rglob("*"))
    variables = {"HOME": str(home), "PATH": os.defpath}

    yield lambda *arguments, cwd: run(
        *AS_A_USER, environment / "bin" / "hoglab", *arguments, cwd=cwd, env=variables
    )

    assert set(environment.rglob("*")) == installed
    run("chmod", "-R", "u+w", environment)


def test_the_wheel_holds_the_workflow_and_the_library_once(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    workflow = [ROOT / "Snakefile", *ROOT.glob("rules/**/*.*"), *ROOT.glob("scripts/*.py")]
    workflow += [*ROOT.glob("profiles/*/*"), ROOT / "envs" / "hoglab.yaml"]
    assert {f"hoglab/workflow/{file.relative_to(ROOT)}" for file in workflow} <= set(names)
    assert [name for name in names if name.endswith("cli.py")] == ["hoglab/cli.py"]


def test_init_writes_the_demo_and_run_accepts_it(hoglab, folder):
    hoglab("init", cwd=folder)
    assert (folder / "config.yaml").read_text() == (ROOT / "config.yaml").read_text()
    assert "generate_demo" in hoglab("run", "config.yaml", "--dry-run", cwd=folder).stdout


def test_a_study_runs_and_its_model_classifies(hoglab, folder, study):
    (folder / "my study.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    hoglab("run", "my study.yaml", cwd=folder)
    assert "sides/report.html" in (folder / "results" / "report.html").read_text()

    listing = hoglab("classify", "results/sides/model.npz", "photos", cwd=folder).stdout
    rows = list(csv.DictReader(listing.splitlines()))
    assert len(rows) == 30
    assert all(Path(row["image"]).parent.name == row["label"] for row in rows)

    hoglab("run", "my study.yaml", "--report", "snakemake.html", cwd=folder)
    page = (folder / "snakemake.html").read_text()
    caption = (ROOT / "rules" / "captions" / "samples.rst").read_text()
    assert '"sides"' in page and "Features and PCA" in page
    assert f"sides: {caption.split(': ')[1][:20]}" in page


def test_the_shipped_model_finds_the_astronauts_face(hoglab, folder):
    photo = Path(skimage.data.__file__).parent / "astronaut.png"
    listing = hoglab("detect", "face", photo, cwd=folder).stdout
    best = max(csv.DictReader(listing.splitlines()), key=lambda row: float(row["score"]))
    x, y, width, height = (float(best[key]) for key in ("x", "y", "width", "height"))
    assert x < 225 < x + width < 320 and y < 120 < y + height < 220
