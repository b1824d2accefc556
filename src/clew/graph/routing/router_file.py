"""The file of a saved router. docs/stored-formats.md specifies the format.

It is a ZIP archive, whose members each carry a CRC-32. Everything read is checked as well, since
a kernel trusts its arrays.
"""

import json
import os
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.files import write_whole
from clew._run.plain_data import PlainCodec
from clew.graph.model import Graph
from clew.graph.nodes import NodeRange, Nodes, SortedIds
from clew.graph.routing.arcs import tails_of
from clew.graph.routing.hierarchy import Hierarchy, Upward

VERSION = 1
_FORMAT, _HEADER, _NAMES = "clew router", "router.json", "names.json"
_FIRST_NAME_AT = 30  # in any ZIP file
_WEIGHT_TYPES: dict[str, Any] = {"none": None, "int": int, "float": float}
# What Python's zipfile and json, NumPy and the checks raise on bad data.
_DAMAGE = (zipfile.BadZipFile, EOFError, LookupError, ValueError, TypeError, RuntimeError)


def write(file: str | os.PathLike[str], graph: Graph, hierarchy: Hierarchy | None) -> None:
    [weights] = (name for name, kind in _WEIGHT_TYPES.items() if kind is graph.weight_type)
    header = {"format": _FORMAT, "version": VERSION, "nodes": graph.node_count}
    header |= {"directed": graph.directed, "weights": weights, "hierarchy": hierarchy is not None}
    members = {_HEADER: b""}  # it comes first, which is how a router is recognised
    if isinstance(graph.names, NodeRange):
        header["names"] = "positions"
    elif isinstance(graph.names, SortedIds):
        header["names"], members["ids"] = "ids", _bytes(np.asarray(graph.names), "<i8")
    else:
        header["names"], members[_NAMES] = "json", _encoded(graph.names)
    members[_HEADER] = json.dumps(header).encode()
    if hierarchy is None:
        offsets, ends, costs = graph._arcs
    else:
        offsets, ends, costs = hierarchy.arcs
        members["nodes"] = _bytes(hierarchy.nodes, "<i4")
        members["middles"] = _bytes(hierarchy.middles, "<i4")
    members |= {"offsets": _bytes(offsets, "<u4"), "ends": _bytes(ends, "<u4")}
    if costs is not None:
        members["weights"] = _bytes(costs, "<f8" if costs.dtype.kind == "f" else "<i8")
    with write_whole(_path(file)) as out, zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so that files are alike


def is_router(file: str | os.PathLike[str]) -> bool:
    with open(_path(file), "rb") as source:
        return source.read(_FIRST_NAME_AT + len(_HEADER))[_FIRST_NAME_AT:] == _HEADER.encode()


def read(file: str | os.PathLike[str]) -> tuple[Graph, Hierarchy | None]:
    """The graph, which has no edges if there is a hierarchy."""
    path = _path(file)
    try:
        if not is_router(path):
            raise InputError(f"{path} is not a saved clew router")
        with open(path, "rb") as source:
            try:
                archive = zipfile.ZipFile(source)
                header = json.loads(_member(archive, _HEADER))
                if header["version"] <= VERSION:
                    return _contents(archive, header)
            except (*_DAMAGE, OSError):
                raise InputError(f"{path} is damaged; prepare the router again") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    raise InputError(f"{path} was written by a later release of clew")


def _contents(archive: zipfile.ZipFile, header: Any) -> tuple[Graph, Hierarchy | None]:
    def array(name: str, dtype: str) -> NDArray[Any]:
        return np.frombuffer(_member(archive, name), dtype).astype(dtype[1:])

    n, weight_type = header["nodes"], _WEIGHT_TYPES[header["weights"]]
    offsets, ends = array("offsets", "<u4"), array("ends", "<u4")
    if header["format"] != _FORMAT or len(offsets) != (2 if header["hierarchy"] else 1) * n + 1:
        raise ValueError
    names: Any
    if header["names"] == "json":
        names = PlainCodec().decode(json.loads(_member(archive, _NAMES)), [])
    else:
        names = NodeRange(n) if header["names"] == "positions" else SortedIds(array("ids", "<i8"))
        if header["names"] == "ids" and (np.asarray(names)[1:] <= np.asarray(names)[:-1]).any():
            raise ValueError
    if header["hierarchy"]:
        arcs = Upward(offsets, ends, array("weights", "<f8"))
        hierarchy = Hierarchy.of(array("nodes", "<i4"), arcs, array("middles", "<i4"))
        none = None if weight_type is None else np.empty(0, weight_type)
        return Graph.from_edges([], none, n, header["directed"], names=names), hierarchy
    if offsets[-1] != len(ends) or (offsets[1:] < offsets[:-1]).any():
        raise ValueError
    weights = weight_type and array("weights", "<f8" if weight_type is float else "<i8")
    if weights is not None and not (weights >= 0).all():
        raise ValueError
    # An undirected graph's arcs are stored both ways.
    graph = Graph.from_edges(np.column_stack((tails_of(offsets), ends)), weights, n, names=names)
    return Graph(graph._arcs, graph.names, bool(header["directed"])), None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError  # it could grow without bound
    return archive.read(name)


def _encoded(names: Nodes) -> bytes:
    def plain(name: Any) -> Any:
        """NumPy's scalars and named tuples equal Python's own, and so find the same nodes."""
        if isinstance(name, np.number | np.bool_ | np.str_ | np.bytes_):
            return name.item()
        if isinstance(name, tuple | frozenset):
            return (tuple if isinstance(name, tuple) else frozenset)(map(plain, name))
        if name is None or type(name) in (str, int, float, bool, bytes):
            return name
        raise InputError(
            f"the node {name!r} cannot be saved: names must be made of numbers, strings, bytes,"
            " None, tuples and frozensets"
        )

    return json.dumps(PlainCodec().encode(list(map(plain, names)), [])).encode()


def _bytes(array: NDArray[Any], dtype: str) -> bytes:
    return array.astype(dtype, copy=False).tobytes()


def _path(file: Any) -> str:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file must be a path, not {file!r}")
    return os.fsdecode(file)
