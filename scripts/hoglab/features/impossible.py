"""What stands in for a feature or vocabulary that the study's data does not allow.

Each point of a feature's sweep is a job of its own, and a failed job would lose the whole sweep.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from hoglab.component import Component
from hoglab.errors import InputError


@dataclass(kw_only=True, eq=False)
class Impossible(Component):
    problem: str


def check_possible(components: Iterable[Component | None]) -> None:
    """Raise the error that one of them stands for."""
    for component in components:
        if isinstance(component, Impossible):
            raise InputError(component.problem)
