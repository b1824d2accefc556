"""Mazes drawn with characters."""

import re

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.lines import Lines

MAX_MARKS = 1_000_000

_WALL, _OPEN, _START, _GOAL = range(4)
_MEANINGS = {
    character: code
    for code, characters in enumerate(["#@Xx+-|█", ". \N{NO-BREAK SPACE}", "SsAa", "GgEeBb"])
    for character in characters
}
_HINT = "a maze has # for a wall, . or a space for open ground, S for the start and G for the goal"
_SEPARATORS = " \t,;"
_LONGEST_NOTE = 1000
_WORD = re.compile("[A-Za-z][a-z]{2}|[A-Z]{3}")
_GROUND = re.compile(r"\.[.#]|#\.|##$|^[#.]\S*[#.]$")
_SIZE = re.compile(r"\s*(\d{1,9})(?:[\s,;x]+(\d{1,9}))?[\s,;]*")

Cells = tuple[tuple[int, ...], ...]


def parse_maze(lines: Lines) -> tuple[NDArray[np.bool_], Cells, Cells]:
    """Return the open ground, the starts and the goals."""
    lines = _without_notes(lines)
    size = _SIZE.fullmatch(lines.texts[0]) if lines.texts else None
    rows = _rows(lines.between(1) if size else lines)
    rows.check_widths([len(text) for text in rows.texts])
    codes = rows.characters(_MEANINGS, _HINT)
    if size and not _has_size(codes, int(size[1]), size[2]):
        raise lines.error(0, f"the maze below has {len(codes)} rows of {codes.shape[1]} cells")
    marked = codes >= _START
    if np.count_nonzero(marked) > MAX_MARKS:
        raise InputError(f"{lines.name} is over the limit of {MAX_MARKS:,} starts and goals")
    marks = [divmod(index, codes.shape[1]) for index in np.flatnonzero(marked).tolist()]
    starts, goals = (tuple(at for at in marks if codes[at] == code) for code in (_START, _GOAL))
    return codes != _WALL, starts, goals


def _has_size(codes: NDArray[np.uint8], first: int, second: str | None) -> bool:
    """Files give rows and columns in either order, or rows alone."""
    if second is None:
        return first == len(codes)
    return sorted(codes.shape) == sorted((first, int(second)))


def _without_notes(lines: Lines) -> Lines:
    """Drop titles and comments above and below the maze."""
    first, stop = 0, len(lines.texts)
    while first < stop and _is_note(lines.texts[first]):
        first += 1
    while first < stop and _is_note(lines.texts[stop - 1]):
        stop -= 1
    return lines.between(first, stop)


def _is_note(text: str) -> bool:
    """Prose has a word that maze characters cannot spell, and no stretch of maze."""
    text = text.strip()
    if not text.strip(_SEPARATORS):
        return True
    words = _WORD.findall(text[:_LONGEST_NOTE])
    return any(not _MEANINGS.keys() >= set(word) for word in words) and not _GROUND.search(text)


def _rows(lines: Lines) -> Lines:
    """Remove what is layout and not maze: margins, and separators between the cells."""
    bare = lines.stripped(_SEPARATORS)
    dotted = any("." in text for text in bare.texts)
    # Without dots, a space is open ground.
    separators = _SEPARATORS if dotted else _SEPARATORS.strip(" ")
    if all(not text[1::2].strip(separators) for text in bare.texts):
        return bare._replace(texts=[text[::2] for text in bare.texts])
    if dotted and not any(" " in text for text in bare.texts):
        return bare
    width = max(len(text.rstrip()) for text in lines.texts)
    lines = lines.where([len(text) >= width or text.strip() for text in lines.texts])
    indent = min(len(text) - len(text.lstrip()) for text in lines.texts)
    return lines._replace(texts=[text[indent:width] for text in lines.texts])
