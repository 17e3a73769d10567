"""Each classifier against scikit-learn's, like for like: CPU seconds on one thread.

python benchmarks/classifiers.py DATA_DIR

Both sides get the same problem and tolerance, no warning is silenced, and their labels for unseen
samples are compared. A time covers fitting and then labelling, unless the row says otherwise.
"""

import timing  # noqa: F401  isort: skip

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn import ensemble, naive_bayes, neighbors, svm
from sklearn.multiclass import OneVsRestClassifier

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.solvers import coordinate_descent, smo
from hoglab.component import build
from hoglab.data.files import list_images
from hoglab.data.images import read_image
from hoglab.parallel import set_threads

Contender = Callable[[], Array]

# scikit-learn bounds the spread of the margins' errors, and our descent bounds each of them.
LINEAR_TOLERANCE = 2 * coordinate_descent.TOLERANCE


def race(title: str, ours: Contender, peers: dict[str, Contender]) -> None:
    ours()  # Loads the kernels.
    seconds, labels = _timed(ours)
    print(f"{title}: hoglab {seconds:.3f} s")
    for name, peer in peers.items():
        theirs, their_labels = _timed(peer)
        agreement = np.mean(labels == their_labels)
        print(
            f"  {name}: {theirs:.3f} s, {theirs / seconds:.1f}x, {agreement:.1%} agree", flush=True
        )


def _timed(work: Contender) -> tuple[float, Array]:
    """The best of up to five runs, in about a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        started = time.process_time()
        labels = work()
        times.append(time.process_time() - started)
    return min(times), labels


def whole_fits(vectors: Array, labels: Array, unseen: Array) -> None:
    size = "{} x {}".format(*vectors.shape)
    gamma = 1 / (2 * vectors.var(axis=0).sum())

    def run(model) -> Contender:
        return lambda: model.fit(vectors, labels).predict(unseen)

    def ours(kind: str, **settings) -> Contender:
        return run(build("classifiers", {"kind": kind, **settings}))

    def rbf(rows: Array, columns: Array) -> Array:
        lengths = (rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1)
        return np.exp(np.float32(gamma) * (2 * rows @ columns.T - lengths))

    def on_blas_gram(kernel: Callable[[Array, Array], Array], **settings) -> Contender:
        model = svm.SVC(kernel="precomputed", **settings)
        return lambda: model.fit(kernel(vectors, vectors), labels).predict(kernel(unseen, vectors))

    for cost in 0.1, 2, 100:
        settings = {"C": cost, "tol": LINEAR_TOLERANCE}
        peers = {
            "LinearSVC": run(svm.LinearSVC(loss="hinge", max_iter=10**6, **settings)),
            "SVC on a BLAS Gram matrix": on_blas_gram(np.inner, **settings),
        }
        race(f"linear svm, C = {cost}, {size}", ours("svm", C=cost), peers)
    peers = {
        "SVC": run(svm.SVC(C=2, gamma=gamma, tol=smo.TOLERANCE)),
        "SVC on a BLAS Gram matrix": on_blas_gram(rbf, C=2, tol=smo.TOLERANCE),
    }
    race(f"rbf svm, {size}", ours("svm", kernel="rbf"), peers)
    trees = ensemble.HistGradientBoostingClassifier(
        learning_rate=0.2, max_iter=100, max_depth=2, max_features=0.25, early_stopping=False
    )
    for kind, settings, peer in [
        ("boosting", {"trees": 100, "feature_share": 0.25}, trees),
        ("bayes", {}, naive_bayes.GaussianNB()),
        ("knn", {}, neighbors.KNeighborsClassifier()),
    ]:
        race(f"{kind}, {size}", ours(kind, **settings), {type(peer).__name__: run(peer)})


def solver_alone(vectors: Array, labels: Array, unseen: Array) -> None:
    """What each fold and each point of a sweep costs, since a study makes its Gram matrix once."""
    gram, products = vectors @ vectors.T, unseen @ vectors.T
    double = gram.astype(np.float64)
    model = build("classifiers", {"kind": "svm", "C": 10})
    model.set_inputs(vectors.shape[1], labels.max() + 1, None)
    peer = OneVsRestClassifier(svm.SVC(kernel="precomputed", C=10, tol=smo.TOLERANCE))

    def ours() -> Array:
        model.learn_pairwise(gram, labels)
        return winning_labels(model.decide_pairwise(products[:, model.kept_]))

    title = "svm on a given Gram matrix, {} x {}, {} classes".format(
        *vectors.shape, labels.max() + 1
    )
    race(title, ours, {"SVC": lambda: peer.fit(double, labels).predict(products)})


def interior_point(vectors: Array, labels: Array, unseen: Array) -> None:
    """Few columns, so that the classes overlap, and one of them in other units."""
    scales = np.float32([30, *[1] * 19])
    vectors, unseen = vectors[:, :20] * scales, unseen[:, :20] * scales
    model = build("classifiers", {"kind": "svm", "C": 100})
    peer = svm.SVC(kernel="precomputed", C=100, tol=smo.TOLERANCE)
    race(
        "linear svm, C = 100, {} x {}, badly scaled".format(*vectors.shape),
        lambda: model.fit(vectors, labels).predict(unseen),
        {
            "SVC on a BLAS Gram matrix": lambda: peer.fit(vectors @ vectors.T, labels).predict(
                unseen @ vectors.T
            )
        },
    )


def hog_of(folder: Path, forms: tuple[Callable, ...], **settings) -> tuple[Array, Array]:
    """Shuffled vectors and labels of a folder of classes."""
    paths = list_images(folder)
    images = [form(read_image(path)) for path in paths for form in forms]
    labels = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    vectors = build("features", {"kind": "hog", **settings}).fit(images).transform(images)
    order = np.random.default_rng(0).permutation(len(images))
    return vectors[order], labels.repeat(len(forms))[order]


if __name__ == "__main__":
    set_threads(1)
    data = Path(sys.argv[1])
    vectors, labels = hog_of(data / "cbcl/train", (np.asarray, np.fliplr), cell=4)
    for count in 1000, 10_000:
        whole_fits(vectors[:count], labels[:count], vectors[-min(count, 3000) :])
    interior_point(vectors[:1000], labels[:1000], vectors[-1000:])
    vectors, labels = hog_of(data / "scenes15/train", (np.asarray,), cell=8)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    solver_alone(vectors[:1200], labels[:1200], vectors[1200:])
