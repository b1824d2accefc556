"""The bucket queue against heapq."""

import heapq
import random

import numpy as np
import pytest

from clew._core import buckets
from clew._core.jit import kernel


@kernel
def push(queue, key, item):
    if buckets.room(queue) == 0:
        return False
    buckets.push(queue, key, item)
    return True


@kernel
def take(queue, items):
    count = 1
    if len(items) == 1:
        items[0] = buckets.pop(queue)
    else:
        count = buckets.pop_many(queue, items)
    return count, buckets.key(queue), buckets.size(queue)


@pytest.mark.parametrize("max_cost", [0, 1, 15, 16, 64, buckets.MAX_COST])
@pytest.mark.parametrize("batch", [1, 50])
def test_items_come_out_by_key_then_in_order(max_cost, batch):
    rng = random.Random(max_cost)
    queue, model, key = buckets.new(max_cost, 1, first_key=7), [], 7
    items, serial = np.empty(batch, np.int64), 0
    for turn in range(3000):
        for _ in range(rng.choice([0, 0, 1, 70]) if turn % 1000 < 100 else not model):
            serial += 1
            entry = key + rng.choice([0, max_cost, rng.randint(0, max_cost)]), serial
            heapq.heappush(model, entry)
            while not push(queue, *entry):
                queue = buckets.grown(queue)
        if model:
            count, key, size = take(queue, items)
            assert [(key, item) for item in items[:count]] == [
                heapq.heappop(model) for _ in range(count)
            ]
            assert size == len(model)
