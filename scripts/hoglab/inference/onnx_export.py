"""`hoglab export`: a model as one ONNX file, for programs that have only an ONNX runtime."""

from pathlib import Path
from typing import Any

from hoglab.classifiers.export import export_classifier
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.data.files import whole_or_absent
from hoglab.detection.detector import Detector
from hoglab.detection.network.export import export_detector
from hoglab.detection.network.scorer import NetworkScorer
from hoglab.errors import InputError
from hoglab.features.pretrained import Pretrained
from hoglab.model_file import load

EXPORTABLE = (
    "a detector of the `network` scorer, or a classifier of the `pretrained` feature with a "
    "linear `svm`,"
)


def export_model(model: str | Path, out: Path) -> None:
    if out.suffix.lower() != ".onnx":
        raise InputError(f"{out} does not end in .onnx. Name the file to write, as in model.onnx.")
    if out.exists() and not _was_exported(out):
        raise InputError(f"{out} exists, and hoglab did not write it. Give another name.")
    if (exported := _as_onnx(load(model))) is None:
        raise InputError(
            f"{model} cannot be exported: only {EXPORTABLE} can. "
            "A study keeps each of its models in its `models` folder."
        )
    with whole_or_absent(out) as partial:
        partial.write_bytes(exported)


def _as_onnx(model: Any) -> bytes | None:
    # A user's subclass may answer in its own way.
    if isinstance(model, Detector) and type(model.scorer) is NetworkScorer:
        return export_detector(model, model.scorer)
    if isinstance(model, ImageClassifier):
        feature, svm = model.feature, model.classifier
        if type(feature) is Pretrained and type(svm) is Svm and svm.kernel == "linear":
            return export_classifier(model, feature, svm)
    return None


def _was_exported(path: Path) -> bool:
    """An ONNX file names its producer right after its version."""
    with path.open("rb") as file:
        return file.read(10)[2:] == b"\x12\x06hoglab"
