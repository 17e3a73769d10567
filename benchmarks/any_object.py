"""The minimal detect config on real pixels of other shapes, all made from INRIA's photos.

python benchmarks/any_object.py DATA_DIR WORK_DIR [CASE...] [-- SNAKEMAKE OPTIONS]

The cases are sideways, upper-bodies and hundred. Nothing but the data's paths is configured.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from hoglab.arrays import Boxes, Image
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.images import read_image, write_image
from hoglab.data.tables import write_table

SNAKEFILE = Path(__file__).resolve().parents[1] / "Snakefile"

Change = Callable[[Image, Boxes], tuple[Image, Boxes]]


def on_its_side(image: Image, boxes: Boxes) -> tuple[Image, Boxes]:
    x, y, width, height = boxes.T
    return np.rot90(image), np.column_stack([y, image.shape[1] - x - width, height, width])


def upper_bodies(image: Image, boxes: Boxes) -> tuple[Image, Boxes]:
    return image, boxes * [1, 1, 1, 0.4]


CASES: dict[str, tuple[Change, int]] = {
    "sideways": (on_its_side, 200),
    "upper-bodies": (upper_bodies, 200),
    "hundred": (lambda image, boxes: (image, boxes), 100),
}
"""How each case changes the photos, and how many it trains on."""


def write_set(source: Path, folder: Path, change: Change, count: int | None) -> dict[str, str]:
    photos = read_labelled_photos(source / "images", source / "annotations").photos
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for index in np.linspace(0, len(photos) - 1, count or len(photos)).astype(int):
        photo = photos[index]
        image, boxes = change(read_image(photo.path), photo.boxes)
        write_image(folder / photo.path.name, image)
        rows += [[photo.path.name, *box] for box in boxes]
    table = folder.with_suffix(".csv")
    write_table(pd.DataFrame(rows, columns=["image", "x", "y", "width", "height"]), table)
    return {"images": str(folder), "boxes": str(table)}


def run_case(name: str, data: Path, work: Path, options: list[str]) -> None:
    change, count = CASES[name]
    train = write_set(data / "inria/train", work / name / "train", change, count)
    test = write_set(data / "inria/test", work / name / "test", change, None)
    study = {"name": name, "task": "detect", "train": train, "test": test}
    (work / f"{name}.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    command = [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "--quiet", "all"]
    started = time.perf_counter()
    subprocess.run([*command, "--configfile", f"{name}.yaml", *options], cwd=work, check=True)
    seconds = time.perf_counter() - started
    metrics = pd.read_csv(work / "results" / name / "tables/metrics.csv")
    value = metrics[metrics.split == "test"].set_index("metric").value
    print(
        f"{name}, {count} photos: miss rate {value.miss_rate:.1%}, AP {value.ap:.3f}; by default "
        f"{value.recall:.1%} found with {value.false_alarms_per_image:.2f} false alarms an image; "
        f"{seconds:.0f} s",
        flush=True,
    )


if __name__ == "__main__":
    words = sys.argv[1:] if "--" in sys.argv else [*sys.argv[1:], "--", "--cores", "2"]
    data_dir, work_dir, *cases = words[: words.index("--")]
    for case in cases or CASES:
        run_case(case, Path(data_dir), Path(work_dir).resolve(), words[words.index("--") + 1 :])
