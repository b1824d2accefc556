"""Enlarging a direct hash table in place, against a set."""

import numpy as np
import pytest

from clew import search
from clew._core.state_table import BUCKET, Table, free_slots, index_nodes, table_length
from clew.search.engine import table_growth


@pytest.mark.parametrize("seed", range(30))
def test_every_code_can_be_found_again(seed, monkeypatch):
    monkeypatch.setattr(table_growth, "_BUCKETS_AT_ONCE", 7)
    dice = np.random.default_rng(seed)
    count = int(dice.integers(1, 400))
    keys = np.arange(count) * dice.integers(1, 2**50)  # the first has the hash zero
    slots, old_length = free_slots(count + int(dice.integers(count))), table_length(count)
    index_nodes(Table(keys, slots[:old_length], 1, 1, True), 0, count, 0, False)
    codes = sorted(filter(None, slots[: old_length - 1].tolist()))

    assert table_growth.enlarge_in_place(slots, old_length)
    assert slots[-1]
    assert sorted(filter(None, slots[:-1].tolist())) == codes
    buckets = slots[:-1].reshape(-1, BUCKET).tolist()
    for code in codes:
        bucket = (code % 2**64) * len(buckets) >> 64
        while code not in buckets[bucket]:
            assert all(buckets[bucket])
            bucket = (bucket + 1) % len(buckets)


def test_a_table_is_built_again_if_enlarging_it_fails(monkeypatch):
    def spoil(slots, old_length):
        slots[:] = 1
        return False

    monkeypatch.setattr("clew.search.engine.store.enlarge_in_place", spoil)
    found = search.explore(0, lambda x: [(x + 1) % 50_000, 3 * x % 50_000], compile=True)
    assert found.total == 50_000
