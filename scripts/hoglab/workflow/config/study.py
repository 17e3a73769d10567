"""What every kind of study has."""

from collections.abc import Sequence
from typing import Annotated

from annotated_types import Ge, Le

from hoglab.component import Share
from hoglab.workflow.config.checks import Name, Strict, check_distinct
from hoglab.workflow.config.sources import LabelledSet


class Study(Strict):
    name: Name
    """Names the study's folder of results, and the target that builds it."""
    task: str
    """`classify` or `detect`."""
    description: str = ""
    """Shown at the top of the report: the place to credit the data's makers."""
    optional: bool = False
    """Whether to leave the study out, with a notice, when a file that it needs is missing."""
    seed: Annotated[int, Ge(0), Le(2**31)] = 0
    """Seeds the splits, and a classify study's crops and copies."""
    shards: Annotated[int, Ge(1), Le(1000)] = 1
    """Jobs to split each pass over the images into, so that a cluster's nodes can share it."""
    near_duplicates: Share | None = 0.97
    """Images under 48 px that correlate this well stay together. With null, only identical
    images of any size count as copies."""

    def training_sets(self) -> Sequence[LabelledSet]:
        """The sets that models learn from and are chosen by."""
        raise NotImplementedError

    def test_sets(self) -> Sequence[LabelledSet]:
        raise NotImplementedError

    def paths(self) -> list[str]:
        """The files and folders of its labelled data."""
        return [path for one in (*self.training_sets(), *self.test_sets()) for path in one.paths()]

    def name_sets(self, sets: Sequence[tuple[str, LabelledSet | None]]) -> None:
        """A set without a name is called by its key, and so is one that is split off (None)."""
        for key, one in sets:
            if one:
                one.name = one.name or key
        names = [str(one.name) if one else key for key, one in sets]
        check_distinct(names, "sets (counting any that is split off from `train`)")
