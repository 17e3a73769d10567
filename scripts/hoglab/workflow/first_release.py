"""Results of hoglab 0.1, which kept no ledger: its files are known by their names."""

import re
from pathlib import Path

from hoglab.workflow.ledger import LEDGER, Entry, files_in

_TABLES = (
    "apply-.+|confusion|curves|left-out|metrics|predictions|proposals|remedies|roc|samples"
    "|sweeps|sweeps/.+/.+|variance|window-roc"
)
_WRITTEN = re.compile(
    rf"report\.html|model\.npz|tables/({_TABLES})\.csv|work/.+"
    r"|data/(train|validation|test)\.json|data/scenes/.+\.png"
    r"|figures/[^/]+/(section\.json|[^/]+\.(png|jpg))|frames/[^/]+/.+\.(jpg|mp4)"
    r"|detections/test[^/]*\.(csv|coco\.json|mot\.txt)"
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
    if file.parts[0] != "models" or file.suffix != ".npz":
        return bool(_WRITTEN.fullmatch(file.as_posix()))
    # A model of a study's own left traces of its training, and one that a user put there did not.
    name = file.relative_to("models")
    traces = folder / "work" / "outcomes" / name, folder / "work" / "scorers" / name.stem
    return any(map(Path.exists, traces))


def _is_log(file: Path) -> bool:
    return file.is_file() and bool(_FIRST_LINE_OF_A_LOG.match(file.read_bytes()))
