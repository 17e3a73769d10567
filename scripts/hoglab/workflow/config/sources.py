"""The keys that every labelled set has, in both kinds of study."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from hoglab.workflow.config.checks import Name, Strict
from hoglab.workflow.config.paths import DataPath

_one_or_several = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
DataPaths = Annotated[list[DataPath], _one_or_several]
ClassNames = Annotated[list[str], _one_or_several]


class Columns(Strict):
    file: str | None = None
    """The column that names each image. By default `file`, `image`, `id` or the like."""
    label: str | None = None
    """The column of class labels. By default `label`, `class` or `category`."""
    group: str | None = None
    """The column of groups. By default `group`, `patient`, `subject` or `specimen`, if present."""


class LabelledSet(Strict):
    name: Name | None = None
    """The set's name in tables and in the report. By default its key, such as `test`."""
    unlisted: Literal["skip", "empty"] = "skip"
    """With `boxes`: whether a photo with no annotation is left out, or is taken to be empty."""
    only: DataPaths = Field(default_factory=list)
    """To use only a part of `images`: its subfolders, or text files that list the images."""
    groups: DataPath | None = None
    """A table with the columns `file` and `group`. Each group stays in one split and one fold."""
    columns: Columns = Field(default_factory=Columns)
    """The names of a table's columns, if they are not the usual ones."""

    def paths(self) -> list[str]:
        """The files and folders that it is read from."""
        return self.only + ([self.groups] if self.groups else [])
