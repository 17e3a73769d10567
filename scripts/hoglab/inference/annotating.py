"""Annotated frames and videos: where they go, and writing them without harming other files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hoglab.arrays import Image
from hoglab.data import images
from hoglab.data.clips import Clip, Frame
from hoglab.data.files import is_video, whole_or_absent
from hoglab.errors import InputError
from hoglab.inference.frame_detections import FrameDetections
from hoglab.parallel import ordered_map
from hoglab.reporting.frames import draw_detections

MAX_JPEG_SIDE = 65_500
"""The format's limit. The annotated copy of a larger image is shrunk to it."""


@dataclass
class Destination:
    """Where one clip's annotated frames go."""

    picture: Callable[[Frame], Path] | None = None
    video: Path | None = None


def annotate(
    frames: Iterable[FrameDetections], destination: Destination
) -> Iterator[FrameDetections]:
    """Pass the frames on, and save each one with its boxes drawn."""

    def draw(found: FrameDetections) -> tuple[FrameDetections, Image]:
        drawn = draw_detections(found.image, found.detections, longest_side=MAX_JPEG_SIDE)
        if destination.picture:
            with whole_or_absent(destination.picture(found.frame)) as path:
                images.write_image(path, drawn, signed=True)
        return found, drawn

    with ExitStack() as stack:
        writer = None
        for found, drawn in ordered_map(draw, frames):
            if destination.video:
                from hoglab.data.video import VideoWriter

                if writer is None:
                    path = stack.enter_context(whole_or_absent(destination.video))
                    writer = stack.enter_context(closing(VideoWriter(path)))
                writer.write(drawn, found.frame.time)
            yield found


def plan_copies(
    inputs: Sequence[Path], clips: list[Clip], folder: Path
) -> Callable[[Clip], Destination]:
    """An annotated image for each image and a video for each video, checked to harm nothing."""
    copies = name_copies(inputs, clips, folder)
    _check_harmless(inputs, copies)

    def destination(clip: Clip) -> Destination:
        if clip.is_video:
            return Destination(video=copies[clip.paths[0]])
        return Destination(picture=lambda frame: copies[Path(frame.path)])

    return destination


def plan_recording(folder: Path) -> Callable[[Clip], Destination]:
    """For a stream. It cannot be played again, so each run's video gets a name of its own."""
    video = folder / f"stream-{datetime.now():%Y-%m-%d-%H%M%S.%f}.mp4"
    return lambda clip: Destination(video=video)


def name_copies(inputs: Sequence[Path], clips: list[Clip], folder: Path) -> dict[Path, Path]:
    """For each input file, its annotated copy in `folder`. Subfolders are kept."""
    starts = [_absolute(path if path.is_dir() else path.parent) for path in inputs]
    same_drive = len({start.drive for start in starts}) == 1
    root = os.path.commonpath(starts) if same_drive else None
    copies, taken = {}, set()
    for path in (path for clip in clips for path in clip.paths):
        suffix = ".mp4" if is_video(path) else ".jpg"
        inside = _absolute(path).relative_to(root or _absolute(path).anchor)
        copy = inside.with_suffix(suffix)
        while str(copy).casefold() in taken:  # `a.jpg` and `a.png` both want `a.jpg`.
            copy = copy.with_stem(f"{copy.stem}-{path.suffix[1:]}")
        taken.add(str(copy).casefold())
        copies[path] = folder / copy
    return copies


def _check_harmless(inputs: Sequence[Path], copies: dict[Path, Path]) -> None:
    """Refuse to write among the inputs, or over a file that is not an earlier annotated copy."""
    protected = {path.resolve() for path in (*inputs, *copies)}
    for copy in copies.values():
        real = copy.resolve()
        if among := protected.intersection([real, *real.parents]):
            raise InputError(
                f"{copy} would be written into the input {among.pop()}. "
                "Give --out a folder outside the inputs."
            )
        if copy.exists() and not _is_signed(copy):
            raise InputError(
                f"{copy} exists, and hoglab did not write it. Give --out another folder."
            )


def _absolute(path: Path) -> Path:
    """Without `..`, but with links left as they are named."""
    return Path(os.path.normpath(path.absolute()))


def _is_signed(path: Path) -> bool:
    if not is_video(path):
        return images.is_signed(path)
    from hoglab.data import video

    return video.is_signed(path)
