"""What every kind of study has."""

from typing import Annotated

from annotated_types import Ge, Le

from hoglab.workflow.config.checks import Name, Strict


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

    def paths(self) -> list[str]:
        """The files and folders of its labelled data."""
        raise NotImplementedError
