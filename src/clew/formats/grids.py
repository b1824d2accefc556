"""Any file that holds a grid, read through one call."""

import re
from codecs import BOM_UTF8

import numpy as np

from clew._core import array_checks
from clew._core.checks import whole_number
from clew._core.errors import InputError
from clew._run.threads import abandonable
from clew.formats import mazes, movingai, npy
from clew.formats.document import Document
from clew.formats.fields import TRUTHS, WORD, is_number
from clew.formats.grid_file import GridFile, of_numbers
from clew.formats.legend import Legend, Values
from clew.formats.source import Source, is_gzipped, name_of, read_content, suffix_of

MAX_BYTES = 256 * 2**20

_TIFF = re.compile(rb"II[*+]\0|MM\0[*+]")
_IMAGE = re.compile(
    rb"\x89PNG|BM.{4}\0|GIF8[79]a|\xff\xd8\xff|RIFF.{4}WEBP|(\xef\xbb\xbf)?P[1-6][\s#]", re.DOTALL
)
_IMAGE_SUFFIX = re.compile(r"\.(png|p[bgpn]m|bmp|gif|jpe?g|tiff?|webp)")
_ROS_KEY = re.compile(rb"^image *:", re.MULTILINE)
_FIELD = re.compile(r'[^\s,;"|]+')
_COMMENT = re.compile(r"\s*(# .*[A-Za-z]{2}|#[A-Za-z]{3})")


def read_grid(
    source: Source,
    *,
    wall: Values = None,
    open: Values = None,
    start_mark: str | float | None = None,
    goal_mark: str | float | None = None,
    header: bool | None = None,
    index: bool | None = None,
    channel: int | str | None = None,
    unknown_free: bool = False,
    entrances: bool = True,
    threads: int | None = None,
) -> GridFile:
    """Read a text maze, letters, a Moving AI or ROS map, a picture, a table of numbers or `.npy`.

    The format is told from the content, so standard input may hold any of them.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "file.csv")).write_text("0,1,0")
    ...     read_grid(file, wall=1).passable.tolist()
    [[True, False, True]]

    Args:
        wall: the characters, numbers or colours of the walls, such as "%", [1, 2] or "0x000000".
            All other cells are open.
        open: those of the open cells instead. All others are walls.
        start_mark: the character, number or colour that marks the start.
        goal_mark: likewise.
        header: whether a table's first row labels its columns, where that cannot be seen.
        index: whether its first column labels its rows.
        channel: which of a TIFF file's channels to read, from 1, or "all" to take them as layers.
        unknown_free: whether a ROS map's unknown cells are open.
        entrances: whether two gaps in a picture's outer wall are its start and goal. If they
            are, any margin round that wall is closed.
        threads: how many may read a large table.
    """
    legend = Legend.of(wall, open, start_mark, goal_mark)
    channel = channel if channel in (None, "all") else whole_number("channel", channel, 1)
    name, suffix = name_of(source), suffix_of(source)
    limit = npy.MAX_PACKED_BYTES if is_gzipped(source) else npy.MAX_BYTES
    content = read_content(source, limit if suffix == ".npy" else MAX_BYTES)
    head = content[:4096]
    if channel is not None and not _TIFF.match(head):
        raise InputError(f"--channel (channel=) is for TIFF files, and {name} is none")
    is_picture = _IMAGE.match(head) or _TIFF.match(head) or _IMAGE_SUFFIX.fullmatch(suffix)
    is_ros = suffix in (".yaml", ".yml") or _ROS_KEY.search(head.removeprefix(BOM_UTF8))

    is_npy = suffix == ".npy" or head.startswith(np.lib.format.MAGIC_PREFIX)
    if (header or index) and (is_npy or is_picture or is_ros):
        raise InputError(f"{name} is no table, so has no --header or --index (header=, index=)")

    def read() -> GridFile:
        if is_npy:
            values = array_checks.values(npy.parse_npy(content, name), name)
            return legend.applied(of_numbers("npy", values))
        if is_picture:
            from clew.formats import images

            grid = legend.applied(images.read_image(content, name, channel))
            return images.with_entrances(grid) if entrances and not any(legend.marks) else grid
        document = Document(content, name)
        if is_ros:
            from clew.formats import occupancy

            if legend != Legend():
                raise InputError(f"{name} is a ROS map, whose thresholds say what its cells are")
            return occupancy.read_map(document, source, unknown_free)
        if movingai.is_map(document) and not (header or index):
            return movingai.read_map(document, legend)
        if header or index or _is_table(document, is_separated=suffix in (".csv", ".tsv")):
            from clew.formats import number_grids

            return number_grids.read_table(document, legend, header, index, threads)
        return mazes.read_characters(document, legend)

    # A small file may still stand for a huge picture, unless it is Netpbm's.
    is_brief = len(content) < 1 << 24 and not (is_ros or (is_picture and head[:1] != b"P"))
    return read() if is_brief else abandonable(read)


def _is_table(document: Document, is_separated: bool) -> bool:
    """Whether most of the last rows are mostly numbers, and more than runs of digits."""
    tail = document.content.rfind(document.newline, 0, max(len(document.content) - 4096, 0)) + 1
    lines = [text[:400] for _, text in document.lines(tail) if not _COMMENT.match(text)]
    rows = [fields for fields in map(_FIELD.findall, lines) if fields]
    rows = rows[len(rows) // 2 :]
    numeric = [row for row in rows if 2 * sum(map(_is_value, row)) >= len(row)]
    drawn = [row for row in rows if row not in numeric and not (row[1:] and WORD.search(row[0]))]
    is_packed = not is_separated and all(len(row) == 1 and row[0].isdigit() for row in numeric)
    return len(numeric) >= max(len(drawn), 1) and not is_packed


def _is_value(field: str) -> bool:
    return is_number(field) or field.lower() in TRUTHS
