"""The whole config: checked before any job starts."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Le, MinLen
from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from hoglab.errors import InputError
from hoglab.own_modules import import_named
from hoglab.workflow.config.checks import Strict, as_mapping, check_distinct, choice, explain, take
from hoglab.workflow.config.paths import DEMO_FOLDER, Places, unless_optional
from hoglab.workflow.config.study import Study

TASKS = {"classify": "ClassifyStudy", "detect": "DetectStudy"}
"""Each task's model, which is in the module named after the task."""


def _study(given: Any, info: ValidationInfo) -> Study | None:
    settings = dict(as_mapping(given))
    written = take(settings, "task")
    if written is None:
        raise InputError("the key 'task' is missing. Add `task: classify` or `task: detect`.")
    above = info.data or {}
    settings["shards"] = take(settings, "shards", above.get("shards", 1))
    task = choice(written, TASKS, "task")
    model = getattr(import_module(f"hoglab.workflow.config.{task}"), TASKS[task])
    assert isinstance(info.context, Places)
    info.context.download = above.get("download", False)
    info.context.study = str(take(dict(settings), "name") or "")
    validate = partial(model.model_validate, context=info.context)
    return unless_optional(settings | {"task": task}, validate)


def _imported(module: str) -> str:
    import_named(module)
    return module


class Config(Strict):
    shards: Annotated[int, Ge(1), Le(1000)] = 1
    """The default `shards` of every study."""
    data_dir: str = "."
    """The folder that the studies' relative paths start from."""
    download: bool = False
    """Whether to download a public data set that a study names, if it is not in `data_dir`."""
    imports: list[Annotated[str, AfterValidator(_imported)]] = Field(default_factory=list)
    """Modules of your own, beside the config, that a study's saved `model` needs."""
    studies: Annotated[list[Annotated[Study, PlainValidator(_study)]], MinLen(1)]
    """The studies to run."""
    pathvars: dict[str, str] = Field(default_factory=dict)
    """Snakemake's own key: `pathvars: {results: elsewhere}` moves the results."""

    @field_validator("studies")
    @classmethod
    def _distinct_names(cls, studies: list[Study]) -> list[Study]:
        if not (studies := [study for study in studies if study]):
            raise InputError("the files of every study are missing. Check data_dir.")
        check_distinct([DEMO_FOLDER, *(study.name for study in studies)], "folders of results")
        return studies


def load_config(given: dict[str, Any], results: str = "results") -> tuple[Config, Places]:
    """Check a parsed config, and report all its faults at once."""
    places = Places(Path(str(take(dict(given), "data_dir", "."))).expanduser(), Path(results))
    try:
        return Config.model_validate(given, context=places), places
    except ValidationError as error:
        raise InputError("\n  ".join(["The config needs mending:", *explain(error)])) from None
