"""Generated photos, and copies of an image as editors and augmenting exporters make them."""

import cv2
import numpy as np

from hoglab.data.images import resize, to_grey


def generated_photo(seed, size=(200, 150)):
    """Overlapping ellipses of all sizes, which have about the statistics of a real scene."""
    rng = np.random.default_rng(seed)
    image = np.full((size[1], size[0], 3), 128, np.uint8)
    count = size[0] * size[1] // 150
    centres = rng.integers(0, size, (count, 2)).tolist()
    axes = (rng.uniform(20, 60, (count, 2)) / np.linspace(1, 15, count)[:, None] ** 0.8).astype(int)
    angles, colours = rng.uniform(0, 180, count), rng.integers(20, 220, (count, 3)).tolist()
    for centre, radii, angle, colour in zip(centres, axes.tolist(), angles, colours, strict=True):
        cv2.ellipse(image, centre, radii, angle, 0, 360, colour, cv2.FILLED)
    return cv2.GaussianBlur(image, (0, 0), 0.7)


def reencoded(image, rng):
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))]
    return cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_UNCHANGED)


def resized(image, rng):
    return resize(
        image, np.rint(np.multiply(image.shape[1::-1], rng.uniform(0.5, 1.3))).astype(int)
    )


def stretched(image, rng):
    return resize(image, (320, 320))


def letterboxed(image, rng):
    size = np.rint(np.multiply(image.shape[1::-1], 320 / max(image.shape))).astype(int)
    across, down = 320 - size
    bars = down // 2, down - down // 2, across // 2, across - across // 2
    level = int(rng.choice([0, 114, 255]))
    return cv2.copyMakeBorder(resize(image, size), *bars, cv2.BORDER_CONSTANT, value=[level] * 3)


def flipped(image, rng):
    """Mirrored, turned by quarters, or both."""
    choice = rng.integers(1, 8)
    return np.ascontiguousarray(np.rot90(image[:, ::-1] if choice >= 4 else image, choice))


def turned(image, rng):
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-15, 15), 1)
    corners = int(rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REFLECT]))
    return cv2.warpAffine(image, turn, (width, height), borderMode=corners)


def cropped(image, rng):
    """By up to a tenth at each edge."""
    top, left, bottom, right = (rng.uniform(0, 0.1, 4) * np.tile(image.shape[:2], 2)).astype(int)
    return image[top : image.shape[0] - bottom, left : image.shape[1] - right].copy()


def brightened(image, rng):
    levels = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.85, 1.15)
    levels = levels * rng.uniform(0.75, 1.25) + rng.uniform(-15, 15)
    return levels.clip(0, 255).astype(np.uint8)[image]


def grey(image, rng):
    return to_grey(image)


def mixed(image, rng):
    """Always turned, cropped and re-encoded, and each other edit half of the time."""
    image = cropped(turned(image, rng), rng)
    for edit in (brightened, flipped, grey, rng.choice([resized, stretched, letterboxed])):
        if rng.random() < 0.5:
            image = edit(image, rng)
    return reencoded(image, rng)


EDITS = [
    reencoded,
    resized,
    stretched,
    letterboxed,
    flipped,
    turned,
    cropped,
    brightened,
    grey,
    mixed,
]


def with_object(background, other, rng, share=0.12):
    """What a fixed camera sees: a piece of the `other` photo, somewhere, and the sensor's noise."""
    size = (share * np.array(background.shape[:2])).astype(int)
    top, left = rng.integers(0, background.shape[:2] - size)
    scene = to_grey(background).copy()
    scene[top : top + size[0], left : left + size[1]] = resize(to_grey(other), size[::-1])
    return (scene + rng.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8)
