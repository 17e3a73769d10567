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
    """By default `label`, `class` or `category`."""
    group: str | None = None
    """By default `group`, `patient`, `subject` or `specimen`, if there is one."""


class LabelledSet(Strict):
    name: Name | None = None
    """What tables and pages call this set. By default its key, such as `test`."""
    unlisted: Literal["skip", "empty"] = "skip"
    """With `boxes`: whether a photo with no annotation is left out, or holds no objects."""
    only: DataPaths = Field(default_factory=list)
    """Where the set is a part of `images`: subfolders, or text files that list its images."""
    groups: DataPath | None = None
    """A table with the columns `file` and `group`. No split or fold cuts a group."""
    columns: Columns = Field(default_factory=Columns)
    """The names of a table's columns, if they are not the usual ones."""

    def paths(self) -> list[str]:
        """The files and folders that it is read from."""
        return self.only + ([self.groups] if self.groups else [])
