"""The report's section on what the best detector gets right and wrong."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoglab.arrays import Boxes, Image
from hoglab.data.images import write_image
from hoglab.data.photos import Photo
from hoglab.detection.postprocessing import Postprocessor
from hoglab.evaluation.matching import Protocol, split_by_outcome
from hoglab.evaluation.mistakes import Mistake, cut_out, worst_false_alarms, worst_misses
from hoglab.parallel import ordered_map
from hoglab.reporting.frames import OUTCOME_LEGEND, draw_outcomes
from hoglab.reporting.photos import spread
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet

MAX_SAVED, SAVED_SIDE = 60, 1280
MAX_SHOWN, SHOWN_SIDE = 6, 326
MAX_MISTAKES, MISTAKE_SIDE = 24, 110
GROWTH = 1.4


@dataclass
class Review:
    """One test set under the best detector."""

    title: str
    photos: Sequence[Photo]
    detections: Sequence[Boxes]
    classes: Sequence[str]
    protocol: Protocol
    postprocessor: Postprocessor

    def show(self, section: Section, frames: Path) -> None:
        """Annotated photos go into the folder `frames`, whose name also names the figures."""
        frames.mkdir(parents=True)
        saved = spread(range(len(self.photos)), MAX_SAVED)

        def save(index: int) -> None:
            name = f"{index:04}-{self.photos[index].path.stem[:100]}.jpg"
            write_image(frames / name, self._annotated(index, SAVED_SIDE))

        list(ordered_map(save, saved))
        shown = spread(saved, MAX_SHOWN)
        tiles = [self._annotated(index, SHOWN_SIDE) for index in shown]
        sheet = draw_sheet(tiles, [self.photos[i].path.name for i in shown], side=SHOWN_SIDE)
        caption = (
            f"{self.title}: photos at the default threshold. {OUTCOME_LEGEND} "
            f"{len(saved)} are in frames/{frames.parent.name}/{frames.name}."
        )
        section.picture(f"{frames.name}-photos", sheet, caption, photo=True)

        scanned = self.detections, self.photos, self.protocol
        if false_alarms := worst_false_alarms(*scanned, MAX_MISTAKES):
            caption = (
                f"{self.title}: the false alarms with the highest scores. Those under their "
                "class's threshold are not reported by default. A real object here lacks a "
                "label or has another, or its box fits badly."
            )
            section.picture(
                f"{frames.name}-false-alarms", self._sheet(false_alarms), caption, photo=True
            )
        if misses := worst_misses(*scanned, self.postprocessor.thresholds):
            caption = f"{self.title}: the worst of {len(misses)} misses, with any score they got."
            sheet = self._sheet(misses[:MAX_MISTAKES])
            section.picture(f"{frames.name}-misses", sheet, caption, photo=True)

    def _annotated(self, index: int, side: int) -> Image:
        photo, found = self.photos[index], self.detections[index]
        outcomes = split_by_outcome(self.postprocessor.above_threshold(found), photo, self.protocol)
        names = self.classes if len(self.classes) > 1 else ()
        return draw_outcomes(
            photo.read(), **outcomes, ignored=photo.ignored, longest_side=side, classes=names
        )

    def _sheet(self, mistakes: Sequence[Mistake]) -> Image:
        captions = []
        for mistake in mistakes:
            score = f"{mistake.score:.2f}" if math.isfinite(mistake.score) else "no score"
            name = f"{self.classes[mistake.label]}\n" if len(self.classes) > 1 else ""
            captions.append(name + score)
        return draw_sheet(cut_out(mistakes, GROWTH, MISTAKE_SIDE), captions, side=MISTAKE_SIDE)
