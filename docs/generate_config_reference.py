"""Run this to write config.md from the docstrings of the config models and the components."""

import ast
import inspect
import json
from collections.abc import Iterator
from dataclasses import MISSING
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from hoglab.component import Component, find_class, setting_fields, setting_types
from hoglab.workflow.config import apply, classify, detect, loading, sources, study, vectors

PAGE = Path(__file__).with_name("config.md")

INTRODUCTION = """\
# Config reference

<!-- Made by generate_config_reference.py from the code. Edit the docstrings, then run it. -->

This page lists every key of a config, with its default. A config is a YAML file with a list of
`studies`:

```yaml
studies:
  - name: plants
    task: classify
    train: {images: photos}
    features:
      words: {words: 100, sweep: {sift.step: [4, 8]}}    # a dot names a nested setting
```

Keys may be in any letter case, and `1e-3` is read as a number. A misspelt key, an impossible value
or a missing path stops the run before any job starts. [`sweep`](classification.md#sweeps) works on
any feature or classifier.

## Running a part of a config

```sh
hoglab run my.yaml                                     # everything
hoglab run my.yaml plants                              # one study, by its name
hoglab run my.yaml sweeps                              # one stage of every study
snakemake sweeps --cores all --configfile my.yaml      # the same with plain Snakemake, in a clone
```

The stages are `data`, `features`, `pca`, `train`, `sweeps`, `evaluate`, `detect` and `report`.
If a study has the name of a stage or a rule, run it as `study-NAME`. Put such a target before
`--config` and `--configfile`, because those options take all the words that follow them.
"""

MODELS = {
    "The top level": loading.Config,
    "Every study": study.Study,
    "A classify study": classify.ClassifyStudy,
    "`train`, `validation` and `test` of a classify study": classify.Source,
    "A table under `vectors`": vectors.Table,
    "`pixels`": vectors.Pixels,
    "`check_labels`": vectors.LabelCheck,
    "`fusion`": classify.Fusion,
    "`proposals`": apply.Proposals,
    "A detect study": detect.DetectStudy,
    "`train` of a detect study": detect.TrainingData,
    "`validation` and `test` of a detect study": detect.Photos,
    "`columns` of a set": sources.Columns,
    "An entry of `apply`": apply.ApplyEntry,
    "An entry of `apply` in a classify study": apply.Unlabelled,
}
FAMILIES = {"Features": "features", "Classifiers": "classifiers", "Scorers": "detection"}


def reference() -> str:
    parts = [INTRODUCTION]
    for title, model in MODELS.items():
        parts.append(f"## {title}\n\n{_table(_model_rows(model))}")
    for title, family in FAMILIES.items():
        parts.append(f"## {title}\n")
        nested: dict[str, Any] = {}
        for kind in import_module(f"hoglab.{family}").KINDS:
            component = find_class(family, kind)
            parts.append(_component_section(f"`{kind}`", component, _defaults(component)))
            defaults = _defaults(component).items()
            nested |= {name: part for name, part in defaults if isinstance(part, Component)}
        nested.pop("classifier", None)
        for name, part in nested.items():
            own = {setting: getattr(part, setting) for setting in _defaults(type(part))}
            parts.append(_component_section(f"The settings under `{name}`", type(part), own))
    return "\n".join(parts)


def _component_section(title: str, component: Any, defaults: dict[str, Any]) -> str:
    summary, types = inspect.getmodule(component).__doc__ or "", setting_types(component)
    rows = (
        (name, _shown(default), _meaning(component, name, types[name]))
        for name, default in defaults.items()
    )
    return f"### {title}\n\n{_one_line(summary)}\n\n{_table(rows)}"


def _model_rows(model: type[BaseModel]) -> Iterator[tuple[str, str, str]]:
    inherited = study.Study.model_fields if study.Study in model.__mro__[1:] else {}
    for name, field in model.model_fields.items():
        if name not in inherited:
            default = (
                MISSING if field.is_required() else field.get_default(call_default_factory=True)
            )
            yield field.alias or name, _shown(default), _meaning(model, name, field.annotation)


def _defaults(component: Any) -> dict[str, Any]:
    return {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in setting_fields(component)
    }


def _meaning(owner: type, name: str, annotation: Any) -> str:
    """The string below the attribute, in the nearest class that has one."""
    words = get_args(annotation) if get_origin(annotation) is Literal else ()
    choices = f" One of {', '.join(f'`{word}`' for word in words)}." if words else ""
    for ancestor in owner.__mro__:
        if ancestor.__module__.startswith("hoglab"):
            definition: Any = ast.parse(inspect.getsource(ancestor)).body[0]
            for line, below in pairwise(definition.body):
                named = isinstance(line, ast.AnnAssign) and ast.unparse(line.target) == name
                if named and isinstance(below, ast.Expr):
                    return _one_line(ast.literal_eval(below.value)) + choices
    raise LookupError(f"{owner.__name__}.{name} needs a docstring below it")


def _shown(default: Any) -> str:
    if default is MISSING:
        return "required"
    if isinstance(default, BaseModel):
        return ""
    if isinstance(default, Component):
        default = default.spec()
    return "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`".replace('"', "")


def _one_line(text: str) -> str:
    return " ".join(text.split("\n\n")[0].split()).replace("|", "\\|")


def _table(rows: Iterator[tuple[str, str, str]]) -> str:
    lines = [f"| `{key}` | {default} | {meaning} |\n" for key, default, meaning in rows]
    return "".join(["| Key | Default | Meaning |\n|---|---|---|\n", *lines]) if lines else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
