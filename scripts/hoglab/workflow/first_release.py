"""Results of hoglab 0.1, which kept no ledger: its files are known by their names."""

import json
import re
from pathlib import Path

from hoglab.workflow.ledger import LEDGER, Entry, files_in

_TABLES = (
    "confusion|curves|left-out|metrics|predictions|proposals|remedies|roc|samples"
    "|sweeps|sweeps/.+/.+|variance|window-roc"
)
_WRITTEN = re.compile(
    rf"report\.html|model\.npz|tables/({_TABLES})\.csv|work/.+"
    r"|data/(train|validation|test)\.json|data/scenes/.+\.png"
    r"|figures/[^/]+/section\.json|frames/(tests|proposals|apply-[^/]+)/.+\.(jpg|mp4)"
    r"|false-alarms/(boxes\.csv|crops/\d{3}-from-[^/]+-[0-9a-f]{8}\.png)"
)
_FIRST_LINE_OF_A_LOG = re.compile(rb"[\d :,-]+ \w+, threads=\d+, with \{")


def adopt_study(folder: Path) -> None:
    """Enter in the ledger what the first release wrote in a study's folder, if it did."""
    if not (folder / LEDGER).exists() and any(map(_is_log, folder.glob("logs/*.log"))):
        own = (file for file in files_in(folder) if _is_own(folder, file.relative_to(folder)))
        Entry(folder, "first-release").record(own)


def adopt_shared_files(results: Path) -> None:
    """The same for the front page and the demo's data."""
    if (results / LEDGER).exists():
        return
    page, own = results / "report.html", []
    if page.is_file() and b"<title>hoglab report</title>" in page.read_bytes():
        own.append(page)
    if _is_log(results / ".logs" / "generate_demo.log"):
        own.append(results / "demo-data")
    if own:
        Entry(results, "first-release").record(own)


def _is_own(folder: Path, file: Path) -> bool:
    """Where a name could be the user's too, hoglab's file is told by what it wrote with it."""
    work = folder / "work"
    match file.parts:
        case ("models", *name) if file.suffix == ".npz":
            return Path(work, "outcomes", *name).exists() or (work / "scorers" / file.stem).exists()
        case ("figures", section, _) if file.suffix in (".png", ".jpg"):
            listing = folder / "figures" / section / "section.json"
            return listing.is_file() and json.dumps(file.as_posix()) in listing.read_text()
        case ("tables", name) if name.startswith("apply-") and file.suffix == ".csv":
            return (work / f"{file.stem}.json").exists()
        case ("detections", name):
            names = [name.partition(".")[0] + end for end in (".csv", ".coco.json", ".mot.txt")]
            return name in names and all((folder / "detections" / one).exists() for one in names)
    return bool(_WRITTEN.fullmatch(file.as_posix()))


def _is_log(file: Path) -> bool:
    return file.is_file() and bool(_FIRST_LINE_OF_A_LOG.match(file.read_bytes()))
