"""Reading text and numbers as editors and spreadsheets save them."""

import math
import re
import unicodedata
from pathlib import Path

from hoglab.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: 'CSV UTF-8')."
        ) from error


def read_lines(path: Path) -> list[tuple[str, str]]:
    """The lines that are neither empty nor comments, each after its place, for messages."""
    lines = enumerate(map(str.strip, read_text(path).split("\n")), start=1)
    return [
        (f"{path}, line {index}", line)
        for index, line in lines
        if line.strip(",; \t") and not line.startswith("# ")
    ]


def name_key(name: str) -> str:
    """The same for spellings that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def to_number(text: object, place: str) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    if isinstance(text, float) and math.isfinite(text):
        return float(text)
    plain = unicodedata.normalize("NFKC", text) if isinstance(text, str) else str(text)
    try:
        number = float(plain.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        is_grouped = re.fullmatch(r"-?\d{1,3}([., ']\d{3})+([.,]\d+)?", plain)
        remedy = "Save it without thousands separators" if is_grouped else "Correct it"
        raise InputError(f"{place}: expected a number, found {text!r}. {remedy}.")
    return number
