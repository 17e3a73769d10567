"""k nearest neighbours: Euclidean distance and a majority vote."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.comparing import ComparingClassifier
from hoglab.compiled import kernel
from hoglab.component import Count
from hoglab.errors import InputError


@dataclass(kw_only=True, eq=False)
class NearestNeighbours(ComparingClassifier):
    """Decision values are shares of the vote. A tie goes to the class with the nearest sample."""

    k: Count = 5
    """How many neighbours vote."""

    @property
    def comparison(self) -> str:
        return "euclidean"

    def learn(self, vectors: Array, labels: Array) -> None:
        self.learn_compared(np.empty(0), labels)
        self.remember(vectors)

    def learn_compared(self, compared: Array, labels: Array) -> None:
        if self.k > len(labels):
            raise InputError(f"k: {self.k} is more than the {len(labels)} samples. Lower k.")
        self.kept_ = np.arange(len(labels))
        self.labels_ = labels

    def decide_compared(self, compared: Array) -> Array:
        voters = self.labels_[least_of_rows(np.ascontiguousarray(compared), self.k)]
        # The bonuses sum to less than a vote, and each outweighs all the later ones.
        weights = (1 + 0.01 * 0.5 ** np.arange(self.k)) / self.k
        votes = np.zeros((len(compared), self.labels_.max() + 1))
        np.add.at(votes, (np.arange(len(compared))[:, None], voters), weights / weights.sum())
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes


@kernel
def least_of_rows(values: Array, count: int) -> Array:
    """The columns of each row's `count` least values, least first. Earlier ones win ties."""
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
