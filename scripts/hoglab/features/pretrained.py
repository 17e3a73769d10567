"""The embedding of a pretrained network, which is left as it was trained."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.component import Count, fitted, require
from hoglab.data.images import to_rgb
from hoglab.deep.backbones import Backbone, BackboneName, Origin
from hoglab.deep.graph import Graph
from hoglab.features.base import Feature

TRIAL_IMAGES = 6
MAX_ROUNDING_ERROR = 0.1
"""How far 8-bit weights may move an embedding, whose length is 1, on average."""


@dataclass(kw_only=True, eq=False)
class Pretrained(Feature):
    """A timm model's embedding of the whole image, at length 1. Fitting needs the `deep` extra."""

    model: BackboneName = "timm/vit_small_patch14_dinov2.lvd142m"
    """A timm model: its name on the Hugging Face hub, or a folder."""
    side: Annotated[int, Ge(16), Le(2048)] = 224
    """Every image is resized to a square of this side."""
    compress: bool = True
    """Whether to store the weights in 8 bits, if that hardly moves the training embeddings."""

    graph_: Array = fitted("bytes", dtype=np.uint8)
    """An ONNX file, from a uint8 RGB image of any size to its embedding."""
    origin_: Origin = fitted()
    width_: Count = fitted()

    def learn(self, images: Sequence[Image], labels: Any) -> None:
        self.learn_from(self.model, images)

    def learn_from(self, source: str | Path, images: Sequence[Image]) -> None:
        """`source` is `model`, or the folder that a workflow has fetched it into."""
        backbone = Backbone.find(source)
        # Only fitting needs PyTorch.
        from hoglab.deep.compression import with_byte_weights
        from hoglab.deep.embedding import embedding_graph

        graph = Graph(embedding_graph(backbone, self.side))
        step = math.ceil(len(images) / TRIAL_IMAGES)
        trial = [to_rgb(images[index]) for index in range(0, len(images), step)]
        embeddings = _embed(graph, trial)
        if self.compress:
            small = Graph(with_byte_weights(graph.serialised))
            error = np.linalg.norm(_embed(small, trial) - embeddings, axis=1).mean()
            logging.getLogger("hoglab").info("8-bit weights move an embedding by %.3f", error)
            graph = small if error <= MAX_ROUNDING_ERROR else graph
        self.graph_, self._graph = graph.serialised, graph
        self.origin_, self.width_ = backbone.origin, embeddings.shape[1]

    def describe(self, image: Image) -> Array:
        """One image to a thread: in a batch, its neighbours could change its rounding."""
        return self._graph.run(to_rgb(image))[0]

    def vector_length(self) -> int:
        return self.width_

    def input_side(self) -> int:
        return self.side

    def check(self) -> None:
        outputs = self._graph.check(np.zeros((8, 8, 3), np.uint8))
        require([output.shape for output in outputs] == [(self.width_,)], "one embedding")

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.graph_)


def _embed(graph: Graph, images: list[Image]) -> Array:
    return np.array([graph.run(image)[0] for image in images])
