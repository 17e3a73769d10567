"""Generated photos of a simple object, for tests that train a detector."""

import cv2
import numpy as np

from hoglab.data.images import write_image
from hoglab.data.photos import Photo

NO_BOXES = np.empty((0, 4))


def clutter(random, size=(160, 120)):
    image = cv2.resize(random.integers(60, 200, (6, 8), np.uint8), size)
    for _ in range(8):
        start, end = random.integers(0, max(size), (2, 2)).tolist()
        cv2.line(image, start, end, int(random.integers(256)), 2)
    return image


def draw_object(image, box):
    """A ring with a cross in it."""
    x, y, width, height = (int(value) for value in box)
    middle = x + width // 2, y + height // 2
    cv2.ellipse(image, middle, (width // 2, height // 2), 0, 0, 360, 20, cv2.FILLED)
    cv2.line(image, (x + width // 6, middle[1]), (x + 5 * width // 6, middle[1]), 240, height // 8)
    cv2.line(image, (middle[0], y + height // 6), (middle[0], y + 5 * height // 6), 240, width // 8)


def write_photos(folder, count, seed=0, aspect=1.0, heights=(28, 50), size=(160, 120)):
    """Photos with one object each, and their boxes in a CSV file beside the folder."""
    folder.mkdir(parents=True)
    random, photos, rows = np.random.default_rng(seed), [], ["filename,xmin,ymin,xmax,ymax"]
    for number in range(count):
        image, height = clutter(random, size), random.integers(*heights)
        extent = np.array([round(aspect * height), height])
        box = np.r_[random.integers(size - extent + 1), extent]
        draw_object(image, box)
        write_image(folder / f"{number}.png", image)
        photos.append(Photo(folder / f"{number}.png", size, box[None].astype(float), NO_BOXES))
        rows.append(",".join(map(str, [f"{number}.png", *box[:2], *(box[:2] + extent)])))
    folder.with_suffix(".csv").write_text("\n".join(rows))
    return photos


def write_crops(folder, count, negative_size=(160, 120)):
    """The folders `positives` and `negatives`."""
    random = np.random.default_rng(5)
    for name in ("positives", "negatives"):
        (folder / name).mkdir()
    for number in range(count):
        crop = clutter(random, (32, 32))
        draw_object(crop, (0, 0, 32, 32))
        write_image(folder / "positives" / f"{number}.png", crop)
        write_image(folder / "negatives" / f"{number}.png", clutter(random, negative_size))
