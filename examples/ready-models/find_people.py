"""Every person that DETR (Carion et al., ECCV 2020) sees in a folder of photos, as a CSV."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from transformers import DetrForObjectDetection

from hoglab.arrays import Boxes, Image
from hoglab.data.boxes import around
from hoglab.data.files import list_images
from hoglab.data.images import read_image, resize, to_rgb
from hoglab.parallel import progress

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

MODEL, REVISION = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
PIXELS = 600**2
"""Every photo is resized to this area. DETR was trained on larger ones, which take longer."""
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MIN_PROBABILITY = 0.1

torch.set_num_threads(snakemake.threads)
detr = DetrForObjectDetection.from_pretrained(MODEL, revision=REVISION, use_safetensors=True).eval()


@torch.inference_mode()
def people_in(image: Image) -> Boxes:
    """(N, 5) x, y, width, height and probability."""
    size = np.array(image.shape[1::-1])
    pixels = resize(to_rgb(image), tuple((size * math.sqrt(PIXELS / size.prod())).astype(int)))
    batch = torch.tensor((pixels[None] / 255 - MEAN) / SPREAD, dtype=torch.float32)
    answer = detr(pixel_values=batch.permute(0, 3, 1, 2))
    probabilities = answer.logits[0].softmax(1)[:, detr.config.label2id["person"]].numpy()
    centres, sizes = np.hsplit(answer.pred_boxes[0].numpy() * np.tile(size, 2), 2)
    found = np.column_stack([around(centres, sizes), probabilities])
    return found[probabilities >= MIN_PROBABILITY]


rows = [
    (path.name, *person)
    for path in progress(list_images(Path(snakemake.input.images)), "photo")
    for person in people_in(read_image(path))
]
table = pd.DataFrame(rows, columns=["file", "x", "y", "width", "height", "probability"])
table.round(3).to_csv(snakemake.output.people, index=False)
