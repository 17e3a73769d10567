"""What every kind of study has."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from annotated_types import Ge, Le
from pydantic import ModelWrapValidatorHandler, ValidationInfo, model_validator

from hoglab.component import Share
from hoglab.errors import InputError
from hoglab.workflow.config.checks import Name, Strict, check_distinct, take
from hoglab.workflow.config.dataset import with_dataset
from hoglab.workflow.config.paths import Places
from hoglab.workflow.config.sources import LabelledSet


class Study(Strict):
    name: Name
    """The name of the study's folder of results, and of the target that runs only this study."""
    task: str
    """`classify` or `detect`."""
    description: str = ""
    """Shown at the top of the report: the place to credit the data's makers."""
    dataset: str | None = None
    """A data set as it was downloaded: a folder or a YOLO data.yaml. It gives `train`,
    `validation` and `test`."""
    optional: bool = False
    """Whether to leave the study out, with a notice, when a file that it needs is missing."""
    seed: Annotated[int, Ge(0), Le(2**31)] = 0
    """The random seed of splits, crops, augmentation, and the scorers `channels` and `network`."""
    shards: Annotated[int, Ge(1), Le(1000)] = 1
    """How many jobs share each pass over the images. Raise it on a cluster."""
    near_duplicates: Share | None = 0.97
    """Images under 48 px stay in one split if their correlation is at least this. null turns off
    the search for near-duplicates of every size, so that only identical images count as copies."""

    _notes: tuple[str, ...] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _with_dataset(
        cls, given: Any, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        if not (written := take(dict(given), "dataset")):
            return validate(given)
        if isinstance(written, dict | list):
            raise InputError("dataset: give the path of one folder, or of a data.yaml.")
        assert isinstance(info.context, Places)
        settings, notes = with_dataset(given, str(written), info.context)
        study = validate(settings)
        study._notes = tuple(notes)
        return study

    @property
    def data_notes(self) -> list[str]:
        """What the report should say of how the `dataset` was read."""
        return list(self._notes)

    @property
    def sets_test_aside(self) -> bool:
        """Whether a share of `train` becomes the test set."""
        return len(self.training_sets()) == 1 and not self.test_sets()

    @property
    def validation_name(self) -> str:
        """That of a given validation set, or a free one for what is held out in its place."""
        if given := self.training_sets()[1:]:
            return given[0].name or "validation"
        taken = [str(one.name).lower() for one in self.test_sets()]
        return "held-out" if "validation" in taken else "validation"

    def training_sets(self) -> Sequence[LabelledSet]:
        """The sets that models learn from and are chosen by."""
        raise NotImplementedError

    def test_sets(self) -> Sequence[LabelledSet]:
        raise NotImplementedError

    def paths(self) -> list[str]:
        """The files and folders of its labelled data."""
        return [path for one in (*self.training_sets(), *self.test_sets()) for path in one.paths()]

    def name_sets(self, train: LabelledSet | None, tests: Mapping[str, LabelledSet | None]) -> None:
        """A set without a name is called by its key, and so is one that is split off (None)."""
        for key, one in ("train", train), *tests.items():
            if one:
                one.name = one.name or key
        for one in self.training_sets()[1:]:
            one.name = self.validation_name
        names = [one.name if one else key for key, one in (("train", train), *tests.items())]
        check_distinct(map(str, [*names, self.validation_name]), "sets")
