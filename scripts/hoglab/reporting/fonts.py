"""Finding a font for the user's text, which may be in any script."""

from functools import cache
from importlib.metadata import distribution

from PIL import ImageFont

SYSTEM_FONTS = (
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "wqy-microhei.ttc"),  # Linux
    "Arial Unicode.ttf",  # macOS
    *("msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf"),  # Windows
)
"""For Asian scripts. Pillow looks for these names in the system's font folders."""
_NO_CHARACTER = "\uffff"


def font_for(text: str, size: int) -> ImageFont.FreeTypeFont | None:
    """The first font that has every character of the text, if this computer has one."""
    for file in (_matplotlibs_font(), *SYSTEM_FONTS):
        if all(_has(file, character) for character in text):
            return _open(file, size)
    return None


@cache
def _has(file: str, character: str) -> bool:
    """A font draws every character that it lacks as the same empty box."""
    if not (font := _open(file, 24)):
        return False
    drawn, missing = (bytes(font.getmask(text)) for text in (character, _NO_CHARACTER))
    return character.isspace() or drawn != missing


@cache
def _open(file: str, size: int) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(file, size)
    except OSError:
        return None


@cache
def _matplotlibs_font() -> str:
    """DejaVu Sans, which has accents, Greek and Cyrillic. Finding it imports nothing."""
    file = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"
    return str(distribution("matplotlib").locate_file(file))
