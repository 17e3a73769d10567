"""One section of a study's report: a folder of figures, and a JSON file that tells their story."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from PIL import Image as Pillow

from hoglab.arrays import Image
from hoglab.figures import Chart, Figure
from hoglab.reporting.sheets import as_tile, draw_sheet

FILE_NAME = "section.json"


class Section:
    """Collects blocks in reading order. All text is plain, and the page escapes it.

    `folder` is `<study>/figures/<section>`. `data` is the path of the CSV behind a block.
    """

    def __init__(self, title: str, folder: str | Path) -> None:
        self.title = title
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.findings: list[dict[str, Any]] = []
        self.blocks: list[dict[str, Any]] = []

    def finding(self, sentence: str, headline: bool = False) -> None:
        """A result for the top of the page. Headlines come first, and go on the front page."""
        self.findings.append({"text": sentence, "headline": headline})

    def text(self, paragraph: str) -> None:
        self.blocks.append({"type": "text", "text": paragraph})

    def table(
        self, rows: Iterable[Mapping[str, Any]], caption: str, data: str | Path | None = None
    ) -> None:
        """Rows of formatted cells, by column heading. With no rows there is no table."""
        if cells := [{key: str(cell) for key, cell in row.items()} for row in rows]:
            self._add("table", caption, data, rows=cells)

    def figure(self, name: str, figure: Any, caption: str, data: str | Path | None = None) -> None:
        from hoglab.reporting.style import DOTS_PER_INCH

        path = self.folder / f"{name}.png"
        figure.savefig(path, dpi=DOTS_PER_INCH, pil_kwargs={"compress_level": 3})
        self._add("image", caption, data, source=self._link(path))

    def picture(
        self,
        name: str,
        image: Image,
        caption: str,
        data: str | Path | None = None,
        photo: bool = False,
    ) -> None:
        """`photo` saves as JPEG, which suits large photographs."""
        path = self.folder / f"{name}.{'jpg' if photo else 'png'}"
        Pillow.fromarray(image).save(path, quality=88, compress_level=3)
        self._add("image", caption, data, source=self._link(path))

    def video(self, path: str | Path, caption: str, data: str | Path | None = None) -> None:
        self._add("video", caption, data, source=self._link(path))

    def component_figure(self, figure: Figure, owner: str) -> None:
        """A figure that a component offers. `owner` is that component's name in the study."""
        name = f"{owner.replace('/', '-')}-{figure.name}"
        caption = f"{owner}: {figure.caption}"
        if isinstance(figure, Chart):
            self.figure(name, _draw_chart(figure), caption)
        else:
            tiles = [as_tile(tile, figure.signed) for tile in figure.tiles]
            side = 360 if len(tiles) <= 3 else 90
            self.picture(name, draw_sheet(tiles, figure.labels, side=side), caption)

    def save(self) -> None:
        content = {"title": self.title, "findings": self.findings, "blocks": self.blocks}
        (self.folder / FILE_NAME).write_text(json.dumps(content, indent=1))

    def _add(self, kind: str, caption: str, data: str | Path | None, **content: Any) -> None:
        link = self._link(data) if data else None
        self.blocks.append({"type": kind, "caption": caption, "data": link, **content})

    def _link(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self.folder.parents[1])).as_posix()


def _draw_chart(chart: Chart) -> Any:
    from hoglab.reporting.style import panels

    figure, (axes,) = panels(size=(6.0, 3.6))
    styles: dict[str, dict[str, str]] = {
        "lines": {},
        "points": {"marker": "o", "linestyle": ""},
        "steps": {"drawstyle": "steps-mid"},
    }
    for label, (x, y) in chart.series.items():
        axes.plot(x, y, label=label, **styles[chart.style])
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.legend()
    return figure
