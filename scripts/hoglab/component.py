"""What features, classifiers and scorers share: settings, fitted state and a name.

A component is a dataclass. Its fields are its settings, which the config validates from their
annotations. What `fit` learns goes in attributes that end in an underscore, as in scikit-learn;
those are arrays, plain values, other components, or lists of these, and are saved with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from typing import Annotated, Any, get_type_hints

from annotated_types import Ge, Gt, Le

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0)]
Fraction = Annotated[float, Ge(0), Le(1)]
Share = Annotated[float, Gt(0), Le(1)]
Size = tuple[Count, Count]
"""Width and height in pixels."""

Spec = dict[str, Any]
"""A component's `kind` and settings as plain data."""

FAMILIES = ("features", "classifiers", "detection")
"""The packages whose `KINDS` (for configs) and `PARTS` (internal) name their components."""


@dataclass(kw_only=True, eq=False)
class Component:
    @classmethod
    def family_and_kind(cls) -> tuple[str, str]:
        family, _, module = cls.__module__.removeprefix("hoglab.").partition(".")
        kinds = {place: kind for kind, place in table(family).items()}
        return family, kinds[f"{module}.{cls.__name__}"]

    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def fitted_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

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


def table(family: str) -> dict[str, str]:
    package = import_module(f"hoglab.{family}")
    return package.KINDS | package.PARTS


def find_class(family: str, kind: str) -> Any:
    """Import only the module of this kind, so that no job pays for the others."""
    module, _, name = table(family)[kind].rpartition(".")
    return getattr(import_module(f"hoglab.{family}.{module}"), name)


@cache
def setting_types(component: Any) -> dict[str, Any]:
    hints = get_type_hints(component, include_extras=True)
    return {setting.name: hints[setting.name] for setting in fields(component)}


def family_of(annotation: Any) -> str | None:
    """The family of a setting that holds a component; None for any other setting."""
    if isinstance(annotation, type) and issubclass(annotation, Component):
        return annotation.__module__.split(".")[1]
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


def _plain(value: Any) -> Any:
    if isinstance(value, Component):
        return value.spec()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
