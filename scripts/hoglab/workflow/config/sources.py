"""The keys that every labelled set has, in both kinds of study."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from hoglab.workflow.config.checks import Name, Strict
from hoglab.workflow.config.paths import DataPath

_one_or_several = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
DataPaths = Annotated[list[DataPath], _one_or_several]
ClassNames = Annotated[list[str], _one_or_several]


class LabelledSet(Strict):
    name: Name | None = None
    """What tables and pages call this set. By default its key, such as `test`."""
    unlisted: Literal["skip", "empty"] = "skip"
    """With `boxes`: whether a photo with no annotation is left out, or holds no objects."""

    def paths(self) -> list[str]:
        """The files and folders that it is read from."""
        return []
