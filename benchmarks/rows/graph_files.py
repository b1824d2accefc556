"""Reading graph files, and `clew toposort`."""

import shutil
import sys
from functools import partial
from statistics import median
from timeit import repeat
from typing import Any

import numpy as np

from benchmarks.figures import duration, rounded
from benchmarks.graphs import Subject, generate, subject
from benchmarks.harness import Bench, Race, Skipped, output_of, row
from clew import formats


@row("graph/read", goal=2, cases=["edges", "graph", "floats", "names"])
def read(bench: Bench, kind: str) -> Race:
    """pandas on Arrow is quicker than any graph library's reader. It builds no graph."""
    pandas, given = bench.module("pandas"), subject(bench, "random")
    bench.module("pyarrow")
    file = bench.scratch / "edges.txt"
    if kind == "floats":
        from clew.formats import format_rows

        table = np.column_stack((given.edges, np.random.default_rng(0).random(len(given.edges))))
        file.write_bytes(format_rows(table).replace(b".0 ", b" "))
    else:
        given.saved(file)
    if kind == "names":
        file.write_bytes(b"n" + file.read_bytes().replace(b" ", b" n").replace(b"\n", b"\nn")[:-1])

    def theirs() -> Any:
        frame = pandas.read_csv(file, sep=" ", header=None, engine="pyarrow")
        if kind == "names":  # a graph needs them numbered
            return pandas.factorize(pandas.concat([frame[0], frame[1]]))[1]
        return frame

    def agree(ours: Any, frame: Any) -> bool:
        if kind == "graph":
            return ours.edge_count == len(frame)
        if kind == "names":
            return set(ours.names) == set(frame)
        same_weights = kind != "floats" or np.array_equal(ours.weights, frame[2])
        return same_weights and np.array_equal(ours.ends, frame[[0, 1]])

    ours = partial(formats.read_graph if kind == "graph" else formats.read_edges, file)

    def apart(_: Any) -> dict[str, str]:
        """In turn, each side may be handed memory that the other gave back to the system."""
        mine, other = (median(repeat(side, number=1, repeat=5)) for side in (ours, theirs))
        return {"apart": f"{duration(mine)}, {rounded(other / mine)}×"}

    theirs()  # its first call fills its pool of memory, and may be the only one timed
    figures = {} if kind == "names" else apart
    return Race(ours, {"pandas": theirs}, agree, threads=(2, 2), figures=figures)


@row("wide/graph/read", cases=["matrix-market", "savetxt"])
def read_floats(bench: Bench, kind: str) -> Race:
    """Half a million weighted edges, as SciPy and NumPy write them."""
    io, sparse, pandas = map(bench.module, ("scipy.io", "scipy.sparse", "pandas"))
    edges, weights = generate("random", 50_000), np.random.default_rng(2).random(500_000)
    file = bench.scratch / f"{kind}.txt"
    with file.open("wb") as stream:
        if kind == "savetxt":
            np.savetxt(stream, np.column_stack((edges, weights)))
        else:
            io.mmwrite(stream, sparse.coo_array((weights, edges.T), shape=(50_000, 50_000)))
    by_pandas = partial(pandas.read_csv, file, sep=" ", header=None, engine="pyarrow")
    return Race(
        partial(formats.read_edges, file),
        {"pandas": lambda: by_pandas()[2]}
        if kind == "savetxt"
        else {"SciPy": lambda: io.mmread(file).data},
        lambda ours, theirs: (
            np.array_equal(ours.weights, theirs) and np.array_equal(ours.ends, edges)
        ),
        threads=(2, 2),
    )


@row("graph/tsort", goal=2)
def tsort(bench: Bench) -> Race:
    """Whole commands."""
    if shutil.which("tsort") is None:
        raise Skipped("needs tsort")
    edges = np.random.default_rng(1).integers(0, 500_000, (1_000_000, 2))
    pairs = [(f"task{a}", f"task{b}") for a, b in Subject(bench, edges).acyclic.edges.tolist()]
    file = bench.scratch / "pairs.txt"
    file.write_text("".join(f"{first} {second}\n" for first, second in pairs))

    def agree(ours: str, theirs: str) -> bool:
        place = {token: number for number, token in enumerate(ours.split())}
        return set(place) == set(theirs.split()) and all(place[a] < place[b] for a, b in pairs)

    return Race(
        lambda: output_of(sys.executable, "-m", "clew", "toposort", file),
        {"GNU tsort": lambda: output_of("tsort", file)},
        agree,
    )
