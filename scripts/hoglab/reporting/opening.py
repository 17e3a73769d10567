"""How a page opens: the model as delivered, and what every model costs. Also the run's summary."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.ticker import LogLocator

from hoglab.component import Component
from hoglab.evaluation.costs import TIMED_IMAGES, Cost
from hoglab.evaluation.previous_run import Change
from hoglab.reporting.charts import COLOURS, log_x, new_chart
from hoglab.reporting.pages import vocabulary
from hoglab.reporting.section import Section
from hoglab.reporting.wording import capitalised, counted, figure_of, listed, on_an_axis, shortened

MAX_NAMED_CLASSES = 8
TIMING = (
    "Time is CPU time on one thread of the machine that wrote this page, from decoded pixels to "
    f"the answer: the median of up to {TIMED_IMAGES} images, one at a time."
)


@dataclass
class Result:
    """The delivered model on one set."""

    name: str
    extent: str
    """As `72 photos`."""
    metric: str
    metric_name: str
    value: float | None
    precision: float | None
    recall: float | None
    details: dict[str, str]
    """Further figures, by name."""
    change: Change | None = None
    is_test: bool = True
    """False for the validation set, where a study has no test set."""

    @property
    def main_figure(self) -> str:
        return f"{self.metric_name} {figure_of(self.metric, self.value)}"

    @property
    def sentence(self) -> str:
        caveat = " There is no test set, and validation figures are somewhat optimistic."
        return f"On {self.name}: {self.main_figure}.{'' if self.is_test else caveat}"

    @property
    def rates(self) -> dict[str, str]:
        return {"Precision": figure_of("", self.precision), "Recall": figure_of("", self.recall)}

    def worded_change(self, change: Change) -> str:
        before, now = (figure_of(self.metric, value) for value in (change.before, change.now))
        return f"was {before}, now {now}"


def subject_of(name: str) -> str:
    """A finished model that a study is given has no name but `model`."""
    return "The model" if name == "model" else f"The model {name}"


def classes_in_words(classes: Sequence[str]) -> str:
    if len(classes) > MAX_NAMED_CLASSES:
        return f"{len(classes):,} classes"
    return f"the class{'es' * (len(classes) > 1)} {listed(classes)}"


def kind_in_words(component: Component) -> str:
    family, kind = component.family_and_kind()
    words = vocabulary()["kinds"][family].get(kind)
    return words.format_map(vars(component)) if words else f"the method {kind}"


def show_results(section: Section, results: Sequence[Result], noun: str) -> None:
    """`noun` is what a set consists of."""
    for result in results:
        main = {capitalised(result.metric_name): figure_of(result.metric, result.value)}
        section.facts(f"On {result.name}: {result.extent}", result.rates | main | result.details)
        if change := result.change:
            section.text(
                f"Since the previous run, which delivered {change.model}: the {result.metric_name} "
                f"{result.worded_change(change)}. Both figures are of the "
                f"{counted(change.samples, noun)} that both runs scored, with today's labels."
            )


def show_use(
    section: Section, cost: Cost, model: Component, path: str, task: str | None, image: str = ""
) -> None:
    """A model of vectors has no `task` on the command line. `image` is the size that was timed."""
    facts, path = {"Size": file_size(cost.size)}, Path(path).as_posix()
    if cost.seconds is not None:
        facts = {f"Time per image{image}, one CPU thread": milliseconds(cost.seconds)} | facts
    section.facts("To run it", facts)
    if task:
        imports = [word for file in _own_files(model) for word in ("--import", file)]
        section.command(
            shlex.join(["hoglab", task, path, "my-photos", *imports]) + " > answers.csv"
        )
    else:
        section.command(f"import hoglab\nlabels = hoglab.load({path!r}).predict(my_vectors)")
    section.links({"The model's file": path})


def show_export(section: Section, path: str) -> None:
    section.text("To run it in a program without hoglab, export it as one ONNX file:")
    section.command(shlex.join(["hoglab", "export", Path(path).as_posix(), "model.onnx"]))


def describe_choice(chosen: str, models: int, metric_name: str, basis: str) -> str:
    """`basis` says how much data made the choice."""
    if models == 1:
        return f"{chosen} is the study's only model. Add others to the config to compare them."
    return (
        f"Of {models} models, {chosen} was chosen by its {metric_name} on {basis}. "
        "No other figure had a say, so that a test stays fair."
    )


def model_cell(model: str, chosen: str, models: Sequence[str]) -> str:
    return f"{model} (chosen)" if model == chosen and len(models) > 1 else model


def cost_cells(cost: Cost) -> dict[str, str]:
    return {"Time per image": milliseconds(cost.seconds), "Size": file_size(cost.size)}


def show_trade_off(
    section: Section,
    costs: Mapping[str, Cost],
    figures: Mapping[str, float],
    metric: str,
    y_label: str,
    chosen: str,
    table: str,
) -> None:
    """Each model's figure against its time."""
    times = {name: 1000 * seconds for name in figures if (seconds := costs[name].seconds)}
    if len(times) < 2:
        return
    scale, unit = on_an_axis(metric)
    axes = new_chart("Time per image (ms)", capitalised(y_label) + unit)
    for number, (name, time) in enumerate(times.items()):
        marker, size = ("*", 15) if name == chosen else ("osD^vP"[number % 6], 6)
        style = {"color": COLOURS[number % len(COLOURS)], "markersize": size, "clip_on": False}
        label = f"{name}, {file_size(costs[name].size)}"
        axes.plot(time, scale * figures[name], marker, label=label, **style)
    log_x(axes)
    low, high = axes.set_xlim(min(times.values()) / 2, max(times.values()) * 2)
    ticks = (1, 2, 3, 5, 7) if high < 15 * low else (1, 2, 5) if high < 300 * low else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=ticks))
    axes.margins(y=0.15)
    caption = f"Each model's result against its time; the star is the chosen one. {TIMING}"
    if len(times) < len(figures):
        caption += " Models of precomputed vectors are not timed."
    section.charts("trade-off", [axes], caption, table)


def write_summary(path: str | Path, model: str, results: Sequence[Result]) -> None:
    """The study's rows of the table that ends a run."""
    rows = []
    for result in results:
        name = {"Set": shortened(result.name, 20)}
        figures = {"Result": result.main_figure} | result.rates
        rows.append(name | {"Model": shortened(model, 20)} | figures)
        if change := result.change:
            shared = f"{change.samples:,} in both runs"
            rows.append(name | {"Model": shared, "Result": result.worded_change(change)})
    Path(path).write_text(json.dumps(rows))


def milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return "n/a"
    return f"{1000 * seconds:,.0f} ms" if seconds >= 0.00995 else f"{1000 * seconds:.2g} ms"


def file_size(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 999_500 else f"{max(size / 1e3, 1):.0f} kB"


def _own_files(model: Component) -> list[str]:
    """The user's own modules, without which the model does not open."""
    modules = {type(part).__module__ for part in _parts(model)}
    own = sorted(name for name in modules if not name.startswith("hoglab."))
    return [
        name if "." in name else os.path.relpath(sys.modules[name].__file__ or name) for name in own
    ]


def _parts(value: Any) -> Iterator[Component]:
    if isinstance(value, Component):
        yield value
        value = list(vars(value).values())
    for item in value if isinstance(value, list | tuple) else []:
        yield from _parts(item)
