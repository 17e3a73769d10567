"""The HTML pages. They link only to files beside them, so they work offline."""

import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

Content = dict[str, Any]
"""A section or one of its blocks, as `Section` makes them."""

SECTION_FILE = "section.json"
COVER_WIDTH = 340
"""How many pixels of a gallery's tiles the front page shows."""

_TEMPLATES = Environment(
    loader=PackageLoader("hoglab.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def vocabulary() -> dict[str, Any]:
    """The `kinds` of component and the `terms` of the field, in plain words."""
    return yaml.safe_load((Path(__file__).parent / "templates" / "words.yaml").read_bytes())


def read_sections(folders: Iterable[str | Path]) -> list[Content]:
    return [json.loads(Path(folder, SECTION_FILE).read_bytes()) for folder in folders]


def write_page(template: str, path: str | Path, **content: Any) -> None:
    page = _TEMPLATES.get_template(template).render(**content)
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def write_study_page(
    files: Any, heading: Content, results: list[Content], stages: list[Content]
) -> None:
    """Write `files.page`, and `files.card` for the front page. Findings follow the `results`."""
    findings = [finding for section in results + stages for finding in section["findings"]]
    warnings = [finding for finding in findings if finding["warning"]]
    others = [finding for finding in findings if not finding["warning"]]
    listing = [{"type": "findings", "findings": others}] if others else []
    sections = [*results, {"title": "Findings", "anchor": "findings", "blocks": listing}, *stages]
    sections = [section for section in sections if section["blocks"]]
    explain_terms(sections)
    write_page("study.html", files.page, **heading, warnings=warnings, sections=sections)
    Path(files.card).write_text(json.dumps(_card(sections) | {"warnings": warnings}))


def write_front_page(path: str | Path, headings: list[Content], cards: Iterable[str]) -> None:
    """With each study that has a page."""
    studies = [
        heading | json.loads(Path(card).read_bytes())
        for heading, card in zip(headings, cards, strict=True)
        if Path(card).exists()
        and Path(path).with_name(heading["name"]).joinpath("report.html").exists()
    ]
    write_page("front.html", path, studies=studies)


def explain_terms(sections: list[Content]) -> None:
    """Give each block the `terms` that are new. Those of plain text wait for the next figure."""
    unexplained = dict(vocabulary()["terms"])
    for section in sections:
        words = ""
        for block in section["blocks"]:
            words += f" {_words_of(block)}"
            is_due = "caption" in block or block is section["blocks"][-1]
            new = [
                term
                for term, entry in unexplained.items()
                if re.search(_pattern(term, entry), words)
            ]
            block["terms"] = {term: unexplained.pop(term)["means"] for term in new if is_due}


def _pattern(term: str, entry: dict[str, str]) -> str:
    return entry.get("match") or rf"\b[{term[0]}{term[0].lower()}]{term[1:]}s?\b"


def _words_of(block: Content) -> str:
    cells = (f"{heading} {cell}" for row in block.get("rows", []) for heading, cell in row.items())
    findings = (finding["text"] for finding in block.get("findings", []))
    return " ".join([block.get("text", ""), block.get("caption", ""), *cells, *findings])


def _card(sections: list[Content]) -> Content:
    blocks = [one for section in sections for one in section["blocks"] if one.get("on_front_page")]
    cover = next((block for block in blocks if block["type"] == "gallery"), None)
    if cover:
        count = max(1, COVER_WIDTH // max(tile["place"][2] + 8 for tile in cover["tiles"]))
        cover = cover | {"tiles": [tile | {"group": ""} for tile in cover["tiles"][:count]]}
    return {"leads": [block["text"] for block in blocks if block["type"] == "text"], "cover": cover}
