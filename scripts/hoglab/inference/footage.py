"""A study's unlabelled inputs: checked before training, and annotated in full after it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hoglab.data.clips import Clip, Frame
from hoglab.data.images import image_size
from hoglab.data.inspection import inspect_images
from hoglab.data.video import check_video
from hoglab.errors import InputError
from hoglab.inference.annotating import Destination, name_copies
from hoglab.inference.detecting import detect_in_clips
from hoglab.inference.frame_detections import Detect
from hoglab.inference.writers import CsvWriter, open_table


def check_clips(clips: list[Clip]) -> None:
    """Raise one error that names every file that cannot be read."""
    faults = []
    for clip in clips:
        try:
            if clip.is_video:
                check_video(clip.paths[0])
            else:
                inspect_images(clip.paths)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))


def annotate_footage(
    source: Path, clips: list[Clip], detect: Detect, settings: dict[str, Any], outputs: Any
) -> None:
    """Write `outputs.table`, the folder `outputs.frames`, and `outputs.summary` for the report."""
    folder = Path(outputs.frames)
    copies = name_copies([source], clips, folder)
    videos: list[str] = []

    def destination(clip: Clip) -> Destination:
        first = copies[clip.paths[0]]
        if clip.is_video:

            def numbered(frame: Frame) -> Path:
                return first.with_name(f"{first.stem}-frames") / f"{frame.index:06}.jpg"

            chosen = Destination(numbered if settings.get("frames", True) else None, first)
        else:
            name = "video.mp4" if len(clips) == 1 else f"{first.name}.mp4"
            video = first.with_name(name) if _is_sequence(clip) else None
            chosen = Destination(lambda frame: copies[Path(frame.path)], video)
        if chosen.video:
            videos.append(str(chosen.video))
        return chosen

    with open_table(outputs.table) as file:
        confirm, feet = settings["confirm"], settings["feet"]
        writer = CsvWriter(file, with_tracks=bool(confirm))
        totals = detect_in_clips(clips, detect, [writer], destination, confirm, feet)
    summary = {"table": outputs.table, "folder": str(folder)}
    summary |= {"videos": videos, "settings": settings, **asdict(totals)}
    Path(outputs.summary).write_text(json.dumps(summary))


def _is_sequence(clip: Clip) -> bool:
    """Several images of one size are taken for frames."""
    return len(clip.paths) > 1 and len(set(map(image_size, clip.paths))) == 1
