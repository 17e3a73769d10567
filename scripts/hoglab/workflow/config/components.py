"""Named features and classifiers in a config, with their sweeps."""

import re
from dataclasses import dataclass
from typing import Any

from hoglab.component import Component
from hoglab.errors import InputError
from hoglab.workflow.config.checks import as_mapping, changed_component, checked_component, take

MAX_SWEEP_POINTS = 200


@dataclass
class Entry:
    component: Any
    sweep: dict[str, list[Any]]

    def variants(self, name: str) -> list[tuple[str, Any, str, Any]]:
        """For each point of the sweep: the setting, its value, a name and the component."""
        points = []
        for setting, values in self.sweep.items():
            for value in values:
                variant = changed_component(self.component, setting, value)[2]
                label = re.sub(r"[^\w.+-]+", "_", str(value)).strip("_")
                same = variant.spec() == self.component.spec()
                points.append(
                    (setting, value, name if same else f"{name}@{setting}={label}", variant)
                )
        return points


def checked_entry(family: str, name: str, given: Any, default_kind: str | None = None) -> Entry:
    settings = dict(as_mapping(given))
    sweep = take(settings, "sweep")
    try:
        component = checked_component(family, settings, default_kind or name)
        return Entry(component, checked_sweep(component, sweep))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def checked_sweep(component: Component, given: Any) -> dict[str, list[Any]]:
    """Setting -> values, each of which is valid for the component."""
    sweep = {}
    try:
        for written, values in as_mapping(given).items():
            if not isinstance(values, list) or not 0 < len(values) <= MAX_SWEEP_POINTS:
                raise InputError(f"{written}: give a list of 1 to {MAX_SWEEP_POINTS} values.")
            points = [changed_component(component, str(written), value) for value in values]
            sweep[points[0][0]] = list({repr(value): value for _, value, _ in points}.values())
    except InputError as error:
        raise InputError(f"sweep: {error}") from None
    return sweep
