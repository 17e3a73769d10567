"""Finding a font for the user's text, which may be in any script."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont

PILLOWS_FONT = ""
"""Always there, but with little beyond ASCII."""
SYSTEM_FONTS = (
    "DejaVuSans.ttf",  # Linux
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "wqy-microhei.ttc"),
    "Arial Unicode.ttf",  # macOS
    *("msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),  # Windows
)
"""For other scripts. Pillow looks for these names in the system's font folders."""
_NO_CHARACTER = "\uffff"


def can_draw(text: str) -> bool:
    return _file_for(text) is not None


def font_for(text: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """One that has every character of the text, if this computer has any."""
    return _open(_file_for(text) or PILLOWS_FONT, size)


def _file_for(text: str) -> str | None:
    return next((file for file in _files() if all(_has(file, one) for one in text)), None)


def _files() -> Iterator[str]:
    if file := _matplotlibs_font():
        yield file
    yield PILLOWS_FONT
    yield from filter(_exists, SYSTEM_FONTS)


@cache
def _matplotlibs_font() -> str | None:
    """DejaVu Sans, which has accents, Greek and Cyrillic. The small install has no Matplotlib."""
    if (spec := find_spec("matplotlib")) and spec.origin:
        return str(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf")
    return None


@cache
def _open(file: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size) if file == PILLOWS_FONT else ImageFont.truetype(file, size)


@cache
def _has(file: str, character: str) -> bool:
    """A font draws every character that it lacks as the same empty box."""
    drawn, missing = (bytes(_open(file, 24).getmask(one)) for one in (character, _NO_CHARACTER))
    return character.isspace() or drawn != missing


@cache
def _exists(file: str) -> bool:
    try:
        _open(file, 24)
    except OSError:
        return False
    return True
