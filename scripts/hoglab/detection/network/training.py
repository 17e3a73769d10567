"""The training loop. Its result depends on neither the number of threads nor any interruption."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hoglab.arrays import Array, Image
from hoglab.data.files import whole_or_absent
from hoglab.data.photos import Photo
from hoglab.detection.network.loss import Targets, detection_losses
from hoglab.detection.network.model import Network, OneImage
from hoglab.detection.network.mosaics import Mosaics
from hoglab.detection.network.optimiser import Optimiser
from hoglab.detection.network.scan import Run
from hoglab.parallel import progress, thread_count

BATCHES = ((256, 16), (192, 28), (256, 16), (384, 8))
"""The side and the number of a step's images. Steps take these in turn."""
CPU_PARTS = 4
"""A CPU takes a batch in this many parts, each on a thread of its own. A GPU takes it whole."""
MOSAIC_SHARE_OF_STEPS = 0.85
CURVE_POINTS = 8
CHECKPOINT_SECONDS = 20


@dataclass
class Trainer:
    network: Network
    mosaics: Mosaics
    steps: int
    seed: int
    checkpoint: Path
    """Training goes on from this file, if it exists."""
    validate: Callable[[Run], float] | None = None

    def __post_init__(self) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.precision = torch.bfloat16 if _has_bfloat16(self.device) else torch.float32
        self.network.to(self.device, memory_format=torch.channels_last).eval()
        self.optimiser = Optimiser(self.network, self.precision)
        self.losses: list[list[float]] = []
        """The class loss and the box loss of each step so far."""
        self.validations: list[list[float]] = []
        """Steps, and what `validate` gave after them."""

    def run(self) -> None:
        self._resume()
        saved = time.monotonic()
        validated_after = {
            self.steps * (point + 1) // CURVE_POINTS for point in range(CURVE_POINTS)
        }
        part_count = CPU_PARTS if self.device.type == "cpu" else 1
        with _workers() as pool:
            first = len(self.losses)
            for step in progress(range(first, self.steps), "step", self.steps, first):
                parts = np.split(np.arange(BATCHES[step % len(BATCHES)][1]), part_count)
                answers = pool.map(partial(self._gradients, step), parts)
                gradients, totals = zip(*answers, strict=True)
                summed = [sum(each[1:], each[0]) for each in zip(*gradients, strict=True)]
                self.optimiser.step(summed, learning_rate(step, self.steps), pool.map)
                *losses, positives = np.sum(totals, axis=0).tolist()
                self.losses.append([loss / max(positives, 1) for loss in losses])
                if self.validate and step + 1 in validated_after:
                    self.validations.append([step + 1, self.validate(self._answer)])
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()

    def _draw(self, step: int, numbers: Array) -> list[tuple[Image, Photo, bool]]:
        side = BATCHES[step % len(BATCHES)][0]
        as_mosaic = step < MOSAIC_SHARE_OF_STEPS * self.steps
        randoms = (np.random.default_rng([self.seed, step, number]) for number in numbers)
        return [self.mosaics.draw(side, as_mosaic, random) for random in randoms]

    def _gradients(self, step: int, numbers: Array) -> tuple[tuple[Tensor, ...], list[float]]:
        """Of these images of a step's batch, with their totals from `detection_losses`."""
        images, photos, mirrored = zip(*self._draw(step, numbers), strict=True)
        pixels = self._tensor(np.stack(images)).to(self.precision)
        with self._autocast():
            logits, corners, cells = self.network(pixels, self._tensor(np.array(mirrored)))
        objects = self._targets([(photo.boxes, photo.labels) for photo in photos])
        ignored = self._targets([(photo.ignored, photo.ignored_labels) for photo in photos])
        class_loss, box_loss, positives = detection_losses(logits, corners, cells, objects, ignored)
        gradients = torch.autograd.grad(
            class_loss + box_loss, self.optimiser.parameters, materialize_grads=True
        )
        return gradients, [class_loss.item(), box_loss.item(), positives.item()]

    @torch.no_grad()
    def _answer(self, pixels: Array) -> list[Array]:
        with self._autocast():
            return [output.cpu().numpy() for output in OneImage(self.network)(self._tensor(pixels))]

    def _targets(self, of_images: list[tuple[Array, Array]]) -> Targets:
        boxes, labels = (np.concatenate(arrays) for arrays in zip(*of_images, strict=True))
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], dtype=np.float32)
        images = np.repeat(np.arange(len(of_images)), [len(own) for own, _ in of_images])
        return Targets(*map(self._tensor, (corners, labels, images)))

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.precision == torch.bfloat16)

    def _save(self) -> None:
        state = self.network.state_dict(), self.optimiser.state_dict()
        with whole_or_absent(self.checkpoint) as file:
            torch.save((*state, self.losses, self.validations), file)

    def _resume(self) -> None:
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint, self.device, weights_only=True)
            weights, optimiser, self.losses, self.validations = saved
            self.network.load_state_dict(weights)
            self.optimiser.load_state_dict(optimiser)


def learning_rate(step: int, steps: int) -> float:
    """As a share of the full rate: it rises at the start, and falls to 0 over the last 70%."""
    return min((step + 1) / (10 + 0.05 * steps), 1, (1 - step / steps) / 0.7)


@contextmanager
def _workers() -> Iterator[ThreadPoolExecutor]:
    """In place of PyTorch's own threads, whose number would change the rounding."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with (
            torch.backends.cudnn.flags(enabled=True, deterministic=True),
            ThreadPoolExecutor(thread_count(), "", torch.set_num_threads, (1,)) as pool,
        ):
            yield pool
    finally:
        torch.set_num_threads(before)


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu.get_capabilities().get("avx512_bf16", False)
