"""Random images, and their regions as SciPy and plain Python find them."""

import math
from itertools import product

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse import coo_array, csgraph

HOPS = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}
DTYPES = ["?", "u1", "i1", "<i2", ">u2", "i4", ">i4", "u8", "i8", "f2", "f4", ">f8", "g", "D", "O"]


def structure(image, connectivity):
    return ndimage.generate_binary_structure(image.ndim, HOPS[connectivity])


def in_reading_order(labels):
    found, firsts = np.unique(labels, return_index=True)
    order = found[np.argsort(firsts)]
    renamed = np.zeros(labels.max(initial=0) + 1, np.int32)
    renamed[order[order != 0]] = np.arange(1, np.count_nonzero(order) + 1)
    return renamed[labels]


def scipy_labels(image, connectivity, background=0):
    labels = np.zeros(image.shape, np.int64)
    for value in np.unique(image):
        if value != background:
            part, _ = ndimage.label(image == value, structure(image, connectivity))
            labels += np.where(part, part + labels.max(), 0)
    return in_reading_order(labels)


def assert_describes(regions, labels):
    count = labels.max(initial=0)
    assert regions.count == count
    assert np.array_equal(np.asarray(regions.labels), labels)
    sizes = np.bincount(labels.ravel(), minlength=1)[1:]
    assert np.array_equal(regions.sizes, sizes)
    assert regions.boxes.shape == (count, 2 * labels.ndim)
    for axis, index in enumerate(np.indices(labels.shape)):
        low, high = np.full(count + 1, labels.size), np.zeros(count + 1, int)
        np.minimum.at(low, labels.ravel(), index.ravel())
        np.maximum.at(high, labels.ravel(), index.ravel() + 1)
        assert np.array_equal(regions.boxes[:, axis], low[1:])
        assert np.array_equal(regions.boxes[:, labels.ndim + axis], high[1:])
        sums = np.bincount(labels.ravel(), index.ravel(), minlength=1)[1:]
        assert np.array_equal(regions.centroids[:, axis], sums / sizes)


@st.composite
def images(draw, most_cells=20_000):
    """An image of small whole numbers, the same in some dtype and layout, and a connectivity."""
    ndim = draw(st.sampled_from([2, 3]))
    sides = st.sampled_from([1, 2, 3, 7, 8, 9, 17, 31, 33, 63, 64, 65, 130])
    shape = draw(st.tuples(*[sides] * ndim).filter(lambda shape: math.prod(shape) < most_cells))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    dtype = draw(st.sampled_from(DTYPES))
    top = 1 if dtype == "?" else draw(st.integers(1, 3))
    density = draw(st.sampled_from([0.1, 0.3, 0.5, 0.6, 0.9, 1]))
    plain = rng.integers(1, top + 1, shape) * (rng.random(shape) < density)
    if draw(st.booleans()):  # blocks, for long runs and wholly open tiles
        plain = plain[np.ix_(*(np.arange(length) // 19 for length in shape))]
    image = plain.astype(dtype, order=draw(st.sampled_from("CF")))
    if draw(st.booleans()):
        image = np.repeat(image[::-1], 2, axis=-1)[::-1, ..., ::2]
    image.setflags(write=draw(st.booleans()))
    return plain, image, draw(st.sampled_from([4, 8] if ndim == 2 else [6, 18, 26]))


def steps(connectivity):
    ndim = 2 if connectivity in (4, 8) else 3
    every = product((-1, 0, 1), repeat=ndim)
    return [step for step in every if 0 < np.count_nonzero(step) <= HOPS[connectivity]]


def neighbours(shape, connectivity, wrap=False):
    """The flat indices of every two neighbours, both ways round."""
    cells, found = np.argwhere(np.ones(shape)), []
    for step in steps(connectivity):
        others = cells + step
        exists = ((others % shape == others) | wrap).all(axis=1)
        found.append([exists.nonzero()[0], np.ravel_multi_index(others[exists].T, shape, "wrap")])
    return np.concatenate(found, axis=1)


def wrapped_labels(image, connectivity, background, wrap):
    """Labels from the components of an explicit graph of cells."""
    pairs = neighbours(image.shape, connectivity, wrap)
    pairs = pairs[:, image.flat[pairs[0]] == image.flat[pairs[1]]]
    graph = coo_array((np.ones(pairs.shape[1]), pairs), (image.size, image.size))
    labels = csgraph.connected_components(graph)[1].reshape(image.shape) + 1
    return in_reading_order(labels * (image != background))


def wraps(ndim):
    return st.booleans() | st.tuples(*[st.booleans()] * ndim)


@st.composite
def label_images(draw):
    """Labels that need not be connected, with ids of some type and range, and a connectivity."""
    plain, _, connectivity = draw(images(5000))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    if draw(st.booleans()):
        plain = scipy_labels(plain, connectivity) % 100
    dtype, ids = draw(
        st.sampled_from(
            [
                ("u1", range(1, 256)),
                ("i1", range(-128, 0)),
                (">u2", range(1, 2**16)),
                ("i4", range(1, 100)),
                ("u4", range(2**32 - 200, 2**32)),
                ("i8", range(-(2**62), 2**62, 2**55 + 1)),
                ("u8", range(1, 300)),
                ("f4", range(-99, 99, 2)),
                ("O", range(2**70, 2**70 + 200)),
            ]
        )
    )
    table = np.array([0, *(ids[at] for at in rng.choice(len(ids), 99, replace=False))], dtype)
    return table[plain], connectivity
