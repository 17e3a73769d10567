"""Unlabelled inputs as clips: runs of frames, from a video or from the images of one folder."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from hoglab.arrays import Image
from hoglab.data.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, is_video, list_files
from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange
from hoglab.errors import InputError

STILLS_FPS = 15.0


@dataclass(frozen=True)
class Frame:
    path: Path | str
    """A stream has only a name."""
    index: int
    """Its place in its clip, from 0."""
    time: float
    load: Callable[[], Image]


@dataclass
class Clip:
    paths: list[Path]
    """One video, or any number of images. A stream has none."""
    fps: float = STILLS_FPS
    """For images. A video has its own times."""
    pixel_range: PixelRange | None = None

    @property
    def is_video(self) -> bool:
        return is_video(self.paths[0])

    @property
    def name(self) -> str:
        return self.paths[0].name if self.is_video else "images"

    def may_read_ahead(self, pending: int) -> bool:
        """Whether to read on while this many frames' results are still to be given out."""
        return True

    def frames(self) -> Iterator[Frame]:
        if not self.is_video:
            for index, path in enumerate(self.paths):
                read = partial(read_image, path, self.pixel_range)
                yield Frame(path, index, index / self.fps, read)
            return
        from hoglab.data.video import read_frames  # Loading FFmpeg would slow a single photo.

        for index, (time, load) in enumerate(read_frames(self.paths[0], self.pixel_range)):
            yield Frame(self.paths[0], index, time, load)


def find_clips(
    inputs: Iterable[str | Path], fps: float = STILLS_FPS, pixel_range: PixelRange | None = None
) -> list[Clip]:
    """Each video is a clip, and so is each run of images that share a folder."""
    files = find_files(inputs, IMAGE_SUFFIXES | VIDEO_SUFFIXES, "images or videos")
    runs = groupby(files, lambda path: path if is_video(path) else path.parent)
    return [Clip(list(paths), fps, pixel_range) for _, paths in runs]


def find_files(inputs: Iterable[str | Path], suffixes: frozenset[str], what: str) -> list[Path]:
    """Files as they are named, and the files of these types in folders; each only once."""
    files = []
    for path in map(Path, inputs):
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        if not (found := list_files(path, suffixes) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no {what}. Check the path.")
        files += found
    return list(dict.fromkeys(files))
