"""`hoglab export`: a model as one ONNX file, for programs that have only an ONNX runtime."""

from pathlib import Path
from typing import Any, cast

from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.data.files import whole_or_absent
from hoglab.detection.detector import Detector
from hoglab.detection.network.scorer import NetworkScorer
from hoglab.errors import InputError
from hoglab.features.pretrained import Pretrained
from hoglab.model_file import load


def can_export(model: Any) -> bool:
    # A user's subclass may answer in its own way.
    if isinstance(model, ImageClassifier):
        svm = model.classifier
        return type(model.feature) is Pretrained and type(svm) is Svm and svm.kernel == "linear"
    return isinstance(model, Detector) and type(model.scorer) is NetworkScorer


def export_model(model: str | Path, out: Path) -> None:
    # `onnx` is slow to import, and the report asks only `can_export`.
    from hoglab.classifiers.export import export_classifier
    from hoglab.detection.network.export import export_detector

    if out.suffix.lower() != ".onnx":
        raise InputError(f"{out} does not end in .onnx. Name the file to write, as in model.onnx.")
    if out.exists() and not _was_exported(out):
        raise InputError(f"{out} exists, and hoglab did not write it. Give another name.")
    loaded: Any = load(model)
    if not can_export(loaded):
        raise InputError(
            f"{model} cannot be exported. Two kinds of model can: a `network` detector, and the "
            "`pretrained` feature with a linear `svm`. If your study compared one, it is in the "
            "study's folder `models`."
        )
    if isinstance(loaded, Detector):
        exported = export_detector(loaded, cast(NetworkScorer, loaded.scorer))
    else:
        exported = export_classifier(loaded, loaded.feature, loaded.classifier)
    with whole_or_absent(out) as partial:
        partial.write_bytes(exported)


def _was_exported(path: Path) -> bool:
    """An ONNX file names its producer right after its version."""
    with path.open("rb") as file:
        return file.read(10)[2:] == b"\x12\x06hoglab"
