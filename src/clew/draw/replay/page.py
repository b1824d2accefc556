"""One page from its parts: the frame, the styles, the player, one scene and its record."""

import base64
import html
import json
import zlib
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clew.draw.documents import Replay
from clew.draw.text import legible


def page(
    scene: str,
    title: str,
    summary: str,
    notes: list[str],
    record: dict[str, Any],
    verdict: str = "",
) -> Replay:
    """Build the page on which `SCENE.js` plays `record`.

    `notes` say what was left out. A `verdict`, such as that there is no solution, is at the top.
    """
    folder = files("clew.draw.replay")

    def part(name: str) -> str:
        return (folder / name).read_text(encoding="utf-8")

    return Replay(
        Template(part("page.html")).substitute(
            title=html.escape(legible(str(title))),
            summary=html.escape(summary),
            verdict=html.escape(verdict),
            notes=html.escape(" ".join(notes)),
            scene=scene,
            style=part("page.css"),
            # Only "<" could end the element that holds the record.
            record=json.dumps(record, separators=(",", ":")).replace("<", "\\u003c"),
            script=part("player.js") + part(f"{scene}.js"),
        )
    )


def packed(numbers: ArrayLike) -> str:
    """Pack int32 numbers for the player's `unpack`.

    The differences between neighbours are stored a byte of each at a time, then deflated.
    """
    steps = np.diff(np.asarray(numbers, np.int32).ravel(), prepend=np.int32(0))
    unsigned = (steps << 1 ^ steps >> 31).astype("<i4")  # small, whether up or down
    planes = unsigned.view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()
