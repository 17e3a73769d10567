"""The HTML pages. They link only to files beside them, so they work offline."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("hoglab.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def read_study(heading: dict[str, Any], folders: Iterable[str]) -> dict[str, Any]:
    """A study's heading with its sections, and their findings with the headlines first."""
    sections = [
        {"id": Path(folder).name, **json.loads((Path(folder) / "section.json").read_text())}
        for folder in folders
    ]
    findings = [
        {**finding, "section": section["id"]}
        for section in sections
        for finding in section["findings"]
    ]
    findings.sort(key=lambda finding: not finding["headline"])
    shown = [section for section in sections if section["blocks"]]
    linked = {block.get("data") for section in shown for block in section["blocks"]}
    has_metrics = "tables/metrics.csv" in linked
    return {**heading, "sections": shown, "findings": findings, "has_metrics": has_metrics}


def write_page(template: str, path: str | Path, **content: Any) -> None:
    page = _TEMPLATES.get_template(template).render(**content)
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def write_front_page(
    path: str | Path, headings: list[dict[str, Any]], sections: Iterable[str]
) -> None:
    """The headlines of each study that has a page. `sections` are the folders of them all."""
    written = [folder for folder in sections if Path(folder, "section.json").exists()]
    studies = [
        read_study(
            heading, (one for one in written if Path(one).parents[1].name == heading["name"])
        )
        for heading in headings
        if Path(path).parent.joinpath(heading["name"], "report.html").exists()
    ]
    write_page("front.html", path, studies=studies)
