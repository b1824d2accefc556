"""`dominance=` on knapsacks, across engines and checkpoints."""

import itertools
import random

import pytest

import clew
from clew import backtrack
from tests.run.test_stopping import time_for


def knapsack(size, heaviest):
    """A problem with no bound, and its best value by dynamic programming."""
    chooser = random.Random(size)
    items = [(chooser.randint(1, heaviest), chooser.randint(1, 99)) for _ in range(size)]
    capacity = sum(weight for weight, _ in items) // 2

    def moves(state):
        index, room, value = state
        if index < len(items):
            weight, worth = items[index]
            if weight <= room:
                yield index + 1, room - weight, value + worth
            yield index + 1, room, value

    most = [0] * (capacity + 1)
    for weight, worth in items:
        most[weight:] = [max(a, b + worth) for a, b in zip(most[weight:], most, strict=False)]
    return {"start": (0, capacity, 0), "moves": moves, "cost": lambda state: state[2]}, most[-1]


def all_but_the_value(state):
    return state[:2]


def test_sixty_items_are_proved():
    problem, most = knapsack(60, 100)
    stats = clew.Stats()
    best = backtrack.maximize(**problem, dominance=all_but_the_value, threads=4, stats=stats)
    assert (best.cost, best.optimal, stats.compiled) == (most, True, True)
    assert 0 < stats.cuts["dominance"] < stats.visited < 10**7


# The second key is no true dominance, so its answer shows any entry that is lost or made up.
@pytest.mark.parametrize("key", [all_but_the_value, lambda state: state[0] + state[1] // 3 * 99])
@pytest.mark.parametrize("engines", [[None], [False], [True], [True, False]], ids=str)
def test_stopping_and_changing_engines_changes_nothing(tmp_path, key, engines):
    problem = knapsack(26, 30)[0] | {"dominance": key, "route": True}
    plain, stats = clew.Stats(), clew.Stats()
    expected = backtrack.maximize(**problem, compile=False, stats=plain)
    assert backtrack.maximize(**problem, compile=engines[0]) == expected
    for stops, compile in enumerate(itertools.cycle(engines)):
        with time_for(60 + 20 * stops**2):
            options = {"compile": compile, "stats": stats, "checkpoint": tmp_path / "saved"}
            if (best := backtrack.maximize(**problem, **options)).optimal:
                break
    assert best == expected
    assert (stats.expanded, stats.cuts) == (plain.expanded, plain.cuts)


@pytest.mark.parametrize("compile", [False, True])
def test_dominance_ends_on_cycles(compile):
    def moves(state):
        node, paid = state
        return [((node + 1) % 3000, paid + 2), ((node - 1) % 3000, paid + 1)]

    options = {"cost": lambda s: s[1], "dominance": lambda s: s[0], "compile": compile}
    assert backtrack.minimize((0, 0), moves, lambda s: s[0] == 1200, **options).cost == 1800


def test_the_trace_names_what_dominance_cuts():
    problem, _ = knapsack(8, 3)
    stats = clew.Stats()
    backtrack.maximize(**problem, dominance=all_but_the_value, stats=stats)
    visits = backtrack.trace(**problem, dominance=all_but_the_value, maximize=True).visits
    assert [visit.outcome for visit in visits].count("dominance") == stats.cuts["dominance"] > 0
    with pytest.raises(clew.InputError, match="dominance"):
        backtrack.maximize(**problem, dominance=(0, 1))
