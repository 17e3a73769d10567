"""k nearest neighbours: Euclidean distance and a majority vote."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.comparing import ComparingClassifier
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
        nearest = np.argpartition(compared, self.k - 1, axis=1)[:, : self.k]
        order = np.take_along_axis(compared, nearest, axis=1).argsort(axis=1, kind="stable")
        voters = self.labels_[np.take_along_axis(nearest, order, axis=1)]
        # The bonuses sum to less than a vote, and each outweighs all the later ones.
        weights = (1 + 0.01 * 0.5 ** np.arange(self.k)) / self.k
        votes = np.zeros((len(compared), self.labels_.max() + 1))
        np.add.at(votes, (np.arange(len(compared))[:, None], voters), weights / weights.sum())
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes
