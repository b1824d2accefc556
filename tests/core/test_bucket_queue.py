"""The bucket queue against heapq."""

import heapq
import random

import numpy as np
import pytest

from clew._core import bucket_queue
from clew._core.jit import kernel


@kernel
def push(queue, key, item):
    if bucket_queue.room(queue) == 0:
        return False
    bucket_queue.push(queue, key, item)
    return True


@kernel
def take(queue, items):
    count = 1
    if len(items) == 1:
        items[0] = bucket_queue.pop(queue)
    else:
        count = bucket_queue.pop_many(queue, items)
    return count, bucket_queue.key(queue), bucket_queue.size(queue)


@pytest.mark.parametrize("max_cost", [0, 1, 15, 16, 64, bucket_queue.MAX_COST])
@pytest.mark.parametrize("batch", [1, 50])
def test_items_come_out_by_key_then_in_order(max_cost, batch):
    rng = random.Random(max_cost)
    queue, model, key = bucket_queue.new(max_cost, 1 << 14), [], 0
    items, serial = np.empty(batch, np.int64), 0
    for turn in range(3000):
        for _ in range(rng.choice([0, 0, 1, 70]) if turn % 1000 < 100 else not model):
            serial += 1
            entry = key + rng.choice([0, max_cost, rng.randint(0, max_cost)]), serial
            heapq.heappush(model, entry)
            assert push(queue, *entry)
        if model:
            count, key, size = take(queue, items)
            assert [(key, item) for item in items[:count]] == [
                heapq.heappop(model) for _ in range(count)
            ]
            assert size == len(model)
