"""The colours that all pictures share.

Scales are laid out in Björn Ottosson's Oklab, where equal distances look equally different.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: Rows of red, green and blue.
Colours: TypeAlias = NDArray[np.uint8]

PAPER = "#ffffff"
INK = "#1f2533"
FAINT = "#667085"
RULE = "#d5d9e0"
GROUND = "#f6f3ec"
DEAREST_GROUND = "#b79a66"
WALL = "#2d3446"
THREAD = "#e5304c"
START = "#12a065"
GOAL = "#7a3fe0"
FRONTIER = "#ffa914"
BLUE = "#2f6fd0"

#: What became of a state in a backtracking search: its colour, and the legend's words.
OUTCOMES = {
    "expanded": ("#8b95a7", "expanded"),
    "goal": (START, "goal"),
    "prune": (THREAD, "cut by prune"),
    "bound": ("#f59a0b", "cut by bound"),
    "canonical": ("#a45de8", "cut by canonical"),
    "memo": ("#2496ed", "cut by memo"),
    "dominance": ("#d6336c", "cut by dominance"),
    "max_depth": ("#96653a", "cut by max_depth"),
}

_LAB_TO_CONES = np.array(
    [
        [1, 0.3963377774, 0.2158037573],
        [1, -0.1055613458, -0.0638541728],
        [1, -0.0894841775, -1.2914855480],
    ]
)
_CONES_TO_RGB = np.array(
    [
        [4.0767416621, -3.3077115913, 0.2309699292],
        [-1.2684380046, 2.6097574011, -0.3413193965],
        [-0.0041960863, -0.7034186147, 1.7076147010],
    ]
)
_DISTINCT = 4093
_GOLDEN_ANGLE = 137.50776


def rgb(*colours: str) -> Colours:
    """
    >>> rgb("#ff0010").tolist()
    [[255, 0, 16]]
    """
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def named(colour: ArrayLike) -> str:
    """
    >>> named([255, 0, 16])
    '#ff0010'
    """
    return "#" + np.asarray(colour, np.uint8).tobytes().hex()


def blend(first: str, last: str, count: int) -> Colours:
    """`count` colours in even steps from one to the other."""
    ends = rgb(first, last)
    steps: Colours = np.linspace(ends[0], ends[1], count).round().astype(np.uint8)
    return steps


@cache
def scale(count: int) -> Colours:
    """Pale yellow through green to deep blue, darkening evenly, so that it reads in grey too."""
    chroma = np.interp(np.linspace(0, 1, count), [0, 0.3, 0.65, 1], [0.13, 0.125, 0.1, 0.14])
    return _from_oklch(np.linspace(0.95, 0.44, count), chroma, np.linspace(100, 280, count))


@cache
def wash(count: int) -> Colours:
    """A pale scale, for what lies beneath a route."""
    return _from_oklch(np.linspace(0.9, 0.68, count), 0.085, np.linspace(170, 265, count))


@cache
def distinct() -> Colours:
    """Thousands of different colours, each far from the few before it."""
    index = np.arange(2 * _DISTINCT)
    lightness = 0.56 + 0.3 * ((0.35 + index * 0.5698403) % 1)
    chroma = 0.1 + 0.07 * ((0.7 + index * 0.7548777) % 1)
    colours = _from_oklch(lightness, chroma, 250 + index * _GOLDEN_ANGLE)
    firsts = np.unique(colours @ np.array([1 << 16, 1 << 8, 1]), return_index=True)[1]
    return colours[np.sort(firsts)[:_DISTINCT]]


def _from_oklch(lightness: NDArray[Any], chroma: ArrayLike, degrees: NDArray[Any]) -> Colours:
    hue = np.radians(degrees)
    lab = np.column_stack([lightness, chroma * np.cos(hue), chroma * np.sin(hue)])
    linear = ((lab @ _LAB_TO_CONES.T) ** 3 @ _CONES_TO_RGB.T).clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray((encoded * 255).round(), np.uint8)
