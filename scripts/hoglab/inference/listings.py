"""Detections written out as they arrive: as CSV, COCO results or MOTChallenge text."""

import csv
import json
from typing import TextIO

from hoglab.data.export import coco_results, id_from_name, mot_lines
from hoglab.data.files import is_video
from hoglab.data.tables import as_text
from hoglab.inference.frame_detections import FrameDetections

COLUMNS = ["image", "frame", "x", "y", "width", "height", "score"]


class Listing:
    def __init__(self, file: TextIO, with_tracks: bool) -> None:
        self.file = file

    def add(self, sighting: FrameDetections) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.file.flush()


class CsvListing(Listing):
    def __init__(self, file: TextIO, with_tracks: bool) -> None:
        super().__init__(file, with_tracks)
        self.writer = csv.writer(file, lineterminator="\n")
        self.writer.writerow([*COLUMNS, "track"] if with_tracks else COLUMNS)

    def add(self, sighting: FrameDetections) -> None:
        place = as_text(str(sighting.frame.path)), sighting.frame.index
        for index, (*box, score) in enumerate(sighting.detections.tolist()):
            track = [] if sighting.tracks is None else [sighting.tracks[index]]
            self.writer.writerow([*place, *(f"{side:.2f}" for side in box), f"{score:.6g}", *track])


class MotListing(Listing):
    def add(self, sighting: FrameDetections) -> None:
        number = sighting.frame.index + 1
        self.file.writelines(mot_lines(number, sighting.detections, sighting.tracks))


class CocoListing(Listing):
    def __init__(self, file: TextIO, with_tracks: bool) -> None:
        super().__init__(file, with_tracks)
        self.separator = "\n"
        file.write("[")

    def add(self, sighting: FrameDetections) -> None:
        path = sighting.frame.path
        image_id = sighting.frame.index if is_video(path) else id_from_name(path)
        for result in coco_results(image_id, sighting.detections):
            self.file.write(self.separator + json.dumps(result))
            self.separator = ",\n"

    def close(self) -> None:
        self.file.write("\n]\n")
        super().close()


LISTINGS: dict[str, type[Listing]] = {"csv": CsvListing, "coco": CocoListing, "mot": MotListing}
