"""What a model costs to keep and to run. Times differ from run to run, and so decide nothing."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any, NamedTuple

from hoglab.data.tables import write_table

TIMED_IMAGES = 5
MIN_SECONDS = 0.002
"""A quicker call is repeated. On Windows that lasts until the clock's next tick, of 16 ms."""


class Cost(NamedTuple):
    seconds: float | None
    """For one image. None for a model of vectors, and for a study with no images to time."""
    size: int
    """Of its file, in bytes."""


def cpu_seconds(run: Callable[[Any], object], inputs: Sequence[Any]) -> float | None:
    """The median over the inputs. A first call, which compiles and loads, is not counted."""
    if not inputs:
        return None
    run(inputs[0])
    times = []
    for given in inputs:
        start, calls, spent = process_time(), 0, 0.0
        while spent < MIN_SECONDS:
            run(given)
            calls, spent = calls + 1, process_time() - start
        times.append(spent / calls)
    return median(times)


def write_costs(costs: Mapping[str, Cost], path: str | Path) -> None:
    from pandas import DataFrame

    rows = [(model, *cost) for model, cost in costs.items()]
    write_table(DataFrame(rows, columns=["model", "cpu_seconds_per_image", "bytes"]).round(6), path)
