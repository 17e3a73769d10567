"""The pieces that config models are built from."""

from collections.abc import Iterable
from dataclasses import MISSING
from functools import cache
from importlib import import_module
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from hoglab.component import (
    FAMILIES,
    Component,
    family_of,
    find_class,
    setting_fields,
    setting_types,
    table,
)
from hoglab.errors import InputError, nearest_hint
from hoglab.own_modules import import_named
from hoglab.saving.checks import conformed

VALUES = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Strict(BaseModel):
    """A mapping of the config. Keys may come in any letter case; an unknown one is an error."""

    model_config = VALUES | ConfigDict(defer_build=True, arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        types = {field.alias or name: field.annotation for name, field in cls.model_fields.items()}
        return {
            key: _word(value, types[key])
            for key, value in spelled(given, types).items()
            if value is not None
            or NoneType in get_args(types[key])  # Else left blank: the default.
        }


def _word(value: Any, annotation: Any) -> Any:
    """A value that is one of a few words may come in any letter case too."""
    if isinstance(value, list):
        return [_word(item, annotation) for item in value]
    if isinstance(value, str):
        return {str(word).lower(): word for word in _words(annotation)}.get(value.lower(), value)
    return value


def _words(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [word for inner in get_args(annotation) for word in _words(inner)]


def spelled(given: dict[Any, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The mapping with each key spelt as in `keys`."""
    valid = {key.lower(): key for key in keys}
    result = {}
    for written, value in given.items():
        key = valid.get(str(written).strip().lower().replace("-", "_"))
        if key is None:
            raise InputError(f"unknown key '{written}'. {nearest_hint(written, valid.values())}")
        if key in result:
            raise InputError(f"the key '{key}' is given twice. Remove one.")
        result[key] = value
    return result


def choice(word: Any, choices: Iterable[str], what: str) -> str:
    """The one of `choices` that `word` is, in any letter case."""
    valid = {option.lower(): option for option in choices}
    if str(word).lower() not in valid:
        raise InputError(f"unknown {what} '{word}'. {nearest_hint(word, valid.values())}")
    return valid[str(word).lower()]


def checked_name(name: str) -> str:
    plain = all(letter.isalnum() or letter in "-_" for letter in name)
    if not (plain and name[:1].isalnum() and len(name) <= 60):
        raise InputError(
            f"'{name}' becomes a file name. Use up to 60 letters, digits, - and _, "
            "starting with a letter or digit."
        )
    return name


Name = Annotated[str, AfterValidator(checked_name)]


def check_distinct(names: Iterable[str], what: str) -> None:
    """Names become files, and some file systems do not tell letter cases apart."""
    seen = set()
    for name in names:
        if name.lower() in seen:
            raise InputError(f"two {what} are named '{name}'. Rename one.")
        seen.add(name.lower())


def checked_component(family: str, given: Any, default_kind: str, internal: bool = False) -> Any:
    """An unfitted component from a mapping of `kind` and settings, each checked by its type."""
    settings = dict(as_mapping(given))
    kind = take(settings, "kind", default_kind)
    component = _class_of(family, str(kind), internal)
    types = setting_types(component)
    settings = spelled(settings, types)
    for setting in setting_fields(component):
        if setting.name in settings:
            value = settings[setting.name]
            settings[setting.name] = _checked_setting(component, setting.name, value)
        elif setting.default is MISSING and setting.default_factory is MISSING:
            raise InputError(f"the key '{setting.name}' is missing. Add it.")
        elif "." in str(kind) and setting.default is not MISSING:
            _check_default(setting.name, setting.default, types[setting.name])
    return component(**settings)


def _class_of(family: str, kind: str, internal: bool) -> Any:
    if "." in kind:
        import_named(kind.rpartition(".")[0])
        return find_class(family, kind)
    kinds = table(family) if internal else import_module(FAMILIES[family]).KINDS
    return find_class(family, choice(kind, kinds, "kind"))


def _check_default(name: str, default: Any, annotation: Any) -> None:
    """Of a user's own class. Its model would be trained, and then refused on loading."""
    try:
        conformed(default, annotation)
    except ValueError as error:
        raise InputError(
            f"{name}: its default, {default!r}, does not fit its annotation ({error}). "
            "Correct the class."
        ) from None


def changed_component(component: Component, key: str, value: Any) -> tuple[str, Any, Any]:
    """Check one point of a sweep. Gives the key as spelt, the value as typed, and the variant."""
    written, _, inner = key.partition(".")
    name = choice(written, component.settings(), "setting")
    current = getattr(component, name)
    if inner and isinstance(current, Component):
        inner, typed, setting = changed_component(current, inner, value)
        key = f"{name}.{inner}"
    elif inner:
        raise InputError(f"'{name}' has no settings of its own. Sweep '{name}'.")
    else:
        setting = _checked_setting(type(component), name, value)
        key, typed = name, None
    variant = type(component)(**component.settings() | {name: setting})
    return key, typed if inner else variant.spec()[name], variant


def as_mapping(given: Any) -> dict[Any, Any]:
    """A bare `hog:` is YAML's null, and means the defaults."""
    if given is not None and not isinstance(given, dict):
        raise InputError(f"expected settings such as {{key: value}}, not {given!r}.")
    return given or {}


def take(settings: dict[Any, Any], key: str, default: Any = None) -> Any:
    """Remove a key, in any letter case, and give its value."""
    for written in settings:
        if str(written).lower() == key:
            return settings.pop(written)
    return default


def explain(error: ValidationError) -> list[str]:
    """A line for each fault: where it is, then what to do."""
    lines = []
    for fault in error.errors():
        place = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in fault["loc"])
        if fault["type"] == "value_error":
            message = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            message = "this key is missing. Add it."
        elif fault["type"] == "string_type" and isinstance(fault["input"], bool):
            message = "YAML reads yes, no, on, off, true and false as switches. Put it in quotes."
        else:
            message = f"{fault['msg']}, not {fault['input']!r}."
        lines.append(f"{place.lstrip('.')}: {message}" if place else message)
    return lines


def _checked_setting(component: Any, name: str, value: Any) -> Any:
    annotation = setting_types(component)[name]
    try:
        if family := family_of(annotation):
            default = {setting.name: setting for setting in setting_fields(component)}[
                name
            ].default_factory
            return _checked_part(family, value, None if default is MISSING else default())
        return _adapter(annotation).validate_python(_word(value, annotation))
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error)[0]}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _checked_part(family: str, given: Any, default: Component | None) -> Any:
    """A setting that is a component. Keys left out keep the values of its default."""
    settings = dict(as_mapping(given))
    base = default.spec() if default else {}
    kind = take(settings, "kind", base.get("kind"))
    if default and kind == base["kind"]:
        settings = base | spelled(settings, default.settings())
    return checked_component(family, settings, kind, internal=True)


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=VALUES)
