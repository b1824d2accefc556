"""Bin packing and equal parts."""

import csv
import time
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import Bench, Race, row
from clew.formats import read_weights
from clew.solvers import packing

SECONDS_EACH = 2


class Instance(NamedTuple):
    weights: list[int]
    capacity: int
    optimum: int


def instances(bench: Bench) -> list[Instance]:
    folder = bench.data("binpacking")
    with open(folder / "optima.csv") as table:
        return [
            Instance(
                *read_weights(folder / line["class"] / f"{line['name']}.txt", "bpplib")[:2],
                int(line["optimum"]),
            )
            for line in csv.DictReader(table)
        ]


def is_packing(bins: list[list[int]], weights: Any, capacity: int) -> bool:
    every_item = sorted(item for items in bins for item in items) == list(range(len(weights)))
    return every_item and all(sum(weights[item] for item in items) <= capacity for items in bins)


def pack_all(chosen: list[Instance]) -> list[tuple[packing.Packing, float]]:
    results = []
    for weights, capacity, _ in chosen:
        began = time.perf_counter()
        result = packing.pack(weights, capacity, time_limit=SECONDS_EACH)
        results.append((result, time.perf_counter() - began))
    return results


def all_right(chosen: list[Instance], results: list[tuple[packing.Packing, float]]) -> bool:
    return all(
        is_packing(result.bins, weights, capacity)
        and result.lower_bound <= optimum <= len(result.bins)
        for (weights, capacity, optimum), (result, _) in zip(chosen, results, strict=True)
    )


def summary(results: list[tuple[packing.Packing, float]]) -> str:
    proved = sum(result.optimal for result, _ in results)
    slowest = max(seconds for _, seconds in results)
    return f"{proved} of {len(results)} proved in {SECONDS_EACH} s each, slowest {slowest:.2f} s"


@row("packing/bpplib")
def bpplib(bench: Bench) -> Race:
    chosen = instances(bench)
    return Race(
        lambda: pack_all(chosen), {}, lambda ours, _: all_right(chosen, ours), (1, 1), summary
    )


def didppy_optimum(didppy: Any, weights: list[int], capacity: int) -> int | None:
    """The optimum, if proved. The largest item left opens a bin, once none fits the last."""
    model = didppy.Model()
    item = model.add_object_type(len(weights))
    left = model.add_set_var(item, list(range(len(weights))))
    room = model.add_int_resource_var(0, less_is_better=False)
    opened = model.add_element_resource_var(item, 0, less_is_better=True)
    table = model.add_int_table(weights)
    model.add_base_case([left.is_empty()])
    full = [~left.contains(place) | (room < weight) for place, weight in enumerate(weights)]
    for place, weight in enumerate(weights):
        effects = [(left, left.remove(place)), (room, room - weight)]
        needs = [left.contains(place), room >= weight, opened <= place + 1]
        model.add_transition(didppy.Transition(f"add {place}", None, needs, effects))
        effects = [(left, left.remove(place)), (room, capacity - weight), (opened, opened + 1)]
        needs = [left.contains(place), opened <= place, *full]
        cost = 1 + didppy.IntExpr.state_cost()
        model.add_transition(didppy.Transition(f"open {place}", cost, needs, effects), forced=True)
    model.add_dual_bound((table[left] - room + capacity - 1) // capacity)
    halves = model.add_int_table([int(2 * weight > capacity) for weight in weights])
    model.add_dual_bound(halves[left] - (2 * room > capacity).if_then_else(1, 0))
    solution = didppy.CABS(model, time_limit=SECONDS_EACH, quiet=True).search()
    return solution.cost if solution.is_optimal else None


@row("packing/sample")
def sample(bench: Bench) -> Race:
    didppy = bench.module("didppy")
    chosen = instances(bench)[::5]
    optima: list[int | None] = []

    def theirs() -> list[int | None]:
        optima[:] = [didppy_optimum(didppy, weights, capacity) for weights, capacity, _ in chosen]
        return optima

    def agree(ours: Any, found: list[int | None]) -> bool:
        pairs = zip(chosen, found, strict=True)
        return all_right(chosen, ours) and all(bins in (None, one.optimum) for one, bins in pairs)

    return Race(
        ours=lambda: pack_all(chosen),
        peers={"didppy": theirs},
        agree=agree,
        threads=(1, 1),
        note=lambda ours: f"{summary(ours)}; didppy proves {len(optima) - optima.count(None)}",
    )


@row("packing/million")
def million(bench: Bench) -> Race:
    weights = np.random.default_rng(0).integers(20, 101, 1_000_000).tolist()
    return Race(
        ours=lambda: packing.pack(weights, 150),
        peers={},
        agree=lambda ours, _: ours.optimal and is_packing(ours.bins, weights, 150),
        threads=(1, 1),
        note="weights from 20 to 100, capacity 150",
    )


@row("packing/equal-parts")
def equal_parts(bench: Bench) -> Race:
    weights = np.random.default_rng(0).integers(1, 10**9, 200).tolist()
    weights[0] += -sum(weights) % 5
    return Race(
        ours=lambda: packing.equal_parts(weights, 5),
        peers={},
        agree=lambda ours, _: len(ours) == 5 and is_packing(ours, weights, sum(weights) // 5),
        threads=(1, 1),
        note="200 nine-digit weights, 5 parts",
    )
