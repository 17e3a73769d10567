"""A model as a tree of plain values, and that tree as JSON beside its arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Component


@dataclass
class Saved:
    """A component as a file holds it, before any check."""

    name: str
    """Its family and kind, as `features/hog`."""
    values: dict[str, Any]
    """Its settings, constants and fitted attributes: plain values, arrays and other `Saved`."""
    is_fitted: bool = True


def pack(value: Any, arrays: dict[str, Array]) -> Any:
    """JSON for a value. Its arrays are moved to `arrays`."""

    def pack_each(values: dict[str, Any]) -> dict[str, Any]:
        return {name: pack(item, arrays) for name, item in values.items()}

    match value:
        case Component():
            return {
                "component": value.family_and_kind(),
                "settings": pack_each(value.settings()),
                "fitted": pack_each(value.fitted_state()),
            } | ({} if value.__sklearn_is_fitted__() else {"unfitted": True})
        case np.ndarray():
            name = f"array{len(arrays)}"
            arrays[name] = value
            return {"array": name}
        case dict():
            return {"mapping": pack_each(value)}
        case tuple():
            return {"tuple": [pack(item, arrays) for item in value]}
        case list():
            return [pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def unpack(value: Any, arrays: Mapping[str, Array]) -> Any:
    """The inverse of `pack`, with a `Saved` in place of each component."""
    match value:
        case {"component": [family, kind], "settings": settings, "fitted": fitted}:
            values = unpack({"mapping": settings | fitted}, arrays)
            return Saved(f"{family}/{kind}", values, is_fitted="unfitted" not in value)
        case {"array": name}:
            return arrays[name]
        case {"mapping": items}:
            return {name: unpack(item, arrays) for name, item in items.items()}
        case {"tuple": items}:
            return tuple(unpack(items, arrays))
        case list():
            return [unpack(item, arrays) for item in value]
    return value


def replace_components(value: Any, replace: Callable[[Saved], Any]) -> Any:
    """The tree with each `Saved` replaced, innermost first."""
    match value:
        case Saved():
            values = replace_components(value.values, replace)
            return replace(Saved(value.name, values, value.is_fitted))
        case dict():
            return {name: replace_components(item, replace) for name, item in value.items()}
        case list() | tuple():
            return type(value)(replace_components(item, replace) for item in value)
    return value
