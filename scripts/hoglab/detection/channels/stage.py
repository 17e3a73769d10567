"""What the two stages of training share. The workflow runs each stage as a job of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np

from hoglab.arrays import Boxes
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmented_images import AugmentedImage, AugmentedImages
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.window import Window
from hoglab.features.channels import CELL

Result = TypeVar("Result")

CASCADE_AREAS, REFINER_AREAS = (28**2, 1100), (48**2, 4100)
"""The minimum and maximum pixels that the object covers in a window."""
LARGE_CASCADE_AREAS, LARGE_REFINER_AREAS = (36**2, 1400), (64**2, 4100)
CONTEXT = 0.19
"""The surroundings on each side of the object, as a share of the root of its area."""
MINING_RATION = 3
"""Mining takes this many times the proposals of a scan."""


@dataclass(kw_only=True)
class Stage:
    """Has only those settings of `BoostedChannels` that it uses, so no other makes it run again."""

    mirror: bool
    large: bool
    shadows: float
    windows: int
    scales_per_octave: int
    proposals: int
    seed: int = 0

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        """From the scorer's settings."""
        own = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in settings.items() if name in own})

    def cascade_window(self, shape: ObjectShape) -> Window:
        areas = LARGE_CASCADE_AREAS if self.large else CASCADE_AREAS
        return _window(shape, areas, CELL, min_side=2 * CELL)

    def refiner_window(self, shape: ObjectShape) -> Window:
        areas = LARGE_REFINER_AREAS if self.large else REFINER_AREAS
        return _window(shape, areas, 2 * CELL, min_side=12 * CELL)

    def augmented_images(self, training: TrainingSet) -> AugmentedImages:
        finest_size = self.refiner_window(training.shape).object_size[1]
        return AugmentedImages(training, finest_size, self.shadows, self.seed)

    def cascade_plan(self, images: AugmentedImages) -> tuple[int, int, int]:
        """The cascade's positives, the images they come from, and the images of a mining round."""
        positives = int(np.clip(self.windows // 30, 1000, 12_000))
        return positives, max(positives // 25, min(images.cycle, positives // 12)), positives // 30

    def mine(
        self,
        proposer: Proposer,
        images: AugmentedImages,
        count: int,
        collect: Callable[[AugmentedImage, Boxes], Result],
    ) -> Iterator[Result]:
        """What `collect` makes of each of the next `count` images and its proposals."""
        ration = MINING_RATION * self.proposals

        def from_image(image: AugmentedImage) -> Result:
            found = proposer.propose(image.channels, image.min_size, self.scales_per_octave, ration)
            return collect(image, found)

        return images.map(from_image, count, "mining")


def _window(shape: ObjectShape, areas: tuple[int, int], multiple: int, min_side: int) -> Window:
    size = np.array(shape.object_size(*areas))
    padded = size + 2 * CONTEXT * np.sqrt(size.prod()) * shape.has_context
    width, height = np.maximum(np.round(padded / multiple) * multiple, min_side).astype(int)
    return Window(
        size=(int(width), int(height)), object_size=tuple(size.tolist()), colour=shape.colour
    )
