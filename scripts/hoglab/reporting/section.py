"""One section of a study's page: a folder of figures, and the blocks that tell their story."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hoglab.figures import Chart, Figure
from hoglab.reporting.pages import SECTION_FILE
from hoglab.reporting.sheets import Tile, as_tile, draw_sheet

Data = str | Path | None
"""The CSV file behind a block."""

MAX_SHRUNK_INCHES = 4.2
"""On a phone a wider chart scrolls, since shrinking it would make its text too small."""


class Section:
    """Collects blocks in reading order. All text is plain, and the page escapes it.

    `folder` is `<study>/figures/<name>`. A method that adds a captioned block gives its anchor.
    """

    def __init__(self, title: str, folder: str | Path) -> None:
        self.title, self.anchor = title, re.sub(r"\W+", "-", title.lower())
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.findings: list[dict[str, Any]] = []
        self.blocks: list[dict[str, Any]] = []

    def finding(self, sentence: str, evidence: str | None = None, warning: bool = False) -> None:
        """For the page's list, with the anchor of its figure. A warning tops the page instead."""
        self.findings.append(
            {"text": sentence, "anchor": evidence or self.anchor, "warning": warning}
        )

    def text(self, paragraph: str, is_lead: bool = False) -> None:
        """A study's lead paragraphs are on the front page too."""
        self.blocks.append({"type": "text", "text": paragraph, "on_front_page": is_lead})

    def facts(self, title: str, values: Mapping[str, str]) -> None:
        """A few figures in large type, by their names."""
        self.blocks.append({"type": "facts", "text": title, "rows": [dict(values)]})

    def command(self, code: str) -> None:
        self.blocks.append({"type": "command", "code": code})

    def links(self, files: Mapping[str, str | Path]) -> None:
        links = {words: self.link(path) for words, path in files.items()}
        self.blocks.append({"type": "links", "links": links})

    def table(
        self,
        rows: Iterable[Mapping[str, Any]],
        caption: str,
        data: Data = None,
        marked: int | None = None,
    ) -> str | None:
        """Rows of cells by column heading. A cell's second line is a note. No rows, no table."""
        cells = [{key: str(cell) for key, cell in row.items()} for row in rows]
        return self._add("table", caption, data, rows=cells, marked=marked) if cells else None

    def charts(self, name: str, charts: Sequence[Any], caption: str, data: Data = None) -> str:
        """Side by side where there is room, and else stacked."""
        from hoglab.reporting.charts import save_chart  # Some jobs need no Matplotlib.

        panels = []
        for number, axes in enumerate(charts, 1):
            path = self.folder / (f"{name}-{number}.svg" if len(charts) > 1 else f"{name}.svg")
            is_wide = save_chart(axes, path) > MAX_SHRUNK_INCHES
            words = f"{axes.get_title()} {axes.get_ylabel()} against {axes.get_xlabel()}"
            panels.append({"source": self.link(path), "is_wide": is_wide, "words": words.strip()})
        return self._add("charts", caption, data, panels=panels)

    def gallery(
        self,
        name: str,
        tiles: Sequence[Tile],
        caption: str,
        data: Data = None,
        side: int = 110,
        suffix: str = ".jpg",
        is_cover: bool = False,
    ) -> str | None:
        """Saved as one sheet, which the page cuts up again so that the tiles flow at any width.

        The front page shows the start of a study's first gallery that `is_cover`.
        """
        if not tiles:
            return None
        path = self.folder / f"{name}{suffix}"
        sheet, places = draw_sheet(tiles, side)
        sheet.save(path, quality=88, compress_level=3)
        shown = [
            {"place": place, "label": tile.label, "group": tile.group, "link": tile.link}
            for tile, place in zip(tiles, places, strict=True)
        ]
        content = {"source": self.link(path), "size": sheet.size, "tiles": shown}
        return self._add("gallery", caption, data, on_front_page=is_cover, **content)

    def video(self, path: str | Path, caption: str, data: Data = None) -> str:
        return self._add("video", caption, data, source=self.link(path))

    def component_figure(self, figure: Figure, owner: str) -> None:
        """A figure that a component offers. `owner` is that component's name in the study."""
        from hoglab.reporting.charts import draw_chart

        name, caption = f"{owner.replace('/', '-')}-{figure.name}", f"{owner}: {figure.caption}"
        if isinstance(figure, Chart):
            self.charts(name, [draw_chart(figure)], caption)
        else:
            labels = figure.labels or [""] * len(figure.tiles)
            images = (as_tile(tile, figure.signed) for tile in figure.tiles)
            tiles = list(map(Tile, images, labels))
            self.gallery(name, tiles, caption, side=330 if len(tiles) <= 3 else 80, suffix=".png")

    def link(self, path: str | Path) -> str:
        """As the study's page reaches the file."""
        return Path(os.path.relpath(path, self.folder.parents[1])).as_posix()

    def content(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "folder"}

    def save(self) -> None:
        """For the job that writes the page. Its own sections need no saving."""
        (self.folder / SECTION_FILE).write_text(json.dumps(self.content(), indent=1))

    def _add(self, kind: str, caption: str, data: Data, **content: Any) -> str:
        anchor, link = f"{self.anchor}-{len(self.blocks) + 1}", self.link(data) if data else None
        self.blocks.append({"type": kind, "anchor": anchor, "caption": caption, "data": link})
        self.blocks[-1] |= content
        return anchor
