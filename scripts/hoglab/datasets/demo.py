"""The demo's data: figures drawn onto, and patches cut from, the photographs in scikit-image."""

import csv
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.crops import cut_window
from hoglab.data.images import read_image, to_grey, to_rgb, write_image
from hoglab.data.video import VideoWriter

SCENE_SIZE = (256, 192)
HEIGHTS = {"walker": (56, 120), "dog": (32, 46)}
BACKDROPS = {
    "train": ("brick.png", "coffee.png", "grass.png", "rocket.jpg", "motorcycle_left.png"),
    "test": ("chelsea.png", "gravel.png", "ihc.png", "motorcycle_left.png"),
}
TEXTURES = {
    "brick": "brick.png",
    "fur": "chelsea.png",
    "grass": "grass.png",
    "gravel": "gravel.png",
    "machine": "motorcycle_left.png",
    "tissue": "ihc.png",
}


def generate(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for split, count in (("train", 100), ("test", 50)):
        write_walkers(folder / "walkers", split, count, rng)
        _write_textures(folder / "textures" / split, split, rng)
    _write_clip(folder / "walkers" / "clip.mp4", rng)
    for index, patch in enumerate(np.load(_bundled("lfw_subset.npy"))):
        name = "face" if index < 100 else "non-face"
        _write(folder / "faces" / name / f"{index}.png", (255 * patch).astype(np.uint8))
    _write(folder / "photos" / "astronaut.png", read_image(_bundled("astronaut.png")))


def write_walkers(folder: Path, split: str, count: int, rng: np.random.Generator) -> None:
    """Two walkers and a dog in each photo. `SPLIT.csv` has the walkers' boxes alone."""
    backdrops = [to_rgb(read_image(_bundled(name))) for name in BACKDROPS[split]]
    rows = [["image", "x", "y", "width", "height", "class"]]
    for index in range(count):
        scene = _street(backdrops[index % len(backdrops)], rng)
        for lane, name in zip(rng.permutation(4), ["walker", "walker", "dog"], strict=False):
            height = rng.uniform(*HEIGHTS[name])
            feet = np.array([32 + 64 * lane + rng.uniform(-6, 6), rng.uniform(height + 4, 188)])
            draw = _draw_dog if name == "dog" else _draw_walker
            box = draw(scene, feet, height, rng.uniform(0, 2 * np.pi), _outfit(rng))
            rows.append([f"{index}.jpg", *(f"{value:.1f}" for value in box), name])
        _write(folder / split / f"{index}.jpg", _photographed(scene, rng))
    walkers = [row for row in rows if row[-1] != "dog"]
    for name, table in ((split, walkers), (f"{split}-with-dogs", rows)):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)


def _write_clip(path: Path, rng: np.random.Generator) -> None:
    street = _street(to_rgb(read_image(_bundled("rocket.jpg"))), rng)
    outfits = [np.array([[220, 180, 150], [230, 200, 60], [200, 200, 210]]), _outfit(rng)]
    with closing(VideoWriter(path)) as video:
        for frame in range(30):
            scene = street.copy()
            _draw_walker(scene, np.array([225 - 3 * frame, 130]), 70, 0.6 * frame, outfits[1])
            _draw_walker(scene, np.array([35 + 3 * frame, 180]), 100, 0.5 * frame, outfits[0])
            _draw_dog(scene, np.array([100 + 4 * frame, 186]), 40, frame, outfits[0])
            video.write(_photographed(scene, rng), frame / 10)


def _write_textures(folder: Path, split: str, rng: np.random.Generator) -> None:
    """Training patches come from a photograph's left half, and test patches from its right."""
    for name, file in TEXTURES.items():
        half = np.array_split(to_grey(read_image(_bundled(file))), 2, axis=1)[split == "test"]
        for index in range(25):
            patch = _random_view(np.ascontiguousarray(half), (48, 48), rng.uniform(0.2, 0.6), rng)
            patch = cv2.normalize(patch, None, 30, 225, cv2.NORM_MINMAX)
            _write(folder / name / f"{index}.png", _photographed(patch, rng))


def _street(backdrop: Image, rng: np.random.Generator) -> Image:
    """A view of a photograph, with posts and signs that look a little like walkers."""
    scene = _random_view(backdrop, SCENE_SIZE, rng.uniform(0.4, 1), rng)
    for _ in range(5):
        top = rng.random(2) * SCENE_SIZE - [0, 40]
        height, colours = rng.uniform(50, 130), _outfit(rng)
        for _ in range(rng.integers(1, 3)):
            foot = top + height * np.array([rng.normal(0, 0.1), 1])
            _stroke(scene, top, foot, height * rng.uniform(0.04, 0.14), colours[1])
        _stroke(scene, top, top, height * rng.uniform(0, 0.3), colours[2])
    return scene


def _draw_walker(scene: Image, feet: Array, height: float, phase: float, outfit: Array) -> Array:
    """Draw a figure standing at `feet`, and give its box."""
    skin, shirt, trousers = outfit
    swing = 0.15 * np.sin(phase)
    strokes = [  # From, to and thickness, in heights from the feet.
        *(((0.03 * s, 0.48), (s * (0.04 + swing), 0.04), 0.08, trousers) for s in (-1, 1)),
        ((0, 0.74), (0, 0.54), 0.2, shirt),
        *(((0.09 * s, 0.79), (s * (0.13 - swing / 2), 0.48), 0.055, shirt) for s in (-1, 1)),
        ((0, 0.94), (0, 0.92), 0.12, skin),
    ]
    return _draw_figure(scene, feet, height, 0.4, strokes)


def _draw_dog(scene: Image, feet: Array, height: float, phase: float, outfit: Array) -> Array:
    """Draw a dog that faces right, and give its box."""
    coat, swing = outfit[0], 0.1 * np.sin(phase)
    strokes = [
        *(((x, 0.5), (x + s * swing, 0.05), 0.1, coat) for x in (-0.22, 0.4) for s in (-1, 1)),
        ((-0.2, 0.55), (0.38, 0.55), 0.32, coat),
        ((0.48, 0.62), (0.66, 0.88 + swing / 2), 0.07, coat),
        ((-0.28, 0.62), (-0.4, 0.86), 0.26, coat),
        ((-0.44, 0.85), (-0.62, 0.8), 0.14, coat),
    ]
    return _draw_figure(scene, feet, height, 1.4, strokes)


def _draw_figure(scene: Image, feet: Array, height: float, aspect: float, strokes: list) -> Array:
    for start, end, thickness, colour in strokes:
        ends = feet - height * np.array([start, end])
        _stroke(scene, ends[0], ends[1], height * thickness, colour)
    return np.array([feet[0] - aspect * height / 2, feet[1] - height, aspect * height, height])


def _outfit(rng: np.random.Generator) -> Array:
    return rng.uniform(30, 190, (3, 1)) + rng.uniform(-30, 50, (3, 3))


def _stroke(scene: Image, start: Array, end: Array, thickness: float, colour: Array) -> None:
    ends = np.round([start, end]).astype(int).tolist()
    cv2.line(scene, *ends, colour.tolist(), max(1, round(thickness)), cv2.LINE_AA)


def _random_view(
    photo: Image, size: tuple[int, int], share: float, rng: np.random.Generator
) -> Image:
    room = np.array(photo.shape[1::-1])
    extent = share * min(room / size) * np.array(size)
    return cut_window(photo, [*(rng.random(2) * (room - extent)), *extent], size)


def _photographed(scene: Image, rng: np.random.Generator) -> Image:
    blurred = cv2.GaussianBlur(scene, (0, 0), rng.uniform(0.5, 1.4))
    noise = rng.normal(0, rng.uniform(2, 10), scene.shape[:2] + (1,) * (scene.ndim - 2))
    return (blurred + noise).clip(0, 255).astype(np.uint8)


def _bundled(name: str) -> str:
    return str(distribution("scikit-image").locate_file(f"skimage/data/{name}"))


def _write(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_image(path, image)
