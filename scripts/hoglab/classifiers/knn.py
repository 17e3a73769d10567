"""k nearest neighbours: Euclidean distance and a majority vote."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.pairwise import PairwiseClassifier
from hoglab.compiled import kernel
from hoglab.component import Count, constant, fitted, require


@dataclass(kw_only=True, eq=False)
class NearestNeighbours(PairwiseClassifier):
    """Decision values are shares of the vote. A tie goes to the class with the nearest sample."""

    k: Count = 5
    """How many neighbours vote."""

    tie_bonus: float = constant(0.01)
    """What the nearest voter has over the others. Each later one has half as much."""
    labels_: Array = fitted("kept_", dtype=int)

    @property
    def measure(self) -> str:
        return "euclidean"

    def obstacle(self, class_sizes: Array, width: int) -> str | None:
        if self.k > class_sizes.sum():
            return f"k: {self.k} is more than the {class_sizes.sum()} samples. Lower k."
        return super().obstacle(class_sizes, width)

    def learn(self, vectors: Array, labels: Array) -> None:
        self.learn_pairwise(np.empty(0), labels)
        self.remember(vectors)

    def learn_pairwise(self, matrix: Array, labels: Array) -> None:
        self.kept_ = np.arange(len(labels))
        self.labels_ = labels

    def decide_pairwise(self, matrix: Array) -> Array:
        voters = self.labels_[nearest_columns(np.ascontiguousarray(matrix), self.k)]
        # The bonuses sum to less than a vote, and each outweighs all the later ones.
        weights = 1 + self.tie_bonus * 0.5 ** np.arange(voters.shape[1])
        votes = np.zeros((len(matrix), len(self.classes_)))
        np.add.at(votes, (np.arange(len(matrix))[:, None], voters), weights / weights.sum())
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes

    def check(self) -> None:
        super().check()
        require(self.kept_ is not None, "training rows")
        require(np.isin(self.labels_, range(len(self.classes_))).all(), "labels of its classes")


@kernel
def nearest_columns(values: Array, count: int) -> Array:
    """The columns of each row's `count` smallest values, in order. Earlier ones win ties."""
    best = np.zeros((len(values), min(count, values.shape[1])), np.int64)
    for row in range(len(values)):
        line, kept, last = values[row], best[row], best.shape[1] - 1
        bar = line[0]
        for column in range(len(line)):
            if column <= last or line[column] < bar:
                place = min(column, last)
                while place and line[column] < line[kept[place - 1]]:
                    kept[place] = kept[place - 1]
                    place -= 1
                kept[place] = column
                bar = line[kept[last]]
    return best
