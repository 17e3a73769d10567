"""What the two stages of training share. The workflow runs each stage as a job of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import numpy as np

from hoglab.arrays import Boxes
from hoglab.detection.channels.augmented_images import AugmentedImage, AugmentedImages
from hoglab.detection.channels.proposer import Proposer

Result = TypeVar("Result")

MINING_RATION = 3
"""Mining takes this many times the proposals of a scan."""
MAX_MINED_WINDOWS = 15_000
"""Of one image. A half-trained cascade may pass so many that merging them all takes seconds."""


@dataclass(kw_only=True)
class Stage:
    """Has only those settings of `BoostedChannels` that it uses, so no other makes it run again."""

    mirror: bool
    large: bool
    shadows: float
    windows: int | None
    scales_per_octave: int
    proposals: int
    seed: int = 0

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        """From the scorer's settings."""
        own = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in settings.items() if name in own})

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
            windows = proposer.scan(image.channels, image.min_size, self.scales_per_octave)
            best = windows[np.argsort(-windows[:, 4], kind="stable")[:MAX_MINED_WINDOWS]]
            return collect(image, proposer.merged(best, image.channels, image.min_size, ration))

        return images.map(from_image, count, "mining image")
