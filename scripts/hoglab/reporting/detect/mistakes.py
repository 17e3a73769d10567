"""What the chosen detector gets right and wrong, photo by photo."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.images import resize, write_image
from hoglab.data.photos import Photo
from hoglab.evaluation.matching import split_by_outcome
from hoglab.evaluation.mistakes import mistakes_at_threshold
from hoglab.reporting.charts import draw_confusion
from hoglab.reporting.detect.study import Study
from hoglab.reporting.frames import OUTCOME_LEGEND, draw_outcomes
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile, spread
from hoglab.reporting.viewer import LONGEST_SIDE, MAX_PHOTOS, Mark, Viewer, describe_extent
from hoglab.reporting.wording import counted, shortened

MAX_SAVED = 60
MAX_SHOWN, SHOWN_SIDE = 6, 330
MAX_NAMED_BOXES = 8
"""In a small photo, more names would hide the objects."""
MAX_CLOSE_UPS, CLOSE_UP_SIDE = 12, 160
CONTEXT = 1.8
"""A close-up is this many times its box's longer side."""
FEEDBACK = (
    "The worst false alarms on the validation photos are in the study's folder `false-alarms`, as "
    "crops and as boxes. Copy the true false alarms to your negatives, add the rows of objects "
    "that lack a label to your boxes, and run again."
)
CAPTIONS = {
    "false alarm": "the false alarms with the highest scores. A real object here lacks a label or "
    "has another, or its box fits badly.",
    "miss": "the missed objects with the lowest scores.",
}


def show_confusion(section: Section, study: Study, split: str) -> None:
    rows = study.table("confusion", split)
    chart = draw_confusion(rows.iloc[:, 2:].to_numpy(int), list(rows["true class"]))
    caption = (
        f"{study.title(split)}: the confusion matrix at the default thresholds. The last column "
        "counts missed objects, and the last row false alarms on background."
    )
    section.charts(f"confusion-{split}", [chart], caption, study.tables["confusion"])


@dataclass
class Review:
    """One set under the chosen detector. A photo is decoded once for all that shows it."""

    study: Study
    split: str
    viewer: Viewer

    def __post_init__(self) -> None:
        choice, self.photos = self.study.choice, self.study.sets[self.split].photos
        self.found = self.study.detections[self.split]
        self.postprocessor = choice.postprocessors[choice.best]
        self.names = choice.classes if self.study.has_several_classes else []
        self.mistakes = mistakes_at_threshold(
            self.found, self.photos, self.study.protocol, self.postprocessor
        )
        self.close_ups: dict[tuple[str, int], Tile] = {}
        """By kind of mistake and rank."""

    def show(self, section: Section, frames: Path) -> None:
        """Annotated photos go into the folder `frames`."""
        frames.mkdir(parents=True)
        by_photo = self._by_photo()
        saved = spread(range(len(self.photos)), MAX_SAVED)
        shown, tiles = spread(saved, MAX_SHOWN), {}
        opened = dict.fromkeys([*list(by_photo)[:MAX_PHOTOS], *shown])
        for index in opened | dict.fromkeys(saved):
            photo, image = self.photos[index], self.photos[index].read()
            outcomes = self._outcomes(index)
            if index in opened:
                link = self._open(photo, image, outcomes["hits"], by_photo.get(index, []))
            if index in saved:
                drawn = draw_outcomes(
                    image, **outcomes, longest_side=LONGEST_SIDE, classes=self.names
                )
                write_image(frames / f"{index:04}-{photo.path.stem[:100]}.jpg", drawn)
            if index in shown:
                is_crowded = sum(map(len, outcomes.values())) > MAX_NAMED_BOXES
                names = [] if is_crowded else self.names
                drawn = draw_outcomes(image, **outcomes, longest_side=SHOWN_SIDE, classes=names)
                tiles[index] = Tile(drawn, shortened(photo.path.name, 44), link=link)

        title, table = self.study.title(self.split), self.study.tables["mistakes"]
        false_alarms, misses = map(len, self.mistakes.values())
        section.text(
            f"On {title}, the default threshold gives {counted(false_alarms, 'false alarm')} and "
            f"{counted(misses, 'miss', 'misses')}, in {len(by_photo):,} of "
            f"{counted(len(self.photos), 'photo')}. {describe_extent(len(by_photo))}"
        )
        section.links({"All mistakes, large": self.viewer.page, "As CSV": table})
        for kind, mistakes in self.mistakes.items():
            worst = [self.close_ups[kind, at] for at in range(len(mistakes[:MAX_CLOSE_UPS]))]
            name = f"{self.split}-{kind.replace(' ', '-')}"
            section.gallery(name, worst, f"{title}: {CAPTIONS[kind]}", table, CLOSE_UP_SIDE)
        caption = (
            f"{title}: whole photos. {OUTCOME_LEGEND} {len(saved)} are in {section.link(frames)}."
        )
        whole = [tiles[index] for index in shown]
        section.gallery(f"{self.split}-photos", whole, caption, side=SHOWN_SIDE, is_cover=True)

    def _by_photo(self) -> dict[int, list[tuple[str, int]]]:
        """The kind and rank of each photo's mistakes. Photos with the worst come first."""
        places = {photo: index for index, photo in enumerate(self.photos)}
        ranked = [(kind, rank) for kind, own in self.mistakes.items() for rank in range(len(own))]
        by_photo = defaultdict(list)
        for kind, rank in sorted(ranked, key=lambda pair: pair[1]):
            by_photo[places[self.mistakes[kind][rank].photo]].append((kind, rank))
        return dict(by_photo)

    def _outcomes(self, index: int) -> dict[str, Any]:
        photo, reported = self.photos[index], self.postprocessor.above_threshold(self.found[index])
        return split_by_outcome(reported, photo, self.study.protocol) | {"ignored": photo.ignored}

    def _open(self, photo: Photo, image: Image, hits: Boxes, own: list[tuple[str, int]]) -> str:
        """Put the photo in the viewer, and cut out those of its mistakes that are the worst."""
        marks = [Mark("ignored", box) for box in photo.ignored]
        marks += [Mark("hit", box, self._words(int(box[5]), box[4])) for box in hits]
        first_mistake = len(marks)
        for kind, rank in own:
            one = self.mistakes[kind][rank]
            marks.append(Mark(kind.replace(" ", "-"), one.box, self._words(one.label, one.score)))
        misses = sum(kind == "miss" for kind, _ in own)
        words = (
            f"{self.study.title(self.split)}: {counted(len(hits), 'hit')}, "
            f"{counted(len(own) - misses, 'false alarm')}, {counted(misses, 'miss', 'misses')}"
        )
        link = self.viewer.add(photo.path, words, image, marks)
        for number, (kind, rank) in enumerate(own, first_mistake):
            if rank < MAX_CLOSE_UPS:
                mark = marks[number]
                label = f"{mark.words or 'no score'}\n{shortened(photo.path.name, 24)}"
                picture = close_up(image, mark.box, "misses" if kind == "miss" else "false_alarms")
                self.close_ups[kind, rank] = Tile(picture, label, link=f"{link}-{number}")
        return link

    def _words(self, label: int, score: float) -> str:
        name = self.names[label] if self.names else ""
        return f"{name} {score:.2f}".strip() if math.isfinite(score) else name


def close_up(image: Image, box: Array, outcome: str) -> Image:
    """The box, drawn in its surroundings. At the photo's edge the view moves inwards."""
    size = np.array(image.shape[1::-1])
    extent = np.clip(np.ceil(CONTEXT * box[2:4].max()), 1, size).astype(int)
    left, top = np.clip(box[:2] + (box[2:4] - extent) / 2, 0, size - extent).astype(int)
    scale = CLOSE_UP_SIDE / extent.max()
    width, height = np.maximum(np.round(scale * extent), 1).astype(int).tolist()
    view = resize(image[top : top + extent[1], left : left + extent[0]], (width, height))
    boxes: dict[str, Any] = {outcome: [scale * (box[:4] - [left, top, 0, 0])]}
    return draw_outcomes(view, **boxes)
