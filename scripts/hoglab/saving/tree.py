"""A model as a tree of plain values, and that tree as JSON beside its arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Component
from hoglab.errors import InputError

SAVED_TYPES = (Component, np.ndarray, np.generic, dict, tuple, list, int, float, str)
MIN_SHARED_BYTES = 2**20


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

    match value:
        case Component():
            return {
                "component": value.family_and_kind(),
                "settings": _pack_attributes(value, value.settings(), arrays),
                "fitted": _pack_attributes(value, _state(value), arrays),
            } | ({} if value.__sklearn_is_fitted__() else {"unfitted": True})
        case np.ndarray() if not value.dtype.hasobject:
            name = _name_of_twin(value, arrays) or f"array{len(arrays)}"
            arrays[name] = value
            return {"array": name}
        case dict() if all(isinstance(key, str) for key in value):
            return {"mapping": {key: pack(item, arrays) for key, item in value.items()}}
        case dict():
            return {"pairs": pack(list(value.items()), arrays)}
        case tuple():
            return {"tuple": [pack(item, arrays) for item in value]}
        case list():
            return [pack(item, arrays) for item in value]
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
    raise TypeError(type(value).__name__)


def _name_of_twin(array: Array, arrays: dict[str, Array]) -> str | None:
    """Fused models often hold one large feature, such as a network, which is stored only once."""
    large = arrays.items() if array.nbytes >= MIN_SHARED_BYTES else ()
    alike = ((name, other) for name, other in large if other.dtype == array.dtype)
    return next((name for name, other in alike if np.array_equal(array, other)), None)


def _state(component: Component) -> dict[str, Any]:
    """For a user's own class, also its other attributes, but for tools that it makes afresh."""
    state = component.fitted_state()
    if "." in component.family_and_kind()[1]:
        fresh = vars(replace(component))
        for name, value in vars(component).items():
            is_remade = fresh.get(name) is not None and not isinstance(value, SAVED_TYPES)
            if name not in component.settings() and not is_remade:
                state[name] = value
    return state


def _pack_attributes(owner: Component, values: dict[str, Any], arrays: dict[str, Array]) -> Any:
    packed = {}
    for name, value in values.items():
        try:
            packed[name] = pack(value, arrays)
        except TypeError as error:
            raise InputError(
                f"{type(owner).__name__}.{name} holds a {error}, and a model file holds no "
                "pickles. Keep what it learned as arrays, numbers, text, or lists of these."
            ) from None
    return packed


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
        case {"pairs": items}:
            return dict(unpack(items, arrays))
        case {"tuple": items}:
            return tuple(unpack(items, arrays))
        case list():
            return [unpack(item, arrays) for item in value]
    return value


def replace_components(value: Any, replacement: Callable[[Saved], Any]) -> Any:
    """The tree with each `Saved` replaced, innermost first."""
    match value:
        case Saved():
            values = replace_components(value.values, replacement)
            return replacement(Saved(value.name, values, value.is_fitted))
        case dict():
            return {name: replace_components(item, replacement) for name, item in value.items()}
        case list() | tuple():
            return type(value)(replace_components(item, replacement) for item in value)
    return value
