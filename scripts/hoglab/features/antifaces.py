"""Antifaces (Keren, Osadchy and Gotsman 2001): smooth detectors that answer weakly to one class.

The paper's equations were not at hand, so this form is derived from its description.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.component import Positive, constant, fitted, require
from hoglab.errors import InputError
from hoglab.features.base import FixedSizeFeature
from hoglab.figures import Chart, Figure, Sheet

MAX_FREQUENCIES = 400
"""Detectors are smooth, so on a large patch the finer cosines are left out."""
REWEIGHTINGS = 20
HEAVIEST = 1000
"""The patches that the `largest` objective looks at in one reweighting."""
BLOCK = 2048


@dataclass(kw_only=True, eq=False)
class Antifaces(FixedSizeFeature):
    """Each detector's response to a patch of zero mean and unit norm.

    Each detector is scaled so that its root mean square response to the positive class is 1.
    The other class is not used.
    """

    supervised: ClassVar[bool] = True

    detectors: Annotated[int, Ge(1), Le(100)] = 10
    """How many detectors to learn."""
    smoothness: Positive = 0.01
    """The weight of the penalty on high frequencies. A larger value gives smoother detectors."""
    objective: Literal["mean_square", "largest"] = "mean_square"
    """Which response to the class to minimise; `largest` is slower."""
    falloff: Annotated[float, Ge(0), Le(3)] = 1.0
    """The detectors are made independent for images whose amplitude spectrum is 1 / f^falloff."""
    min_contrast: Positive = 0.5
    """A patch whose standard deviation is under this many grey levels is blank, and rejected."""

    blank_response: Positive = constant(10.0)
    """What every detector answers to a blank patch. Its true answer, 0, would be the best one."""

    detectors_: Array = fitted("detectors", "height", "width", dtype=np.float32)

    def learn(self, images: Sequence[Image], labels: Array) -> None:
        if labels.max() > 1:
            raise InputError("antifaces tell one class from the rest. Give two `classes`.")
        super().learn(images, labels)
        basis, roughness = cosine_basis(self.size_)
        if self.detectors > len(basis):
            raise InputError(
                f"detectors: patches of this size have room for {len(basis)}. "
                "Lower detectors, or set a larger size."
            )
        positives = np.flatnonzero(labels == labels.max())
        blocks = (self._normalised(images, rows) for rows in _blocks(positives))
        spectra = np.vstack([patches[~blank] @ basis.T for patches, blank in blocks])
        if not len(spectra):
            raise InputError("min_contrast: every positive sample is blank. Lower it.")
        detectors = self._find_detectors(spectra, roughness)
        spreads = np.sqrt(np.mean((spectra @ detectors.T) ** 2, axis=0))
        pixels = detectors / np.maximum(spreads, 1e-4)[:, None] @ basis
        self.detectors_ = pixels.reshape(-1, *self.size_[::-1]).astype(np.float32)

    def describe(self, image: Image) -> Array:
        return self.describe_all([image])[0]

    def describe_all(self, images: Sequence[Image]) -> Array:
        responses = np.empty((len(images), self.detectors), np.float32)
        for rows in _blocks(np.arange(len(images))):
            patches, blank = self._normalised(images, rows)
            responses[rows] = patches @ self.detectors_.reshape(self.detectors, -1).T
            responses[rows[blank]] = self.blank_response
        return responses

    def vector_length(self) -> int:
        return self.detectors

    def check(self) -> None:
        require(self.detectors_.shape[1:] == self.size_[::-1], "detectors of the patch's size")

    def is_blank(self, responses: Array) -> Array:
        return (responses == self.blank_response).all(axis=1)

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        responses = self.transform(images)
        edges = np.linspace(-12, 12, 61)
        centres = (edges[1:] + edges[:-1]) / 2
        series = {}
        for name, label in ("positives", 1), ("negatives", 0):
            for which, columns in ("first detector", [0]), ("all detectors", slice(None)):
                values = responses[(labels == label) & ~self.is_blank(responses)][:, columns]
                counts = np.histogram(values, edges)[0]
                series[f"{name}, {which}"] = centres, counts / max(values.size, 1)
        caption = "Responses to training samples: near zero for the class, and wider for the rest."
        x_label = "response, in standard deviations of the positive class"
        return [self.sheet(), Chart("responses", caption, x_label, "share", series, "steps")]

    def sheet(self) -> Sheet:
        caption = "The detectors in order. Each is smooth, and nearly orthogonal to the class."
        numbers = [str(number + 1) for number in range(self.detectors)]
        return Sheet("detectors", caption, list(self.detectors_), numbers, signed=True)

    def _normalised(self, images: Sequence[Image], rows: Array) -> tuple[Array, Array]:
        """Patches of zero mean and unit norm, and which of them are blank."""
        patches = np.array([self.grey(images[row]).ravel() for row in rows], np.float32)
        patches -= patches.mean(axis=1, keepdims=True)
        norms = np.linalg.norm(patches, axis=1)
        floor = self.min_contrast * patches.shape[1] ** 0.5
        return patches / np.maximum(norms, floor)[:, None], norms < floor

    def _find_detectors(self, spectra: Array, roughness: Array) -> Array:
        """Unit vectors in the cosine basis, each independent of those before it."""
        penalty = np.diag(self.smoothness * roughness)
        cost = spectra.T @ spectra / len(spectra) + penalty
        detectors = np.empty((0, len(roughness)))
        for _ in range(self.detectors):
            taken = np.linalg.qr((detectors / roughness**self.falloff).T)[0]
            detector = cheapest_direction(cost, taken)
            if self.objective == "largest":
                detector = _lower_largest_response(detector, spectra, penalty, taken)
            detectors = np.vstack([detectors, detector])
        return detectors


def cosine_basis(size: tuple[int, ...]) -> tuple[Array, Array]:
    """The smoothest 2-D DCT images but the constant one, as rows, and each one's k^2 + l^2."""
    width, height = size
    down, across = np.divmod(np.arange(width * height), width)
    roughness = down**2 * (width / height) + across**2 * (height / width)
    kept = np.argsort(roughness, kind="stable")[1 : MAX_FREQUENCIES + 1]
    columns = np.cos(np.pi * across[kept, None] * (np.arange(width) + 0.5) / width)
    rows = np.cos(np.pi * down[kept, None] * (np.arange(height) + 0.5) / height)
    basis = (rows[:, :, None] * columns[:, None]).reshape(len(kept), width * height)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return basis.astype(np.float32), roughness[kept]


def cheapest_direction(cost: Array, taken: Array) -> Array:
    """The unit d that minimises d.cost.d, at right angles to the orthonormal columns `taken`."""
    from scipy.linalg import eigh

    free = cost - taken @ (taken.T @ cost)
    free -= free @ taken @ taken.T
    # The taken directions now cost nothing. Make them the dearest instead.
    free += 2 * np.trace(cost) * taken @ taken.T
    direction = eigh(free, subset_by_index=[0, 0])[1][:, 0]
    return direction * np.sign(direction[np.abs(direction).argmax()])


def _lower_largest_response(start: Array, spectra: Array, penalty: Array, taken: Array) -> Array:
    """Lawson's reweighting: patches that answer strongly count for more in the next solution.

    On the unit sphere the problem is not convex, so the best step is kept rather than the last.
    """
    weights = np.ones(len(spectra), np.float32)
    detector, best, lowest = start, start, np.inf
    for _ in range(REWEIGHTINGS):
        responses = np.abs(spectra @ detector.astype(np.float32))
        cost = responses.max() ** 2 + detector @ penalty @ detector
        if cost < lowest:
            best, lowest = detector, cost
        weights *= responses + responses.mean() + 1e-12
        weights /= weights.sum()
        heavy = np.argsort(weights)[-HEAVIEST:]
        weighted = spectra[heavy] * np.sqrt(weights[heavy, None] / weights[heavy].sum())
        detector = cheapest_direction(weighted.T @ weighted + penalty, taken)
    return best


def _blocks(rows: Array) -> list[Array]:
    return [rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)]
