"""Numbers, names and states as short pieces of text."""

import reprlib
from typing import Any

_STATES = reprlib.Repr()
_STATES.maxtuple = _STATES.maxlist = _STATES.maxset = _STATES.maxfrozenset = 24
_STATES.maxother = _MAX_CHARACTERS = 80


def figure(number: float) -> str:
    """
    >>> figure(1234567), figure(2**0.5), figure(0.00025), figure(3e20)
    ('1,234,567', '1.41421', '0.00025', '3e+20')
    """
    return f"{number:,.0f}" if 1e5 <= number < 1e12 else f"{number:,.6g}"


def legible(text: str) -> str:
    r"""Spell out the characters that cannot be shown, or even encoded.

    >>> print(legible("a\0b\udcff é"))
    a\x00b\udcff é
    """
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def state_text(state: Any) -> str:
    """A state, cut short if it is long. Text stands for itself."""
    text = legible(state[: _MAX_CHARACTERS + 1] if isinstance(state, str) else _STATES.repr(state))
    return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 1] + "…"
