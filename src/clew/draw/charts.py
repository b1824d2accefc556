"""Pictures made of bars: packings, and the sizes of things."""

from collections.abc import Iterable, Sequence
from typing import SupportsFloat

import numpy as np

from clew._core.errors import InputError
from clew._core.messages import counted
from clew.draw import colours
from clew.draw.canvas import Canvas, captioned, font, ticks
from clew.draw.documents import Picture
from clew.draw.text import figure
from clew.solvers.packing import Packing, to_integers

_WIDTH, _HEIGHT = 960, 360
_MAX_BINS = 480  # each is then two pixels wide
_MAX_BARS = 240
_TEXT = 13


def packing(packing: Packing, weights: Iterable[SupportsFloat], capacity: SupportsFloat) -> Picture:
    """Draw each bin as a stack of its items, heaviest first, with the room left over above.

    Of more than 480 bins, an evenly spread 480 are drawn, and the caption says so.
    """
    if not isinstance(packing, Packing):
        raise InputError(f"packing must be what pack returns, not {type(packing).__name__}")
    integers, room = to_integers(weights, capacity)
    sizes = integers.tolist()
    if len(sizes) != (items := sum(map(len, packing.bins))):
        raise InputError(f"there are {len(sizes):,} weights, but the packing has {items:,} items")
    count = len(packing.bins)
    shown = np.linspace(0, count - 1, min(count, _MAX_BINS)).round().astype(int).tolist()
    pitch = min(_WIDTH // max(len(shown), 1), 64)
    width = pitch - pitch // 7
    canvas = Canvas(max(pitch * (len(shown) - 1) + width, 1), _HEIGHT)
    shades = [colours.named(shade) for shade in colours.wash(64)]
    heaviest = max(sizes, default=0) or 1
    for place, index in enumerate(shown):
        x, y = place * pitch, float(_HEIGHT)
        canvas.box(x, 0, width, _HEIGHT, colours.GROUND)
        for size in sorted((sizes[item] for item in packing.bins[index]), reverse=True):
            if size:
                share = size / (room or size)
                height = share * _HEIGHT
                y -= height
                gap = min(1.5, height / 4)
                canvas.box(x, y + gap, width, height - gap, shades[63 * size // heaviest])
                if height > _TEXT + 2 and width > _TEXT:
                    words = figure(share * float(capacity))
                    if font(_TEXT).getlength(words) < width - 1:
                        canvas.text(x + width / 2, y + (height + gap) / 2, words, _TEXT)
    proof = "optimal" if packing.optimal else f"at least {packing.lower_bound:,} needed"
    caption = f"{counted(count, 'bin')} of {figure(float(capacity))}, {proof}"
    caption += f"; {len(shown)} are shown" * (len(shown) < count)
    return captioned(canvas.image(), caption, [(colours.GROUND, "room left")])


def bars(heights: Sequence[int], caption: str) -> Picture:
    """Draw a bar for each number. Of too many, each bar is the tallest of several."""
    each = max(1, -(-len(heights) // _MAX_BARS))
    shown = [max(heights[first : first + each]) for first in range(0, len(heights), each)]
    top, tall, wide = max(shown, default=0) or 1, 220, 2 * _MAX_BARS
    left = round(font(_TEXT).getlength(figure(top))) + 12
    canvas = Canvas(left + wide + 2 * _TEXT, tall + 3 * _TEXT)
    for value in ticks(top, is_whole=True):
        y = _TEXT + tall * (1 - value / top)
        canvas.box(left, y, wide, 1, colours.RULE)
        canvas.text(left - 6, y, figure(value), _TEXT, colours.FAINT, "rm")
    pitch = wide / max(len(shown), 6)
    for place, value in enumerate(shown):
        height = max(tall * value / top, 1)
        canvas.box(
            left + (place + 0.1) * pitch, _TEXT + tall - height, 0.8 * pitch, height, colours.BLUE
        )
    for value in ticks(len(heights) - 1, is_whole=True):
        x = left + (value / each + 0.5) * pitch
        canvas.text(x, tall + 2 * _TEXT, figure(value), _TEXT, colours.FAINT)
    return captioned(canvas.image(), caption)
