"""What an image analyst does before and after labelling, beside the tool for each step."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks import grids
from benchmarks.harness import Bench, Race, row
from benchmarks.peak import peak_bytes
from benchmarks.rows.regions import FLAT, SOLID, SQUARE, image_of, opencv, same_regions
from clew import grid


def photograph(bench: Bench, shape: tuple[int, ...]) -> Any:
    """scikit-image's photograph of coins, mirrored to fill a shape."""
    coins = bench.module("skimage.data").coins()
    return np.pad(coins, [(0, n - m) for n, m in zip(shape, coins.shape, strict=True)], "symmetric")


def mask_of(bench: Bench, kind: str, shape: tuple[int, ...]) -> Any:
    match kind:
        case "coins":
            return photograph(bench, shape) > 110
        case "large-blobs":
            return grids.blobs(shape, shape[0] // 8)
        case "islets":
            return grids.terrain(shape) > 0.65
        case "points":
            return grids.noise(shape, 0.99999)
    return image_of(bench, kind, shape).view(bool)


@row("images/euclidean", goal=2, cases=["noise", "blobs", "coins", "large-blobs", "points"])
def euclidean(bench: Bench, kind: str) -> Race:
    cv2, mask = opencv(bench), mask_of(bench, kind, FLAT)
    theirs = partial(cv2.distanceTransform, mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    ours = partial(grid.euclidean_distances, mask, threads=2)
    return Race(ours, {"OpenCV": theirs}, partial(np.allclose, rtol=1e-3), (2, 2))


@row("images/euclidean-3d", goal=3, cases=["noise", "blobs", "points"])
def euclidean_in_3d(bench: Bench, kind: str) -> Race:
    mask, spacing = mask_of(bench, kind, SOLID), (3, 1, 1)
    transform = bench.module("bioimage_cpp").distance.distance_transform
    peers = {
        "edt": partial(bench.module("edt").edt, mask, spacing, parallel=2),
        "bioimage-cpp": partial(transform, mask, spacing, number_of_threads=2),
    }
    ours = partial(grid.euclidean_distances, mask, spacing, threads=2)
    return Race(ours, peers, np.allclose, (2, 2))


MASKS = [("noise", 2), ("blobs", 2), ("islets", 2), ("coins", 2), ("blobs", 3)]
SHAPES = {2: FLAT, 3: SOLID}


@row("images/holes", goal=3, cases=MASKS)
def holes(bench: Bench, case: tuple[str, int]) -> Race:
    mask, fill = mask_of(bench, case[0], SHAPES[case[1]]), bench.module("fill_voids").fill
    peers = {"fill_voids": lambda: fill(mask.T).T}  # it is quicker in Fortran order
    return Race(partial(grid.fill_holes, mask), peers, np.array_equal, (1, 1))


@row("images/keep", goal=3, cases=MASKS)
def keep(bench: Bench, case: tuple[str, int]) -> Race:
    """From a mask to its regions of at least 100 cells."""
    mask = mask_of(bench, case[0], SHAPES[case[1]])
    dust = partial(bench.module("cc3d").dust, mask, 100, 2 * mask.ndim)
    return Race(
        lambda: grid.label(mask, threads=2).keep(100),
        {"cc3d": dust, "cc3d binary": partial(dust, binary_image=True)},
        lambda ours, theirs: np.array_equal(ours.labels != 0, theirs),
    )


def segmentation(shape: tuple[int, ...]) -> Any:
    """A segmentation into thousands of cells that fill the grid."""
    heights = grids.terrain(shape, 16)
    return grid.watershed(heights, grid.extrema(heights).valleys)


@row("images/table", goal=5, cases=[("blobs", 2), ("coins", 2), ("blobs", 3)])
def table(bench: Bench, case: tuple[str, int]) -> Race:
    shape = SHAPES[case[1]]
    labels, intensity = (
        grid.label(mask_of(bench, case[0], shape)).keep(20).labels,
        grids.terrain(shape),
    )
    names = [
        "label",
        "area",
        "bbox",
        "centroid",
        "intensity_mean",
        "intensity_min",
        "intensity_max",
    ]
    theirs = partial(bench.module("skimage.measure").regionprops_table, labels, intensity, names)

    def agree(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
        columns = [column for name, column in ours.items() if name != "intensity_sum"]
        return np.allclose(columns, list(theirs.values()))

    return Race(partial(grid.measure, labels, intensity), {"scikit-image": theirs}, agree, (1, 1))


@row("images/contacts", goal=2, cases=[("segments", n) for n in (4, 6, 26)])
@row("images/contacts", goal=2, cases=[("speckles", 6), ("64-bit", 6)])
def contacts(bench: Bench, case: tuple[str, int]) -> Race:
    """With 64 bits, the ids are far apart.

    At connectivity 26, cc3d counts some contacts on the grid's edge twice.
    """
    (kind, connectivity), shape = case, FLAT if case[1] == 4 else SOLID
    labels = grids.speckles(shape) if kind == "speckles" else segmentation(shape)
    if kind == "64-bit":
        labels = labels.astype(np.uint64) * np.uint64(10**12)
    theirs = partial(bench.module("cc3d").contacts, labels.T, connectivity, surface_area=False)

    def agree(ours: grid.Contacts, theirs: dict[tuple[int, int], float]) -> bool:
        counts = [theirs.get(pair) for pair in map(tuple, ours.pairs.tolist())]
        is_same = None not in counts if connectivity == 26 else counts == ours.counts.tolist()
        return is_same and len(theirs) == len(counts)

    return Race(partial(grid.contacts, labels, connectivity, threads=2), {"cc3d": theirs}, agree)


@row("images/watershed", goal=2, cases=["hills", "blobs", "coins", "edges", "noise", "hills-3d"])
def watershed(bench: Bench, kind: str) -> Race:
    """bioimage-cpp rounds heights to 65,536 levels, so its labels are only nearly the same."""
    rng, shape, mask = np.random.default_rng(0), (160,) * 3 if "3d" in kind else SQUARE, None
    heights, markers = grids.terrain(shape), grid.label(rng.random(shape) < 0.0005).labels
    if kind == "blobs":
        heights = -grid.euclidean_distances(mask := heights > 0.5)
        markers = grid.extrema(heights).valleys.labels
    elif kind == "noise":
        heights = rng.random(shape, np.float32)
    elif kind in ("coins", "edges"):
        heights = photograph(bench, shape).astype(np.float32)
        if kind == "edges":
            heights = bench.module("scipy.ndimage").gaussian_gradient_magnitude(heights, 2)
    floods = {
        "bioimage-cpp": bench.module("bioimage_cpp").segmentation.watershed,
        "scikit-image": bench.module("skimage.segmentation").watershed,
    }
    peers = {name: partial(flood, heights, markers, mask=mask) for name, flood in floods.items()}
    return Race(
        partial(grid.watershed, heights, markers, mask),
        peers,
        lambda ours, theirs: (
            np.array_equal(ours != 0, theirs != 0) and (ours == theirs).mean() > 0.8
        ),
        (1, 1),
    )


@row("images/peaks", goal=2, cases=MASKS)
def peaks(bench: Bench, case: tuple[str, int]) -> Race:
    """Of a distance map. clew finds the valleys too."""
    distances = grid.euclidean_distances(mask_of(bench, case[0], SHAPES[case[1]]))
    maxima = bench.module("skimage.morphology").local_maxima
    label = bench.module("skimage.measure").label
    peers = {"scikit-image": lambda: label(maxima(distances))}
    return Race(lambda: grid.extrema(distances, threads=2).peaks, peers, same_regions)


@row("images/chunked", goal=1, cases=["blobs", "noise"])
def chunked(bench: Bench, kind: str) -> Race:
    """340 million voxels, from a file to files of labels. The peer's file is a memory map."""
    cc3d, da = bench.module("cc3d"), bench.module("dask.array")
    make = partial(grids.noise, density=0.1) if kind == "noise" else grids.blobs
    np.save(file := bench.scratch / "volume.npy", np.tile(make((350, 350, 350)), (2, 2, 2)))
    bench.cleanup.enter_context(bench.module("dask").config.set(num_workers=2))

    def ours() -> grid.Regions:
        regions = grid.label(np.load(file, "r"), 26, chunks="auto")
        blocks = enumerate(regions.labels.to_delayed().flat)
        save = bench.module("dask").delayed(np.save)
        da.compute(*(save(bench.scratch / f"{number}.npy", block) for number, block in blocks))
        return regions

    def theirs(**options: bool) -> Any:
        out_file = str(bench.scratch / "labels.bin")
        return cc3d.connected_components(np.load(file, "r+"), out_file=out_file, **options)

    def agree(ours: grid.Regions, theirs: Any) -> bool:
        return np.array_equal(ours.labels[-99:].compute(), theirs[-99:])

    def figures(_: Any) -> dict[str, str]:
        sizes = [f"{peak_bytes(call) / 1e6:.0f} MB" for call in (ours, theirs)]
        return {"peak": sizes[0], "peer peak": sizes[1]}

    peers = {"cc3d": theirs, "cc3d binary": partial(theirs, binary_image=True)}
    return Race(ours, peers, agree, figures=figures)
