"""Labelling and filling, beside OpenCV, cc3d and SciPy."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import grids
from benchmarks.harness import Bench, Race, output_of, row
from benchmarks.peak import peak_bytes
from clew import grid

FLAT, SOLID, SQUARE, SMALL = (4096, 4096), (256, 256, 256), (2048, 2048), (32, 32)
BINARY = ["noise", "blobs", "maze", "open", "spiral", "checkerboard"]


def image_of(bench: Bench, kind: str, shape: tuple[int, ...]) -> Any:
    """A grid as bytes, or as the 32-bit labels of a segmentation, made once for all the rows."""
    saved = bench.scratch / f"{kind}-{shape}.npy"
    if not saved.exists():
        special = {
            "open": grids.open_ground,
            "dense": partial(grids.noise, density=0.65),
            "islands": lambda shape: grids.terrain(shape) > 0.4,
            "segments": grids.patches,
        }
        image = (special.get(kind) or getattr(grids, kind))(shape)
        np.save(saved, image.astype(np.uint32 if kind == "segments" else np.uint8))
    return np.load(saved)


def opencv(bench: Bench, threads: int = 2) -> Any:
    cv2 = bench.module("cv2")
    cv2.setNumThreads(threads)
    return cv2


def peaks(ours: Callable[[], Any], *peers: Callable[[], Any]) -> dict[str, str]:
    """Peak memory, beside that of the peer's leanest call."""
    try:
        sizes = [f"{size / 1e6:.1f} MB" for size in (peak_bytes(ours), min(map(peak_bytes, peers)))]
    except OSError:
        sizes = ["unknown"] * 2
    return {"peak": sizes[0], "peer peak": sizes[1]}


def with_peaks(race: Race) -> Race:
    race.figures = lambda _: peaks(race.ours, *race.peers.values())
    return race


def same_regions(ours: grid.Regions, labels: Any) -> bool:
    """Whether two labellings differ in their numbering at most."""
    theirs = np.zeros(ours.count + 1, np.int64)
    theirs[ours.labels] = labels
    distinct = np.bincount(theirs).max() == 1
    return distinct and np.array_equal(theirs[ours.labels], labels)


def opencv_algorithms(cv2: Any, call: Any, image: Any, connectivity: int) -> dict[str, Any]:
    algorithms = {"Spaghetti": cv2.CCL_SPAGHETTI, "SAUF": cv2.CCL_SAUF}
    if connectivity == 8:
        algorithms["BBDT"] = cv2.CCL_BBDT
    return {
        f"OpenCV {name}": partial(call, image, connectivity, cv2.CV_32S, algorithm)
        for name, algorithm in algorithms.items()
    }


@row("regions/label", goal=2, cases=[(kind, n) for kind in BINARY for n in (4, 8)])
def label(bench: Bench, case: tuple[str, int]) -> Race:
    cv2, image, connectivity = opencv(bench), image_of(bench, case[0], FLAT), case[1]
    race = Race(
        ours=lambda: grid.label(image, connectivity, threads=2),
        peers=opencv_algorithms(cv2, cv2.connectedComponentsWithAlgorithm, image, connectivity),
        agree=lambda ours, theirs: same_regions(ours, theirs[1]),
        threads=(2, 2),
    )
    return with_peaks(race) if case == ("noise", 4) else race


def measured(image: Any, connectivity: int) -> tuple[Any, ...]:
    regions = grid.label(image, connectivity, threads=2)
    return regions, regions.sizes, regions.boxes, regions.centroids


def same_measures(ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> bool:
    (regions, sizes, boxes, centroids), (_, labels, stats, means) = ours, theirs
    order = np.zeros(regions.count + 1, np.int64)
    order[regions.labels] = labels
    x, y, width, height, area = stats[order[1:]].T
    return (
        same_regions(regions, labels)
        and np.array_equal(np.c_[boxes, sizes], np.c_[y, x, y + height, x + width, area])
        and np.allclose(centroids, means[order[1:], ::-1])
    )


@row("regions/measure", goal=3, cases=[(kind, n) for kind in BINARY[:4] for n in (4, 8)])
def measure(bench: Bench, case: tuple[str, int]) -> Race:
    cv2, image, connectivity = opencv(bench), image_of(bench, case[0], FLAT), case[1]
    call = cv2.connectedComponentsWithStatsWithAlgorithm
    peers = opencv_algorithms(cv2, call, image, connectivity)
    race = Race(lambda: measured(image, connectivity), peers, same_measures, threads=(2, 2))
    return with_peaks(race) if case == ("noise", 4) else race


@row("regions/many", goal=2, cases=[(k, n) for k in ("speckles", "segments") for n in (4, 8)])
@row(
    "regions/3d",
    goal=2,
    cases=[(k, n) for k in ("noise", "blobs", "segments") for n in (6, 18, 26)],
)
@row("regions/3d", goal=2, cases=[(k, n) for k in ("speckles", "maze", "open") for n in (6, 26)])
def many_valued(bench: Bench, case: tuple[str, int]) -> Race:
    cc3d, (kind, connectivity) = bench.module("cc3d"), case
    image = image_of(bench, kind, FLAT if connectivity in (4, 8) else SOLID)
    peers = {"cc3d": partial(cc3d.connected_components, image, connectivity=connectivity)}
    if kind in BINARY:
        peers["cc3d binary"] = partial(peers["cc3d"], binary_image=True)
    race = Race(lambda: grid.label(image, connectivity, threads=2), peers, same_regions)
    return with_peaks(race) if case == ("blobs", 6) else race


def fill_race(bench: Bench, image: Any, connectivity: int, tolerance: int = 0) -> Race:
    """Fill the largest region. OpenCV fills a mask, or for an exact match a copy of the image."""
    cv2 = opencv(bench)
    regions = grid.label(image, connectivity)
    first = np.argmax(regions.labels == regions.sizes.argmax() + 1)
    y, x = divmod(int(first), image.shape[1])
    flags = connectivity | 1 << 8 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE

    def into_mask() -> tuple[Any, int]:
        mask = np.zeros((len(image) + 2, image.shape[1] + 2), np.uint8)
        cv2.floodFill(image, mask, (x, y), 0, tolerance, tolerance, flags)
        return mask[1:-1, 1:-1], 1

    def into_copy() -> tuple[Any, int]:
        return cv2.floodFill(image.copy(), None, (x, y), 255, flags=connectivity)[1], 255

    ours = partial(grid.fill, image, (y, x), connectivity, tolerance)
    peers = {"OpenCV mask": into_mask} | ({} if tolerance else {"OpenCV copy": into_copy})
    return Race(
        ours,
        peers,
        agree=lambda ours, theirs: np.array_equal(ours, theirs[0] == theirs[1]),
        threads=(1, 1),
        figures=lambda mask: {"filled": f"{mask.mean():.0%}"} | peaks(ours, *peers.values()),
    )


@row("regions/fill", goal=2, cases=[("dense", 4), ("noise", 8), ("blobs", 4), ("islands", 4)])
@row("regions/fill", goal=2, cases=[("maze", 4), ("spiral", 4), ("open", 4), ("open", 8)])
def fill(bench: Bench, case: tuple[str, int]) -> Race:
    return fill_race(bench, image_of(bench, case[0], FLAT), case[1])


@row("regions/fill/tolerance", goal=2)
def fill_with_tolerance(bench: Bench) -> Race:
    return fill_race(bench, image_of(bench, "patches", FLAT), 4, tolerance=1)


@row("regions/small/label", cases=["scipy", "opencv"])
def small_label(bench: Bench, peer: str) -> Race:
    image = image_of(bench, "noise", SMALL)
    ndimage, cv2 = bench.module("scipy.ndimage"), opencv(bench, 1)
    calls = {
        "scipy": {"SciPy": lambda: ndimage.label(image)[0]},
        "opencv": {"OpenCV": lambda: cv2.connectedComponents(image, connectivity=4)[1]},
    }
    return Race(lambda: grid.label(image), calls[peer], same_regions, threads=(1, 1))


@row("regions/small/measure")
def small_measure(bench: Bench) -> Race:
    cv2, image = opencv(bench, 1), image_of(bench, "noise", SMALL)
    peers = {"OpenCV": lambda: cv2.connectedComponentsWithStats(image, connectivity=4)}
    return Race(lambda: measured(image, 4), peers, same_measures, threads=(1, 1))


@row("regions/small/fill")
def small_fill(bench: Bench) -> Race:
    return fill_race(bench, image_of(bench, "dense", SMALL), 4)


@row("regions/growth", cases=["spiral", "checkerboard"])
def growth(bench: Bench, kind: str) -> Race:
    """Label and fill one grid, against ten of a tenth of the size: 1× is linear growth."""
    small, large = (image_of(bench, kind, (side, side)) for side in (2048, 6476))

    def solved(image: Any) -> tuple[int, Any]:
        return grid.label(image, 8, threads=2).count, grid.fill(image, (0, 0), 8)

    def is_whole(answer: tuple[int, Any], image: Any) -> bool:
        return answer[0] == 1 and np.array_equal(answer[1], image)

    return Race(
        lambda: solved(large),
        {"ten small ones": lambda: [solved(small) for _ in range(10)]},
        lambda ours, theirs: is_whole(ours, large) and is_whole(theirs[0], small),
        (2, 2),
    )


IMAGES = {
    "fortran": lambda: np.asfortranarray(grids.blobs(SQUARE), np.uint8),
    "strided": lambda: np.dstack([grids.blobs(SQUARE)] * 3).view(np.uint8)[..., 0],
    "int64": lambda: grids.blobs(SQUARE).astype(np.int64),
    "float64": lambda: grids.blobs(SQUARE).astype(np.float64),
    "four-columns": lambda: grids.noise((2**20, 4), 0.9).view(np.uint8),
    "one-column": lambda: grids.noise((2**22, 1), 0.9).view(np.uint8),
}


@row("regions/layouts", cases=IMAGES)
def other_layouts(bench: Bench, kind: str) -> Race:
    """With measures. OpenCV takes only bytes, so its time includes making them."""
    cv2, image = opencv(bench), IMAGES[kind]()

    def ours() -> grid.Regions:
        regions = grid.label(image)
        assert len(regions.sizes) == regions.count
        return regions

    def theirs(threads: int) -> Any:
        cv2.setNumThreads(threads)
        return cv2.connectedComponentsWithStats(np.asarray(image, np.uint8), connectivity=4)[1]

    peers = {"OpenCV, 1 thread": partial(theirs, 1)}
    if image.shape == SQUARE:  # on a thin image, two of its threads take far longer than one
        peers["OpenCV"] = partial(theirs, 2)
    return Race(ours, peers, same_regions, threads=(2, len(peers)))


@row("regions/command")
def command(bench: Bench) -> Race:
    """The whole command, which prints a million lines, against plain Python's printing alone."""
    np.save(file := bench.scratch / "map.npy", image := grids.noise(FLAT))
    found = grid.label(image)
    table = np.c_[np.arange(found.count) + 1, found.sizes, found.boxes, found.centroids]
    line = "%d " * 6 + "%.2f %.2f\n"
    return Race(
        partial(output_of, sys.executable, "-m", "clew", "regions", file),
        {"Python": lambda: line * len(table) % tuple(table.ravel().tolist())},
        lambda ours, theirs: ours.split("\n", 2)[2].split() == theirs.split(),
    )
