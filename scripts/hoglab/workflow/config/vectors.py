"""Samples that arrive as precomputed feature vectors."""

from typing import Annotated, Any, Literal, Self

from annotated_types import MinLen
from pydantic import Discriminator, Tag, field_validator, model_validator

from hoglab.component import Size
from hoglab.workflow.config.checks import Name, Strict, check_distinct, choice
from hoglab.workflow.config.paths import DataPath, OptionalDataPath


class Matrix(Strict):
    file: DataPath
    """A `.mat`, `.npz`, `.npy` or CSV file with a row for each sample."""
    variable: str | None = None
    """Which matrix, if the file holds several. `*` stands for any text."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given


class Table(Matrix):
    labels: str = "label"
    """The column, or the other variable, that gives each row's class."""


class Pixels(Strict):
    feature: str
    """The feature whose rows are grey images."""
    size: Size
    """Their width and height."""
    order: Literal["columns", "rows"] = "columns"
    """`columns` as MATLAB flattens an image, `rows` as NumPy does."""


class LabelCheck(Strict):
    file: OptionalDataPath
    """A file of labels. Where it is absent, there is nothing to check."""
    variables: dict[str, str]
    """For each class, the variable with a label for each of its rows."""


def _layout(given: Any) -> str:
    by_class = isinstance(given, dict) and "file" not in (str(key).lower() for key in given)
    return "classes" if by_class else "table"


Matrices = Annotated[
    Annotated[Table, Tag("table")] | Annotated[dict[str, Matrix], MinLen(1), Tag("classes")],
    Discriminator(_layout),
]


class VectorSource(Strict):
    vectors: Annotated[dict[Name, Matrices], MinLen(1)]
    """For each feature: one table with labels, or a matrix for each class."""
    pixels: Pixels | None = None
    """Says that the rows of one of the `vectors` are images, so that the report can show them."""
    check_labels: LabelCheck | None = None
    """A separate file of labels, which is checked against the class of each matrix."""

    @field_validator("check_labels")
    @classmethod
    def _only_if_present(cls, check: LabelCheck | None) -> LabelCheck | None:
        return check if check and check.file else None

    @model_validator(mode="after")
    def _known_features(self) -> Self:
        check_distinct(self.vectors, "features")
        if self.pixels:
            self.pixels.feature = choice(self.pixels.feature, self.vectors, "feature in `pixels`")
        return self

    def paths(self) -> list[str]:
        matrices = [
            matrix
            for entry in self.vectors.values()
            for matrix in (entry.values() if isinstance(entry, dict) else [entry])
        ]
        return [part.file for part in (*matrices, self.check_labels) if part and part.file]
