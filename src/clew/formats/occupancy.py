"""ROS occupancy maps: a YAML file that names a picture and says how to read its shades."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.messages import shown
from clew._core.optional import require
from clew.formats import images
from clew.formats.document import Document
from clew.formats.fields import parse_number
from clew.formats.grid_file import GridFile
from clew.formats.source import Source, name_of, read_content

MAX_YAML_BYTES = 64 * 2**10

_LONGEST_VALUE = 4096
_NEGATE = {
    **dict.fromkeys(("0", "false", "no", "off"), False),
    **dict.fromkeys(("1", "true", "yes", "on"), True),
}


def read_map(document: Document, source: Source, unknown_free: bool) -> GridFile:
    """The cells come in the picture's order: row 0 is the top, as in every other grid."""
    name, settings = document.name, _settings(document)
    free_below, occupied_above = (
        _number(settings[key], f"{name}: {key}", 0, 1) for key in ("free_thresh", "occupied_thresh")
    )
    mode = one_of(f"{name}: mode", settings["mode"].lower(), ("trinary", "scale", "raw"))
    negate = _NEGATE[one_of(f"{name}: negate", settings["negate"].lower(), _NEGATE)]
    picture = _picture(source, settings["image"])
    layers = images.decode(read_content(picture, images.MAX_BYTES), str(picture), upright=False)
    pixels, white, opacity, _ = layers[0]
    is_clear = False if opacity is None or mode == "raw" else opacity < white
    if pixels.dtype.kind == "f" or pixels.min() < 0 or pixels.max() > white:
        raise InputError(f"{picture} must have 8 or 16 bits for each channel")
    if pixels.ndim == 3:  # map_server takes the plain mean of the colours
        pixels, white = pixels.sum(axis=2, dtype=np.uint32), 3 * white

    # Each possible shade is judged once, and the pixels look their verdict up.
    levels = np.arange(white + 1)
    if mode == "raw":  # the shade is a percentage, and any above 100 is unknown
        occupancy = np.round(levels * 255 / white) / 100
        occupancy[occupancy > 1] = np.nan
    else:
        occupancy = (levels if negate else white - levels) / white
    is_wall = occupancy > occupied_above
    is_unknown = ~(is_wall | (occupancy < free_below) | (mode == "scale"))
    unknown = is_unknown[pixels] | is_clear
    free = (~is_wall)[pixels]
    free = free | unknown if unknown_free else free & ~unknown
    costs = None
    if mode == "scale":
        between = (occupancy - free_below) / max(occupied_above - free_below, 1e-9)
        costs = np.rint(1 + 99 * between.clip(0, 1)).astype(np.uint8)[pixels]
    resolution, origin = _frame(settings, name)
    notes = [f"{resolution:g} m a cell"] if resolution else []
    notes.append(f"unknown cells are {'open' if unknown_free else 'walls'}")
    frame: dict[str, Any] = {"unknown": unknown, "resolution": resolution, "origin": origin}
    return GridFile("ros", free, free, **frame, _costs=costs, _notes=tuple(notes))


def ros_image_path(source: Source) -> Path:
    """The picture that a ROS map's YAML file names."""
    document = Document(read_content(source, images.MAX_BYTES), name_of(source))
    return _picture(source, _settings(document)["image"])


def _settings(document: Document) -> dict[str, Any]:
    name = document.name
    if len(document.content) > MAX_YAML_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_YAML_BYTES // 2**10} KiB for a ROS map")
    yaml = require("yaml", extra="images")
    try:
        # The base loader builds nothing but text, lists and dictionaries.
        given: Any = yaml.load(document.text().expandtabs(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{place}: not YAML: {getattr(error, 'problem', 'unreadable')}") from None
    settings = {"mode": "trinary", "negate": "0"} | (given if isinstance(given, dict) else {})
    for key in ("image", "free_thresh", "occupied_thresh", "mode", "negate"):
        value = settings.get(key)
        if (
            not isinstance(value, str)
            or not 0 < len(value) <= _LONGEST_VALUE
            or not value.isprintable()
        ):
            raise InputError(f"{name}: a ROS map needs one value for {key!r}")
    return settings


def _frame(settings: dict[str, Any], name: str) -> tuple[float | None, tuple[float, ...] | None]:
    resolution, origin = settings.get("resolution"), settings.get("origin")
    if resolution is not None:
        resolution = _number(resolution, f"{name}: resolution", 1e-9, 1e9)
    if origin is None:
        return resolution, None
    if not isinstance(origin, list) or len(origin) != 3:
        raise InputError(f"{name}: origin must be [x, y, yaw]")
    # Some versions of map_saver write nan for the yaw of a map that is not turned.
    origin[2] = "0" if origin[2] in ("nan", "-nan") else origin[2]
    return resolution, tuple(_number(it, f"{name}: origin", -1e12, 1e12) for it in origin)


def _number(text: Any, what: str, low: float, high: float) -> float:
    value = parse_number(text) if isinstance(text, str) else None
    if value is None or not low <= value <= high:
        given = shown(text) if isinstance(text, str) else "a list"
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {given}")
    return float(value)


def _picture(source: Source, named: str) -> Path:
    """The picture lies beside the YAML file, perhaps gzipped since the map was saved."""
    picture = Path(source).absolute().parent / named
    packed = f"{picture}.gz"
    return Path(packed) if os.path.isfile(packed) and not os.path.exists(picture) else picture
