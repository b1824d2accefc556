"""Reading grids from files, and printing them."""

import io

import numpy as np

from benchmarks.harness import Bench, Race, row
from clew import formats
from clew.formats import format_rows

SIDE = 2048


@row("wide/files/image", cases=["grey.png", "colour.png", "deep.png", "grey.pgm"])
def image(bench: Bench, name: str) -> Race:
    """OpenCV only decodes. clew also joins the channels and finds the light pixels."""
    cv2, file = bench.module("cv2"), str(bench.scratch / name)
    dtype = np.uint16 if name == "deep.png" else np.uint8
    base = np.iinfo(dtype).max + 1
    dice = np.random.default_rng(0)
    shades = dice.integers(0, base, (4, 1 if name.startswith("grey") else 3), dtype)
    cv2.imwrite(file, shades[dice.integers(0, 4, (SIDE, SIDE))])
    return Race(
        ours=lambda: formats.read_grid(file).values,
        peers={"OpenCV": lambda: cv2.imread(file, cv2.IMREAD_UNCHANGED)},
        agree=lambda ours, theirs: np.array_equal(
            ours, theirs if theirs.ndim == 2 else theirs @ base ** np.arange(3)
        ),
        threads=(1, 1),
    )


@row("wide/files/table", cases=["square.csv", "tall.csv", "square.npy"])
def table(bench: Bench, name: str) -> Race:
    file, shape = bench.scratch / name, (10**6, 4) if name == "tall.csv" else (SIDE, SIDE)
    formats.save_array(file, np.random.default_rng(0).integers(0, 1000, shape))
    peers = {"NumPy": lambda: np.load(file)}
    if file.suffix == ".csv":
        pandas = bench.module("pandas")
        peers = {
            "NumPy": lambda: np.loadtxt(file, np.int64, delimiter=","),
            "pandas": lambda: pandas.read_csv(file, header=None).to_numpy(),
            "pandas (Arrow)": lambda: pandas.read_csv(
                file, header=None, engine="pyarrow"
            ).to_numpy(),
        }
    threads = (2, 2) if file.suffix == ".csv" else (1, 1)
    return Race(lambda: formats.read_grid(file).values, peers, np.array_equal, threads=threads)


@row("tables", cases=["integers", "floats"])
def tables(bench: Bench, kind: str) -> Race:
    pyarrow, csv = bench.module("pyarrow"), bench.module("pyarrow.csv")
    values = np.random.default_rng(0).integers(1, 5000, (10**6, 4))
    table = values * 2**0.5 if kind == "floats" else values
    columns = pyarrow.table(list(table.T), names=list("abcd"))

    def arrow() -> bytes:
        out = io.BytesIO()
        csv.write_csv(columns, out, csv.WriteOptions(include_header=False))
        return out.getvalue()

    return Race(ours=lambda: format_rows(table, ","), peers={"PyArrow": arrow}, threads=(1, 1))
