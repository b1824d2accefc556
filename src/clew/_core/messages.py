"""Wording that messages share."""

from collections.abc import Callable


def shown(text: str, spell: Callable[[str], str] = repr, limit: int = 40) -> str:
    """A user's text, made short and safe enough for a message."""
    return spell(text if len(text) <= limit else text[:limit] + "...")


def counted(count: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "edge"), counted(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"
