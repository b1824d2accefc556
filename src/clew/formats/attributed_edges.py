"""Edges that carry named attributes: GraphML, and the edge lists that NetworkX writes."""

import io
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from clew._core.errors import InputError
from clew._core.messages import shown
from clew._core.optional import require
from clew.formats.document import Document
from clew.formats.edge_columns import UNWEIGHTED, Choices, UnclearWeights, chosen_weight, key_of
from clew.formats.edge_lists import read_rows
from clew.formats.edges import Edges, named_edges
from clew.formats.fields import parse_number
from clew.formats.table import Table

#: A row that ends in a dictionary.
NETWORKX_ROW = re.compile(r".*?([ \t,;|])\{('.*)?\}\s*")

_KEY = re.compile(rb"'([^'\r\n]+)': (?:np\.\w{1,20}\()?'?(-?[\d.])?")


def read_networkx(document: Document, choices: Choices, separator: str) -> Edges:
    """Write each row's weight in place of its attributes, and read that as an edge list."""
    blocks = [document.content[first:stop] for first, stop in document.blocks(1 << 20)]
    found = sorted({it for block in blocks for it in set(_KEY.findall(block))})
    keys = [(key.decode(errors="replace"), bool(digit)) for key, digit in found]
    key = _weight_key(
        [it for it, _ in keys], [it for it, digit in keys if digit], document, choices
    )
    mark = re.escape(separator).encode()
    if key is not None:
        value = rb"(?<=%s)\{[^\r\n]*?'%s': (?:np\.\w{1,20}\()?'?([^,')}\r\n]+)[^\r\n]*"
        pattern = re.compile(value % (mark, re.escape(key.encode())))
        blocks = [pattern.sub(rb"\1", block) for block in blocks]
    default = b"" if key is None else b"1" if key_of(key) == "weight" else b'""'
    content = b"".join(re.sub(rb"(?<=%s)\{[^\r\n]*" % mark, default, block) for block in blocks)
    plain = replace(choices, source_column=1, target_column=2, header=False)
    plain = replace(plain, weight_column=None if key is None else 3, weighted=key is not None)
    rows = Document(content, document.name, limits_lines=False)
    table = Table(rows, separator=separator.strip(" "), least=2)
    table.width = 2 + (key is not None)
    return replace(read_rows(table, plain), weight_column=key)


def read_graphml(document: Document, choices: Choices) -> Edges:
    """Read GraphML through NetworkX."""
    networkx, content = require("networkx", extra="networkx"), document.content[document.start :]
    if len(re.findall(rb"<graph[\s>]", content)) > 1:
        raise InputError(f"{document.name} holds several graphs, or nested ones; save just one")
    # Through a Python function, in which Ctrl-C is heard between the parser's blocks.
    stream = io.BytesIO(content.lstrip())
    file = SimpleNamespace(read=lambda size=-1: stream.read(size), seek=stream.seek)
    try:
        network = networkx.read_graphml(file, force_multigraph=True)
    except Exception as error:  # the XML parser and the conversion of values raise many kinds
        cause = shown(" ".join(str(error).split()), str, 200)
        raise InputError(f"{document.name} cannot be read as GraphML: {cause}") from None
    defaults, edges = network.graph.get("edge_default", {}), list(network.edges(data=True))
    keys = {key: value for _, _, data in edges for key, value in data.items()} | defaults
    numeric = [key for key, value in keys.items() if parse_number(str(value)) is not None]
    weights = None
    if (key := _weight_key(list(keys), numeric, document, choices)) is not None:
        default = defaults.get(key, 1 if key_of(key) == "weight" else None)
        values = [parse_number(str(data.get(key, default)).strip()) for _, _, data in edges]
        for value, (source, target, _) in zip(values, edges, strict=True):
            if value is None or (isinstance(value, int) and abs(value) >= 2**63):
                cause = f"the edge from {shown(source)} to {shown(target)} has no number for {key}"
                raise UnclearWeights(
                    f"{document.name}: {cause}; to ignore weights, give {UNWEIGHTED}"
                )
        weights = np.array(values)
    found = named_edges(network, network.edges(), choices)
    return replace(found, weights=weights, directed=network.is_directed(), weight_column=key)


def _weight_key(
    keys: list[str], numeric: list[str], document: Document, choices: Choices
) -> str | None:
    keys = list(dict.fromkeys(keys))
    if choices.weight_column is not None:
        for key in sorted(keys, key=lambda it: it != choices.weight_column):
            if key.casefold() == str(choices.weight_column).casefold():
                return key
        known = shown(", ".join(keys), str, 200) or "none"
        cause = f"no edge has the attribute {choices.weight_column!r}; they have {known}"
        raise InputError(f"{document.name}: {cause}")
    found = (
        None
        if choices.weighted is False
        else chosen_weight(keys, list(dict.fromkeys(numeric)), document.name)
    )
    return None if found is None else keys[found]
