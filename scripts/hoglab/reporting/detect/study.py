"""A detect study's results, as the sections of its page read them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hoglab.arrays import Boxes
from hoglab.data.tables import from_text
from hoglab.datasets.stored_photos import Sets
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.scans import Choice
from hoglab.reporting.wording import figure_of

TEXT_COLUMNS = "split", "model", "metric", "class", "true class", "remedy"


@dataclass
class Study:
    choice: Choice
    protocol: Protocol
    sets: Sets
    """The validation set, if there is one, and then the test sets."""
    detections: dict[str, list[Boxes]]
    """The chosen model's in each photo of each set, whatever their scores."""
    tables: dict[str, str]
    """The paths of `metrics`, `classes`, `confusion`, `curves`, `remedies` and `mistakes`."""

    @property
    def models(self) -> list[str]:
        return list(self.choice.postprocessors)

    @property
    def tests(self) -> list[str]:
        return [split for split in self.sets if split != self.choice.validation]

    @property
    def shown(self) -> list[str]:
        """The sets that the page is about."""
        return self.tests or list(self.sets)

    @property
    def has_several_classes(self) -> bool:
        return len(self.choice.classes) > 1

    @property
    def metric_names(self) -> dict[str, str]:
        ap = f"mAP{100 * self.protocol.iou:g}" if self.has_several_classes else "AP"
        return {"ap": ap, "coco_ap": "mAP50-95", "miss_rate": "log-average miss rate"}

    @cached_property
    def value(self) -> dict[Any, float]:
        """By split, model and metric."""
        return self.table("metrics").set_index(["split", "model", "metric"])["value"].to_dict()

    def figure(self, split: str, model: str, metric: str) -> str:
        return figure_of(metric, self.value[split, model, metric])

    def title(self, split: str) -> str:
        is_generated = self.choice.generated and split == self.choice.validation
        return f"generated {split}" if is_generated else split

    def table(self, name: str, split: str | None = None) -> pd.DataFrame:
        """As `write_table` got it, so that a class may be called `NA` or `007`."""
        table = pd.read_csv(self.tables[name], converters=dict.fromkeys(TEXT_COLUMNS, from_text))
        return table if split is None else table[table["split"] == split]
