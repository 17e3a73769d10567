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
_open = cache(ImageFont.truetype)


def can_draw(text: str) -> bool:
    return _file_for(text) is not None


def font_for(text: str, size: int) -> ImageFont.FreeTypeFont:
    """One that has every character of the text, if this computer has any."""
    return _open(_file_for(text) or _matplotlibs_font(), size)


def _file_for(text: str) -> str | None:
    files = (file for file in (_matplotlibs_font(), *SYSTEM_FONTS) if _exists(file))
    return next((file for file in files if all(_has(file, one) for one in text)), None)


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


@cache
def _matplotlibs_font() -> str:
    """DejaVu Sans, which has accents, Greek and Cyrillic. Finding it imports nothing."""
    file = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"
    return str(distribution("matplotlib").locate_file(file))
