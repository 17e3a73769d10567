"""The delivered model's answers, kept so that the next run can be compared with this one.

Answers are kept, and not figures: both runs are then scored on the samples that they share, by
today's labels and today's metric, so that a difference comes from the models alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from hoglab.arrays import Array
from hoglab.data.files import whole_or_absent


class Change(NamedTuple):
    model: str
    """The one that the previous run delivered."""
    samples: int
    before: float
    now: float


@dataclass
class Answers:
    task: str
    model: str
    classes: list[str]
    by_sample: dict[str, Array]
    """Decision values or detections, by the digest of the sample's content."""

    def change_from(
        self,
        previous: Self | None,
        digests: Sequence[str],
        score: Callable[[list[int], list[Array]], float | None],
    ) -> Change | None:
        """On one set. `score` gives the figure of some of its samples, from their answers."""
        if not previous or (previous.task, previous.classes) != (self.task, self.classes):
            return None
        shared = [at for at, digest in enumerate(digests) if digest in previous.by_sample]
        if not shared:
            return None
        before, now = (
            score(shared, [run.by_sample[digests[at]] for at in shared]) for run in (previous, self)
        )
        if before is None or now is None:
            return None
        return Change(previous.model, len(shared), before, now)

    def save(self, path: str | Path) -> None:
        answers = list(self.by_sample.values())
        with whole_or_absent(Path(path)) as partial:
            np.savez(
                partial,
                names=[self.task, self.model, *self.classes],
                digests=list(self.by_sample),
                lengths=list(map(len, answers)),
                values=np.concatenate(answers or [np.empty(0)]),
            )

    @classmethod
    def load(cls, path: str | Path) -> Self | None:
        """None before the first run."""
        if not Path(path).exists():
            return None
        with np.load(path) as saved:
            task, model, *classes = saved["names"].tolist()
            answers = np.split(saved["values"], np.cumsum(saved["lengths"]))[:-1]
            return cls(
                task, model, classes, dict(zip(saved["digests"].tolist(), answers, strict=True))
            )
