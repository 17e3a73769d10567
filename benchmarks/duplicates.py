"""The search for copies: what it finds, what it wrongly finds, and how its work grows.

    python benchmarks/duplicates.py recall DATA_DIR     generated copies of real photos
    python benchmarks/duplicates.py sets DATA_DIR       the pairs within real data sets, as sheets
    python benchmarks/duplicates.py crops DATA_DIR      crops, traced to their photos
    python benchmarks/duplicates.py scaling 1000 10000  generated images, a tenth of them copies

Times are CPU seconds on one thread.
"""

import timing  # noqa: F401

# isort: split
import resource
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hoglab.arrays import Array, Image
from hoglab.data.files import natural_key
from hoglab.data.images import read_image, resize, to_rgb, write_image
from hoglab.datasets.duplicates import Signature, copies_within, crop_sources
from hoglab.parallel import set_threads

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from edited_copies import EDITS, generated_photo, mixed, reencoded, with_object

PHOTOS = {
    "aquarium": "aquarium/*/images/*.jpg",
    "bccd": "bccd/JPEGImages/*.jpg",
    "flowers": "flowers/*/*/*.jpg",
    "fruit": "fruit/*/*.jpg",
    "inria": "inria/*/images/*",
    "scenes15": "scenes15/*/*/*.jpg",
}
OTHERS = {
    "cbcl": "cbcl/train/*/*.pgm",
    "faces": "faces/crops/*.jpg",
    "delft-lab": "delft-lab/test_sequence/*.p*",
    "tud-campus": "tud-campus/img1/*.jpg",
}


def files(data: str, pattern: str) -> list[Path]:
    return sorted(Path(data).glob(pattern), key=lambda path: natural_key(str(path)))


def sampled_photos(data: str, each: int, rng: np.random.Generator) -> list[Image]:
    paths = [rng.choice(files(data, pattern), each, replace=False) for pattern in PHOTOS.values()]
    return [read_image(path) for path in np.concatenate(paths)]


def linked_share(firsts: Sequence[Signature], seconds: Sequence[Signature]) -> float:
    """Of the pairs (firsts[i], seconds[i]), when all the images are searched together."""
    groups = DisjointSet(range(2 * len(firsts)))
    for pair in copies_within([*firsts, *seconds]).tolist():
        groups.merge(*pair)
    return float(np.mean([groups.connected(i, len(firsts) + i) for i in range(len(firsts))]))


def recall(data: str) -> None:
    rng = np.random.default_rng(1)
    photos = sampled_photos(data, 30, rng)

    def signed(edit: Callable[[Image, np.random.Generator], Image]) -> list[Signature]:
        return [Signature.of(edit(photo, rng)) for photo in photos]

    def fixed_camera(photo: Image, rng: np.random.Generator) -> Image:
        return with_object(photo, photos[rng.integers(len(photos))], rng)

    originals = [Signature.of(photo) for photo in photos]
    for edit in EDITS:
        print(f"{edit.__name__}: {linked_share(originals, signed(edit)):.1%} found")
    print(f"both mixed: {linked_share(signed(mixed), signed(mixed)):.1%} found")
    wrong = linked_share(signed(fixed_camera), signed(fixed_camera))
    print(f"one scene, another object of 1.4% of its area: {wrong:.1%} wrongly found")


def sets(data: str, *names: str) -> None:
    for name in names or PHOTOS | OTHERS:
        paths = files(data, (PHOTOS | OTHERS)[name])
        signatures, seconds = [], 0.0
        for path in paths:
            image, started = read_image(path), process_time()
            signatures.append(Signature.of(image, path))
            seconds += process_time() - started
        started = process_time()
        pairs = copies_within(signatures)
        each = np.array([seconds, process_time() - started]) * 1e3 / len(paths)
        print(f"{name}: {len(pairs)} copies in {len(paths)}; {each[0]:.1f} + {each[1]:.1f} ms each")
        if len(pairs):
            write_image(f"copies-{name}.jpg", sheet(paths, pairs[:: len(pairs) // 50 + 1]))


def sheet(paths: Sequence[Path], pairs: Array) -> Image:
    """Five pairs to a row."""
    canvas = np.zeros((-(-len(pairs) // 5) * 130, 5 * 260, 3), np.uint8)
    for number, pair in enumerate(pairs):
        top, left = number // 5 * 130, number % 5 * 260
        both = [to_rgb(resize(read_image(paths[index]), (120, 120))) for index in pair]
        canvas[top : top + 120, left : left + 240] = np.hstack(both)
    return canvas


def crops(data: str) -> None:
    rng = np.random.default_rng(1)
    photos = [photo for photo in sampled_photos(data, 10, rng) if min(photo.shape[:2]) >= 96]
    for side, saved_side in [(24, 24), (36, 36), (64, 64), (96, 96), (96, 36), (48, 96)]:
        cut = []
        for photo in photos * 3:
            top, left = rng.integers(0, np.subtract(photo.shape[:2], side - 1))
            crop = photo[top : top + side, left : left + side][:, :: rng.choice([1, -1])]
            cut.append(reencoded(resize(crop.copy(), (saved_side, saved_side)), rng))
        started = process_time()
        crop, source = crop_sources(cut, photos).T
        each, is_right = (process_time() - started) / len(photos), crop % len(photos) == source
        print(
            f"{side} px, saved at {saved_side}: {is_right.sum() / len(cut):.1%} traced, "
            f"{(~is_right).sum()} to another photo; {each * 1e3:.0f} ms a photo"
        )


def scaling(*counts: str) -> None:
    for count in map(int, counts):
        rng = np.random.default_rng(count)
        started, copied = process_time(), count // 10
        signatures = [Signature.of(generated_photo(seed)) for seed in range(count - copied)]
        signatures += [Signature.of(mixed(generated_photo(seed), rng)) for seed in range(copied)]
        searching = process_time()
        first, second = copies_within(signatures).T
        is_right = second - first == count - copied
        print(
            f"{count} images: {searching - started:.0f} s to draw and sign, "
            f"{process_time() - searching:.1f} s to search, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at most; "
            f"{is_right.sum() / copied:.1%} found, {(~is_right).sum()} false pairs"
        )


if __name__ == "__main__":
    set_threads(1)
    command, *arguments = sys.argv[1:]
    {"recall": recall, "sets": sets, "crops": crops, "scaling": scaling}[command](*arguments)
