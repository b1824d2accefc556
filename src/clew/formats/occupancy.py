"""ROS occupancy maps: a YAML file that names a picture and says how to read its shades."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.messages import shown
from clew._core.optional import require
from clew.formats import images
from clew.formats.lines import MAX_BYTES
from clew.formats.source import Source, decoded, name_of, read_bytes

MAX_YAML_BYTES = 64 * 2**10

_LONGEST_VALUE = 4096
_NEGATE = {
    **dict.fromkeys(("0", "false", "no", "off"), False),
    **dict.fromkeys(("1", "true", "yes", "on"), True),
}


def parse_map(content: bytes, source: Source, unknown_free: bool) -> NDArray[np.bool_]:
    """Return the free cells, in the picture's order: row 0 is the top, as in every other grid."""
    name = name_of(source)
    settings = _settings(content, name)
    free_below, occupied_above = (
        _threshold(settings, key, name) for key in ("free_thresh", "occupied_thresh")
    )
    mode = one_of(f"{name}: mode", settings["mode"].lower(), ("trinary", "scale", "raw"))
    negate = _NEGATE[one_of(f"{name}: negate", settings["negate"].lower(), _NEGATE)]
    picture = _picture(source, settings["image"])
    pages = images.layers(read_bytes(picture, MAX_BYTES), str(picture), upright=False)
    (pixels, white, opacity), *_ = pages
    is_clear = None if opacity is None or mode == "raw" else opacity < white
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
    verdicts = ~(occupancy > occupied_above)
    if not unknown_free:
        verdicts &= occupancy < free_below
    free: NDArray[np.bool_] = verdicts[pixels]
    if is_clear is not None:
        free[is_clear] = unknown_free
    return free


def ros_image_path(source: Source) -> Path:
    """The picture that a ROS map's YAML file names."""
    return _picture(source, _settings(read_bytes(source, MAX_BYTES), name_of(source))["image"])


def _settings(content: bytes, name: str) -> dict[str, str]:
    if len(content) > MAX_YAML_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_YAML_BYTES // 2**10} KiB for a ROS map")
    yaml = require("yaml", extra="images")
    try:
        # The base loader builds nothing but text, lists and dictionaries.
        document: Any = yaml.load(decoded(content, name).expandtabs(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{place}: not YAML: {getattr(error, 'problem', 'unreadable')}") from None
    settings = {"mode": "trinary", "negate": "0"} | (document if isinstance(document, dict) else {})
    for key in ("image", "free_thresh", "occupied_thresh", "mode", "negate"):
        value = settings.get(key)
        if (
            not isinstance(value, str)
            or not 0 < len(value) <= _LONGEST_VALUE
            or not value.isprintable()
        ):
            raise InputError(f"{name}: a ROS map needs one value for {key!r}")
    return settings


def _threshold(settings: dict[str, str], key: str, name: str) -> float:
    try:
        value = float(settings[key])
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise InputError(f"{name}: {key} must be a number from 0 to 1, not {shown(settings[key])}")
    return value


def _picture(source: Source, named: str) -> Path:
    """The picture lies beside the YAML file, perhaps gzipped since the map was saved."""
    picture = Path(source).absolute().parent / named
    packed = f"{picture}.gz"
    return Path(packed) if os.path.isfile(packed) and not os.path.exists(picture) else picture
