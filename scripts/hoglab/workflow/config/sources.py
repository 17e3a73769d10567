"""The keys that every labelled set has, in both kinds of study."""

from typing import Literal

from hoglab.workflow.config.checks import Name, Strict


class LabelledSet(Strict):
    name: Name | None = None
    """What tables and pages call this set. By default its key, such as `test`."""
    unlisted: Literal["skip", "empty"] = "skip"
    """With `boxes`: whether a photo with no annotation is left out, or holds no objects."""

    def paths(self) -> list[str]:
        """The files and folders that it is read from."""
        return []
