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


CLASSES = ["cross", "bar", "dot"]


def draw_labelled(image, box, label):
    """A cross, which may be wide or round; its look-alike with one bar; or a small bright dot."""
    x, y, width, height = (int(value) for value in box)
    middle = x + width // 2, y + height // 2
    if label == 2:
        cv2.circle(image, middle, width // 2, 255, cv2.FILLED)
        cv2.circle(image, middle, width // 4, 0, cv2.FILLED)
        return
    draw_object(image, box)
    if label == 1:
        cv2.ellipse(image, middle, (width // 2, height // 2), 0, 0, 360, 20, cv2.FILLED)
        ends = (x + width // 6, middle[1]), (x + 5 * width // 6, middle[1])
        cv2.line(image, *ends, 240, height // 8)


def write_several_classes(folder, count, seed=0, classes=CLASSES, dots=True):
    """Photos of a cross and a bar, with a dot on one of them, and a CSV file beside the folder."""
    folder.mkdir(parents=True)
    random, photos = np.random.default_rng(seed), []
    rows = ["filename,xmin,ymin,xmax,ymax,class"]
    for number in range(count):
        image, boxes, labels = clutter(random, (200, 110)), [], [*random.permutation(2)]
        for side, label in enumerate(labels):
            height = random.integers(40, 48)
            extent = np.array([2 * height if label == 0 and number % 2 else height, height])
            boxes.append(np.r_[np.add(random.integers(101 - extent), [100 * side, 0]), extent])
        if dots:
            boxes, labels = [*boxes, np.r_[boxes[0][:2] + 3, 16, 16]], [*labels, 2]
        for box, label in zip(boxes, labels, strict=True):
            draw_labelled(image, box, label)
            cells = [f"{number}.png", *box[:2], *(box[:2] + box[2:]), classes[label]]
            rows.append(",".join(map(str, cells)))
        write_image(path := folder / f"{number}.png", image)
        photos.append(Photo(path, (200, 110), np.array(boxes, float), labels=np.array(labels)))
    folder.with_suffix(".csv").write_text("\n".join(rows))
    return photos
