"""What features, classifiers and scorers share: settings, fitted state and a name.

A component is a dataclass with three sorts of field, all of which are saved with it:

    words: Count = 200                          # A setting, checked by its annotation.
    centres_: Array = fitted("words", 128)      # What `fit` learns, with its shape.
    floor: float = constant(0.2)                # Decides answers, but is not for users to set.

It follows scikit-learn's estimator protocol, without importing scikit-learn.
"""

from collections.abc import Iterator
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import cache
from importlib import import_module
from types import EllipsisType
from typing import Annotated, Any, Self, get_type_hints

from annotated_types import Ge, Gt, Le

from hoglab.errors import InputError, nearest_hint
from hoglab.own_modules import find_own_class

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0)]
Fraction = Annotated[float, Ge(0), Le(1)]
Share = Annotated[float, Gt(0), Le(1)]
Size = tuple[Count, Count]
"""Width and height in pixels."""

MAY_BE_INFINITE = "may be infinite"
"""Annotates a number or an array, since a saved model's are otherwise finite."""
Threshold = Annotated[float, MAY_BE_INFINITE]

Spec = dict[str, Any]
"""A component's `kind` and settings as plain data."""

FAMILIES = {
    "features": "hoglab.features",
    "classifiers": "hoglab.classifiers",
    "detection": "hoglab.detection",
}
"""The package of each family, whose `KINDS` (for configs) and `PARTS` (internal) list its classes.

A model file names a class by its family and kind, so classes can be moved and renamed freely.
"""
BASE_CLASSES = {"features": "Feature", "classifiers": "Classifier", "detection": "Scorer"}


def fitted(*shape: int | str | EllipsisType, dtype: Any = float, default: Any = MISSING) -> Any:
    """Declare an attribute that `fit` sets. Loading a model checks it against its annotation.

    If an array's `shape` is given, that and its `dtype` (`float`, `int` or a NumPy type) are
    checked too. A dimension is a number, or a name: of an attribute that is that number or is
    that long, or else any word, which must be one size throughout the component. A final `...`
    allows further dimensions.
    """
    metadata = {"shape": shape, "dtype": dtype}
    return field(init=False, repr=False, default=default, metadata=metadata)


def constant(value: Any) -> Any:
    """Declare a value that decides answers. It is saved, so tuning it changes new models only."""
    return field(init=False, repr=False, default=value)


@dataclass(kw_only=True, eq=False)
class Component:
    @classmethod
    def family_and_kind(cls) -> tuple[str, str]:
        """The kind of a user's own class is its module and name, as `my_features.Histogram`."""
        family, place = _family(cls), f"{cls.__module__}.{cls.__name__}"
        kinds = {f"{FAMILIES[family]}.{name}": kind for kind, name in table(family).items()}
        return family, kinds.get(place, place)

    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in setting_fields(self)}

    def fitted_state(self) -> dict[str, Any]:
        """Its constants and fitted attributes, with undeclared ones that end in an underscore."""
        declared = [each.name for each in fields(self) if not each.init]
        names = [*declared, *(name for name in vars(self) if is_fitted_name(name))]
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def check(self) -> None:
        """Once loaded: `require` what declarations cannot say, such as indices within range."""

    def spec(self) -> Spec:
        """Plain data from which `build` makes an unfitted twin."""
        settings = {name: _plain(value) for name, value in self.settings().items()}
        return {"kind": self.family_and_kind()[1], **settings}

    def modules(self) -> Iterator[str]:
        """The modules that define this component and those among its settings."""
        yield type(self).__module__
        for value in self.settings().values():
            if isinstance(value, Component):
                yield from value.modules()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings. With `deep`, nested ones too, named as `sift__step`."""
        params = self.settings()
        for name, value in self.settings().items():
            if deep and isinstance(value, Component):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        for key in sorted(params):  # A part is replaced before its own settings are changed.
            name, _, inner = key.partition("__")
            if key not in self.get_params():
                hint = nearest_hint(key, self.get_params())
                raise InputError(f"{type(self).__name__} has no setting '{key}'. {hint}")
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, each.name) for each in fields(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))


def require(condition: Any, what: str) -> None:
    """For `Component.check`: refuse the model as damaged, unless `what` is so."""
    if not condition:
        raise ValueError(f"expected {what}")


def is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.endswith("__")


def table(family: str) -> dict[str, str]:
    package = import_module(FAMILIES[family])
    return package.KINDS | package.PARTS


def find_class(family: str, kind: str) -> Any:
    """Import only the module of this kind, so that no job pays for the others."""
    if "." in kind:
        return _own_class(family, kind)
    module, _, name = table(family)[kind].rpartition(".")
    return getattr(import_module(f"{FAMILIES[family]}.{module}"), name)


def setting_fields(component: Any) -> list[Field[Any]]:
    return [each for each in fields(component) if each.init]


@cache
def field_types(component: Any) -> dict[str, Any]:
    hints = get_type_hints(component, include_extras=True)
    return {each.name: hints[each.name] for each in fields(component)}


def setting_types(component: Any) -> dict[str, Any]:
    return {each.name: field_types(component)[each.name] for each in setting_fields(component)}


def family_of(annotation: Any) -> str | None:
    """The family of a setting that holds a component; None for any other setting."""
    if isinstance(annotation, type) and issubclass(annotation, Component):
        return _family(annotation)
    return None


def build(family: str, spec: Spec) -> Any:
    """An unfitted component from a validated spec."""
    component = find_class(family, spec["kind"])
    settings = {name: value for name, value in spec.items() if name != "kind"}
    for name, value in settings.items():
        if inner_family := family_of(setting_types(component)[name]):
            settings[name] = build(inner_family, value)
    return component(**settings)


def with_settings(spec: Spec, changes: dict[str, Any]) -> Spec:
    """A copy of a spec with some values replaced; `sift.step` names a nested setting."""
    changed = dict(spec)
    for key, value in changes.items():
        name, _, inner = key.partition(".")
        changed[name] = with_settings(changed[name], {inner: value}) if inner else value
    return changed


def _family(component: type) -> str:
    for base in component.__mro__:
        for family, package in FAMILIES.items():
            if base.__module__.startswith(f"{package}."):
                return family
    raise InputError(f"{component.__name__} must subclass Feature, Classifier or Scorer.")


def _own_class(family: str, kind: str) -> Any:
    found: Any = find_own_class(kind)
    if family_of(found) != family:
        module, _, name = kind.rpartition(".")
        raise InputError(f"{module} has no class {name} that subclasses {BASE_CLASSES[family]}.")
    if "__dataclass_fields__" in vars(found):
        return found
    if "__init__" in vars(found):
        raise InputError(f"{kind}: in place of __init__, list its settings, as `bins: int = 16`.")
    return dataclass(kw_only=True, eq=False)(found)


def _plain(value: Any) -> Any:
    if isinstance(value, Component):
        return value.spec()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
