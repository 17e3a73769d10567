"""From a saved component to a working one, checked against what its class declares.

pydantic could check the settings, but takes longer to import than a model takes to load.
"""

import operator
from collections.abc import Mapping, Sequence, Sized
from dataclasses import fields
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from hoglab.arrays import Array
from hoglab.component import (
    MAY_BE_INFINITE,
    Component,
    field_types,
    find_class,
    is_fitted_name,
    require,
    setting_types,
)
from hoglab.saving.tree import Saved

DTYPES = {float: (np.float32, np.float64), int: (np.int32, np.int64)}
LIMITS = {
    "ge": operator.ge,
    "gt": operator.gt,
    "le": operator.le,
    "lt": operator.lt,
    "min_length": lambda value, least: len(value) >= least,
    "max_length": lambda value, most: len(value) <= most,
}
"""What the attributes of `annotated_types`' constraints ask of a value."""


def restore(saved: Saved) -> Component:
    """The component, whose parts are restored already. ValueError says what is wrong with it."""
    family, _, kind = saved.name.partition("/")
    component_class = find_class(family, kind)
    try:
        return _restore(component_class, saved)
    except ValueError as error:
        raise ValueError(f"{kind}: {error}") from error


def _restore(component_class: Any, saved: Saved) -> Component:
    types, settings = field_types(component_class), setting_types(component_class)
    for name in types if saved.is_fitted else settings:
        require(name in saved.values, name)
    values = {}
    for name, value in saved.values.items():
        require(name in types or is_fitted_name(name) or "." in saved.name, f"no {name}")
        try:
            values[name] = conformed(value, types.get(name, Any))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
    component = component_class(**{name: values.pop(name) for name in settings})
    vars(component).update(values)
    if saved.is_fitted:
        _check_arrays(component)
        component.check()
    return component


def conformed(value: Any, annotation: Any, finite: bool = True) -> Any:
    """The value if it is of this type, as a list, tuple or named tuple if the type is one."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        value = conformed(value, arguments[0], finite and MAY_BE_INFINITE not in arguments)
        _check_limits(value, arguments[1:])
    elif origin in (Union, UnionType):
        return _conformed_to_one(value, arguments, finite)
    elif origin is Literal:
        require(isinstance(value, str | int) and value in arguments, f"one of {arguments}")
    elif origin is Any or not isinstance(origin, type):
        _check_numbers(value, finite=False)
    elif origin is Sequence or issubclass(origin, list | tuple):
        return _conformed_sequence(value, origin, arguments, finite)
    elif origin in (dict, Mapping):
        require(isinstance(value, dict), "a mapping")
        item_type = arguments[1] if arguments else Any
        return {key: conformed(item, item_type, finite) for key, item in value.items()}
    else:
        is_instance = isinstance(value, int | float if origin is float else origin)
        require(is_instance and isinstance(value, bool) == (origin is bool), origin.__name__)
        _check_numbers(value, finite)
    return value


def _conformed_to_one(value: Any, options: tuple[Any, ...], finite: bool) -> Any:
    faults = []
    for option in options:
        try:
            return conformed(value, option, finite)
        except ValueError as fault:
            faults.append(fault)
    raise faults[0]


def _conformed_sequence(value: Any, origin: Any, item_types: Any, finite: bool) -> Any:
    require(isinstance(value, list | tuple), "a list")
    is_named = hasattr(origin, "_fields")
    if is_named:
        item_types = get_type_hints(origin, include_extras=True).values()
    elif origin is not tuple or not item_types or ... in item_types:
        item_types = (item_types[:1] or (Any,)) * len(value)
    require(len(value) == len(item_types), f"{len(item_types)} items")
    items = [conformed(*pair, finite) for pair in zip(value, item_types, strict=True)]
    return origin(*items) if is_named else tuple(items) if origin is tuple else items


def _check_limits(value: Any, constraints: Sequence[Any]) -> None:
    for constraint in constraints:
        for name, holds in LIMITS.items():
            if value is not None and hasattr(constraint, name):
                require(np.all(holds(value, getattr(constraint, name))), str(constraint))


def _check_numbers(value: Any, finite: bool) -> None:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _check_numbers(item, finite)
    elif isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        require(np.isfinite(value).all() if finite else not np.isnan(value).any(), "finite numbers")


def _check_arrays(component: Component) -> None:
    """Against the shapes and types given to `fitted`."""
    sizes: dict[str, int] = {}

    def size_of(dimension: int | str, found: int) -> int:
        if isinstance(dimension, int):
            return dimension
        known = getattr(component, dimension, None)
        if known is None:
            return sizes.setdefault(dimension, found)
        return len(known) if isinstance(known, Sized) else known

    for each in fields(component):
        array, shape = getattr(component, each.name), each.metadata.get("shape")
        if shape and isinstance(array, np.ndarray):
            found = array.shape[: len(shape) - 1] if ... in shape else array.shape
            dimensions = [dimension for dimension in shape if dimension is not ...]
            require(len(found) == len(dimensions), f"{each.name} of shape {shape}")
            wanted = tuple(map(size_of, dimensions, found))
            require(found == wanted, f"{each.name} of shape {wanted}, not {array.shape}")
            require(has_dtype(array, each.metadata["dtype"]), f"another type of {each.name}")


def has_dtype(array: Array, dtype: Any) -> bool:
    return array.dtype in DTYPES.get(dtype, (dtype,))
