"""Classes in the user's own module: the lab exercise as it stands, then what users do next."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import hoglab
from detection.toy_photos import write_photos
from hoglab import own_modules
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.model_file import save
from hoglab.workflow.config.checks import checked_component
from hoglab.workflow.config.loading import load_config
from hoglab.workflow.digests import _file_digest, code_digest
from hoglab.workflow.own_code import own_code
from small_studies import planned_jobs, write_stripes

pytestmark = pytest.mark.xdist_group("own method")

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial-own-method.md").read_text()
HEADER = "import numpy as np\nfrom hoglab.features.base import Feature\n"
SCORER = """
import cv2
from hoglab.detection.scorer import Scorer
from helpers import darkness

class DarkBlobs(Scorer):
    level: int = 25

    def train(self, training):
        self.area_ = np.median([photo.boxes[0, 2:].prod() for photo in training.photos])
        return self

    def candidates(self, image, min_size, threshold):
        dark = cv2.dilate(darkness(to_grey(image), self.level), np.ones((3, 3)))
        blobs = cv2.connectedComponentsWithStats(dark)[2][1:]
        return np.column_stack([blobs[:, :4], blobs[:, 4] / self.area_, np.zeros(len(blobs))])
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def run(folder, command, check=True):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
    done = subprocess.run(["sh", "-ec", command], capture_output=True, **options)
    assert (done.returncode == 0) == check, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def test_the_lab_exercise(tmp_path):
    (tmp_path / "my_features.py").write_text(blocks("python")[0])
    (tmp_path / "lab.yaml").write_text(blocks("yaml")[0])
    train, classify = blocks("sh")
    run(tmp_path, train)
    curves = pd.read_csv(tmp_path / "results/lab/tables/roc.csv")
    assert {"hog/svm", "mine/svm", "mine/svm.tuned"} <= set(curves.model)
    metrics = pd.read_csv(tmp_path / "results/lab/tables/metrics.csv", index_col=[0, 1, 2])
    assert metrics.value["mine/svm.tuned", "test", "auc"] > 0.9
    assert len(pd.read_csv(io.StringIO(run(tmp_path, classify).stdout))) > 5

    (tmp_path / "my_features.py").write_text("open('imported', 'w')")
    refusal = run(tmp_path, classify.replace("--import my_features", ""), check=False).stderr
    assert "--import my_features" in refusal
    assert not (tmp_path / "imported").exists()


def test_a_classifier_and_a_scorer_beside_a_config_in_another_folder(tmp_path):
    (code := tmp_path / "my code").mkdir()
    (code / "mine.py").write_text("".join(blocks("python")) + SCORER)
    (code / "helpers.py").write_text("darkness = lambda grey, level: (grey < level).view('u1')")
    write_stripes(tmp_path / "stripes")
    write_photos(tmp_path / "photos", 24)
    classify = {"name": "c", "task": "classify", "train": "stripes", "features": ["hog"]}
    classify["classifiers"] = {"mean": {"kind": "mine.NearestMean"}}
    detect = {"name": "d", "task": "detect", "train": {"images": "photos", "boxes": "photos.csv"}}
    detect["scorers"] = {"blobs": {"kind": "mine.DarkBlobs", "level": 22}}
    (code / "study.yaml").write_text(yaml.safe_dump({"studies": [classify, detect]}))
    run(tmp_path, "hoglab run 'my code/study.yaml'")
    metrics = pd.read_csv(tmp_path / "results/c/tables/metrics.csv", index_col=[0, 1, 2])
    assert metrics.value["hog/mean", "test", "error"] == 0
    found = run(tmp_path, "hoglab detect --import 'my code/mine.py' results/d/model.npz photos")
    assert pd.read_csv(io.StringIO(found.stdout)).image.nunique() > 12

    (code / "helpers.py").write_text("darkness = lambda grey, level: (grey <= level).view('u1')")
    jobs = planned_jobs(run(tmp_path, "hoglab run 'my code/study.yaml' -n --verbose").stdout)
    assert {"d/train_scorer-blobs", "c/train_classifier/hog/mean"} <= set(jobs)
    assert not any("extract_features" in job or "audit" in job for job in jobs)


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Writes modules in the working directory, and gives the feature `mine.Mine` from them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(own_modules, "_named", {})

    def feature(source, kind="mine.Mine", **settings):
        Path(f"{kind.partition('.')[0]}.py").write_text(HEADER + source)
        return checked_component("features", {"kind": kind, **settings}, "")

    yield feature
    own_code.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] in ("mine", "tools")]:
        del sys.modules[name]


def test_all_that_a_class_learns_is_saved_without_declarations(own):
    feature = own("""
import cv2
class Mine(Feature):
    supervised = True
    width: int = 3
    def __post_init__(self):
        self.tool, self._scale = cv2.createCLAHE(), 1
    def learn(self, images, labels):
        self.means = {label: images[label].mean() for label in np.unique(labels)}
        self._scale = 7
    def describe(self, image):
        return self._scale * self.tool.apply(image)[0, : self.width] - self.means[1]
""")
    images = np.random.default_rng(0).integers(0, 30, (2, 16, 16), np.uint8)
    save(feature.fit(images, ["a", "b"]), "model.npz")
    assert np.array_equal(hoglab.load("model.npz").transform(images), feature.transform(images))
    feature.tool_ = feature.tool
    with pytest.raises(hoglab.InputError, match=r"Mine\.tool_ holds a CLAHE.* as arrays"):
        save(feature, "model.npz")


def test_a_study_opens_a_saved_model_only_if_the_config_names_its_module(own):
    feature = own("class Mine(Feature):\n def describe(self, image): return image[0, :2]")
    classifier = Svm().fit(np.eye(2), [0, 1])
    save(ImageClassifier(classes=["a", "b"], feature=feature, classifier=classifier), "model.npz")
    del sys.modules["mine"], own_modules._named["mine"]
    write_stripes(Path("new"), count=1)
    config = {
        "studies": [{"name": "s", "task": "classify", "model": "model.npz", "apply": ["new"]}]
    }
    with pytest.raises(hoglab.InputError, match=r"imports: \[mine\]"):
        load_config(config)
    assert "mine" not in sys.modules
    assert load_config(config | {"imports": ["mine"]})[0].studies[0].model == "model.npz"


@pytest.mark.parametrize(
    ("source", "given", "message"),
    [
        ("class Mine(Feature):\n bins: int = 4", {"bins": "many"}, "bins: .*integer"),
        ("class Mine(Feature):\n bins: int = 4", {"bin": 3}, "Did you mean 'bins'"),
        ("class Mine(Feature):\n bins: int = None", {}, "bins: its default, None"),
        ("class Mine(Feature):\n def __init__(self): pass", {}, "in place of __init__"),
        ("class Mine: pass", {}, "mine has no class Mine that subclasses Feature"),
        ("x = 1 / 0", {}, r"ZeroDivisionError.*mine\.py, line 3"),
        ("def broken(:", {}, r"SyntaxError.*mine\.py, line 3"),
        ("class Mine(Feature): pass", {"kind": "random.Mine"}, r"Rename .*random\.py"),
    ],
)
def test_a_mistake_is_named_before_any_job(own, source, given, message):
    with pytest.raises(hoglab.InputError, match=message):
        own(source, **given)


@pytest.mark.parametrize("edited", ["tools/__init__.py", "tools/a.py", "tools/b.py", "unused.py"])
def test_the_digest_follows_imports_through_packages_and_functions(own, edited):
    Path("tools").mkdir()
    Path("tools/a.py").write_text("def later():\n    from . import b\n")
    for name in ("tools/__init__.py", "tools/b.py", "unused.py", "script.py"):
        Path(name).touch()
    modules = list(own("import os, tools.a\nclass Mine(Feature): pass").modules())
    before = code_digest(Path("script.py"), modules)
    Path(edited).write_text("x = 1")
    _file_digest.cache_clear()
    assert (code_digest(Path("script.py"), modules) == before) == (edited == "unused.py")
