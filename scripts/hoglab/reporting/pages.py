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
COVER_WIDTH = 360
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
    """The `kinds` of component and the `terms` of the field in plain words, and `patterns`."""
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
    explain_terms([section["blocks"] for section in sections])
    write_page("study.html", files.page, **heading, warnings=warnings, sections=sections)
    Path(files.card).write_text(json.dumps(_card(sections) | {"warnings": warnings}))


def write_front_page(path: str | Path, headings: list[Content], cards: Iterable[str]) -> None:
    """With each study that has a page."""
    studies = []
    for heading, card in zip(headings, map(Path, cards), strict=True):
        if card.exists() and Path(path).parent.joinpath(heading["name"], "report.html").exists():
            studies.append(heading | json.loads(card.read_bytes()))
    explain_terms([[study] for study in studies])
    write_page("front.html", path, studies=studies)


def explain_terms(sections: list[list[Content]]) -> None:
    """Give each block the `terms` that are new. Those of plain text wait for the next figure."""
    unexplained = dict(vocabulary()["terms"])
    for blocks in sections:
        words = ""
        for block in blocks:
            words += f" {_words_of(block)}"
            is_due = "caption" in block or block is blocks[-1]
            new = [term for term in unexplained if is_due and re.search(_pattern(term), words)]
            block["terms"] = {term: unexplained.pop(term) for term in new}


def _pattern(term: str) -> str:
    return vocabulary()["patterns"].get(term, rf"\b[{term[0]}{term[0].lower()}]{term[1:]}s?\b")


def _words_of(block: Content) -> str:
    cells = (f"{heading} {cell}" for row in block.get("rows", []) for heading, cell in row.items())
    findings = (finding["text"] for finding in block.get("findings", []))
    return " ".join([block.get("text", ""), block.get("caption", ""), *cells, *findings])


def _card(sections: list[Content]) -> Content:
    blocks = [one for section in sections for one in section["blocks"] if one.get("on_front_page")]
    cover = next((block for block in blocks if block["type"] == "gallery"), None)
    if cover:
        widths = (tile["place"][2] for tile in cover["tiles"])
        count = max(1, COVER_WIDTH // (max(80, *widths) + 8))
        cover = cover | {"tiles": [tile | {"group": ""} for tile in cover["tiles"][:count]]}
    return {"text": " ".join(block.get("text", "") for block in blocks), "cover": cover}
