"""The `pretrained` feature against timm in PyTorch, from pixels to an embedding, on one thread.

    python benchmarks/pretrained.py PHOTOS [MODEL]...

PHOTOS is a folder of class folders. Each MODEL, a classify study's file, is timed on them too,
from pixels to a label. It needs the `deep` extra.
"""

import sys
from functools import partial
from pathlib import Path

from timing import best_seconds, print_ratio  # isort: skip

import PIL.Image
import timm
import torch

import hoglab
from hoglab.data.images import read_image, to_rgb
from hoglab.deep.backbones import Backbone
from hoglab.features.pretrained import Pretrained
from hoglab.parallel import set_threads

PHOTOS = 8


def main(folder: str, *models: str) -> None:
    set_threads(1)
    paths = sorted(Path(folder).glob("*/*.jpg"))
    images = [read_image(path) for path in paths[:: len(paths) // PHOTOS][:PHOTOS]]
    feature = Pretrained().fit(images)
    network = Backbone.find(feature.model).build(img_size=feature.side)
    prepare = timm.data.create_transform(feature.side, interpolation="bicubic")

    @torch.inference_mode()
    def embed_with_timm(batch_size: int) -> None:
        pixels = torch.stack([prepare(PIL.Image.fromarray(to_rgb(image))) for image in images])
        for batch in pixels.split(batch_size):
            network(batch)

    contenders = {f"timm in batches of {n}": partial(embed_with_timm, n) for n in (1, PHOTOS)}
    seconds = best_seconds({"hoglab": partial(feature.transform, images)} | contenders, rounds=3)
    for peer in contenders:
        print_ratio("A photo", seconds["hoglab"] / PHOTOS, peer, seconds[peer] / PHOTOS)
    labellers = {model: partial(hoglab.load(model).predict, images) for model in models}
    for model, spent in best_seconds(labellers, rounds=3).items():
        megabytes = Path(model).stat().st_size / 1e6
        print(f"{model}: {spent / PHOTOS * 1e3:.0f} ms a photo, {megabytes:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
