"""Labelling chunk by chunk gives exactly what labelling in memory does."""

import pickle
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from distributed import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import grids
from clew import InputError, grid
from tests.grid.regions.oracle import (
    assert_describes,
    images,
    scipy_labels,
    wrapped_labels,
    wraps,
)


@settings(max_examples=80)
@given(images(5000), st.sampled_from([0, 0, 1, None]), st.data())
def test_any_chunks_give_the_labels_and_measures_of_the_whole(case, background, data):
    plain, image, connectivity = case
    cuts = [data.draw(st.lists(st.integers(0, length), max_size=2)) for length in plain.shape]
    chunks = [np.diff([0, *sorted(c), n]).tolist() for c, n in zip(cuts, plain.shape, strict=True)]
    array, wrap = da.from_array(image, chunks, name=False), data.draw(wraps(plain.ndim))
    with dask.config.set(scheduler="synchronous"):
        regions = grid.label(array, connectivity, background, wrap=wrap)
        assert isinstance(regions.labels, da.Array)
        assert regions.labels.dtype == np.int32
        assert_describes(regions, wrapped_labels(plain, connectivity, background, wrap))


def test_regions_in_chunks_can_be_kept_measured_and_pickled():
    image = grids.blobs((200, 300), 8)
    whole = grid.label(image).keep(5, 40, border=False)
    regions = grid.label(image, chunks=(64, 128), threads=2).keep(5, 40, border=False)
    assert_describes(pickle.loads(pickle.dumps(regions)), whole.labels)
    assert regions.labels.chunksize == (64, 128)
    for intensity in None, image:
        np.testing.assert_equal(grid.measure(regions, intensity), grid.measure(whole, intensity))
    assert regions._repr_mimebundle_() == {"text/plain": repr(whole)}


@pytest.mark.parametrize("order", "CF")
def test_a_mapped_file_on_a_cluster(tmp_path, order):
    image = grids.patches((40, 50, 60), scale=8)
    np.save(tmp_path / "volume.npy", np.asarray(image, order=order))
    mapped = np.load(tmp_path / "volume.npy", "r")
    local = {"processes": False, "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=1, **local):
        regions = grid.label(mapped, 26, chunks=32)
        assert_describes(regions, scipy_labels(image, 26))
    sent = pickle.dumps(regions.labels)
    assert len(sent) < image.nbytes / 2
    assert np.array_equal(pickle.loads(sent).compute(), scipy_labels(image, 26))


def test_changes_to_a_private_map_and_views_of_a_map_count(tmp_path):
    np.save(tmp_path / "image.npy", np.eye(9, dtype=bool))
    private = np.load(tmp_path / "image.npy", "c")
    private[0] = True
    for image in private, np.load(tmp_path / "image.npy", "r")[2:, ::-1]:
        regions = pickle.loads(pickle.dumps(grid.label(image, chunks=4)))
        assert_describes(regions, scipy_labels(image, 4))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_automatic_chunks_follow_the_layout(order):
    image = np.zeros((40, 700, 900), bool).transpose(order)
    labels = grid.label(image, chunks="auto").labels
    assert labels.transpose(order).chunksize == (16, 582, 900)


def test_from_zarr_to_zarr(tmp_path):
    image = grids.blobs((30, 70, 70), 8)
    stored = zarr.create_array(tmp_path / "image", data=image, chunks=(16, 32, 32))
    for chunks in "auto", stored.chunks:
        grid.label(stored, chunks=chunks).labels.to_zarr(tmp_path / f"labels {chunks}")
        assert np.array_equal(zarr.open(tmp_path / f"labels {chunks}"), scipy_labels(image, 6))


def test_only_a_few_chunks_are_held_at_a_time():
    grid.label(da.ones((2, 2), dtype=bool)).sizes.sum()
    tracemalloc.start()
    try:
        with dask.config.set(scheduler="synchronous"):
            image = da.ones((8192, 8192), dtype=bool, chunks=1024).map_blocks(np.copy)
            assert grid.label(image).sizes.tolist() == [image.size]
        assert tracemalloc.get_traced_memory()[1] < image.nbytes / 4
    finally:
        tracemalloc.stop()


def test_more_than_two_billion_cells():
    chunk = np.ones((500, 4700), bool)
    image = da.map_blocks(lambda: chunk, chunks=((500,) * 94, (4700,) * 10), meta=chunk[:0, :0])
    regions = grid.label(image)
    assert regions.sizes.tolist() == [47_000**2]
    assert regions.boxes.tolist() == [[0, 0, 47_000, 47_000]]
    assert regions.centroids.tolist() == [[23_499.5, 23_499.5]]
    assert regions.labels[-1, -1].compute() == 1


@pytest.mark.parametrize("shape", [(0, 0), (0, 9), (3, 0, 3)])
def test_empty_grids(shape):
    for chunks in None, 2:
        regions = grid.label(da.zeros(shape, chunks=2), wrap=True, chunks=chunks)
        assert_describes(regions, np.zeros(shape, int))


def test_an_image_that_has_changed_is_noticed():
    image = np.eye(4)
    regions = grid.label(image, chunks=2)
    image[3, 3] = 0
    with pytest.raises(InputError, match=r"changed since it was labelled.*\(2, 2\)"):
        regions.labels.compute()


@pytest.mark.parametrize(
    ("image", "chunks", "message"),
    [
        (da.ones(4), None, "2 or 3 dimensions, not 1"),
        (da.ones((4, 4))[da.ones(4) > 0], None, "compute_chunk_sizes"),
        (np.diag([1, 1, 1, np.nan]), 2, r"chunk that begins at \(2, 2\), image is NaN at \(1, 1\)"),
        (np.ma.masked_equal(np.eye(4), 1), 2, "masked cells"),
        (np.broadcast_to(1, (2**31, 2)), "auto", "too large"),
        *((np.eye(4), chunks, "chunks must be") for chunks in (0, "all", (2, 2, 2), 1.5, True)),
    ],
)
def test_bad_input(image, chunks, message):
    with pytest.raises(InputError, match=message):
        grid.label(image, chunks=chunks)
