"""Unlabelled material that a study's best model is applied to."""

import re
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Le
from pydantic import AfterValidator, WrapValidator, field_validator, model_validator

from hoglab.component import Count, Fraction
from hoglab.detection.tracking import CONFIRM_FRAMES, FEET_BAND, check_band
from hoglab.workflow.config.checks import Name, Strict, check_distinct
from hoglab.workflow.config.paths import DataPath, unless_optional


class Footage(Strict):
    """What both a detector and a classifier of proposals can be told about their frames."""

    threshold: float | None = None
    """The lowest score to keep; by default each class's own."""
    confirm: Count | None = None
    """Keep an object once it is seen in this many frames in a row; `true` means 3."""
    feet: Annotated[tuple[Fraction, Fraction], AfterValidator(check_band)] | None = None
    """Keep boxes whose bottom edge lies between these shares of the frame's height, counted from
    the top; `true` means [0.5, 1]."""
    fps: Annotated[float, Ge(0.1), Le(240)] = 15
    """Frames a second of the video that is made from a folder of frames."""

    @field_validator("confirm", "feet", mode="before")
    @classmethod
    def _switch(cls, given: Any, info: Any) -> Any:
        default = CONFIRM_FRAMES if info.field_name == "confirm" else FEET_BAND
        return (default if given else None) if isinstance(given, bool) else given


class Unlabelled(Strict):
    path: DataPath
    """An image or a folder; for a detector, also a video. An entry may be just this path."""
    name: Name | None = None
    """The name of its results; by default the path's last part."""
    optional: bool = False
    """Whether to leave the entry out, with a notice, when its path is missing."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given


class ApplyEntry(Footage, Unlabelled):
    min_size: Annotated[float, Ge(1)] | None = None
    """The minimum object height in pixels; by default each class's own."""
    frames: bool = True
    """Whether to save each frame of a video as a picture too."""


def _with_names(entries: list[Unlabelled]) -> list[Unlabelled]:
    entries = [entry for entry in entries if entry]
    check_distinct([entry.name for entry in entries if entry.name], "entries of `apply`")
    taken = {entry.name.lower() for entry in entries if entry.name}
    for entry in (entry for entry in entries if not entry.name):
        stem = re.sub(r"\W+", "-", Path(entry.path).stem).strip("-_")[:50] or "input"
        names = [stem, *(f"{stem}-{number}" for number in range(2, len(entries) + 1))]
        entry.name = next(name for name in names if name.lower() not in taken)
        taken.add(entry.name.lower())
    return entries


ApplyEntries = Annotated[
    list[Annotated[ApplyEntry, WrapValidator(unless_optional)]], AfterValidator(_with_names)
]
UnlabelledEntries = Annotated[
    list[Annotated[Unlabelled, WrapValidator(unless_optional)]], AfterValidator(_with_names)
]


class Proposals(Footage):
    file: DataPath
    """A `.mat` file with a feature map and candidate boxes for each frame."""
    images: DataPath
    """The folder of the frames."""
    variable: str = "sequence"
    """The struct in that file."""
    overlap: Fraction = 0.5
    """For non-maximum suppression: the overlap, as a share of the smaller box, over which the worse
    of two boxes is dropped."""
