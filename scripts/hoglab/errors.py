"""The one error that is the user's to mend, and help with wording it."""

import zlib
from collections.abc import Iterable
from difflib import get_close_matches

SIGNS_OF_DAMAGE = (
    *(zlib.error, ArithmeticError, AttributeError, EOFError, LookupError),
    *(MemoryError, OSError, RuntimeError, TypeError, ValueError),
)
"""What readers of binary formats raise on a broken file, besides errors of their own."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names it and gives the remedy."""


def raise_if_unread(faults: Iterable[str]) -> None:
    """After all the other inputs are done, one error for those that could not be read."""
    if distinct := sorted(set(faults)):
        raise InputError("\n  ".join(["Not every input could be read:", *distinct]))


def nearest_hint(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a misspelt word."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    listed = ", ".join(by_lower_case.values()) or "none"
    nearest = get_close_matches(str(word).lower(), by_lower_case, n=1, cutoff=0.3)
    guess = f"Did you mean '{by_lower_case[nearest[0]]}'? " if nearest else ""
    return f"{guess}Valid here: {listed}."
