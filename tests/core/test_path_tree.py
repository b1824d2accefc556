import math

import pytest

from clew import InputError
from clew._core.path_tree import PathTree, checked_limit


class Listed(PathTree):
    def __init__(self, before, roots):
        self.before, self.roots = before, roots

    def _reached_node(self, end):
        return end if end in self.before else None

    def _predecessors(self, node):
        return self.before[node]

    def _is_root(self, node):
        return node in self.roots

    def _path_along(self, nodes):
        return nodes

    def _name_of(self, node):
        return node


def test_lattice_paths_are_counted_exactly():
    before = {
        (y, x): [cell for cell in [(y - 1, x), (y, x - 1)] if min(cell) >= 0]
        for y in range(50)
        for x in range(50)
    }
    tree = Listed(before, {(0, 0)})
    assert tree.count_paths((49, 49)) == math.comb(98, 49)
    assert len(next(tree.all_paths((49, 49)))) == 99
    assert len({tuple(path) for path in tree.all_paths((3, 3))}) == 20
    assert (tree.count_paths("elsewhere"), list(tree.all_paths("elsewhere"))) == (0, [])


def test_a_path_may_begin_at_a_source_or_pass_through_it():
    tree = Listed({0: [], 1: [0, 0], 2: [1, 0]}, {0, 1})
    assert list(tree.all_paths(2)) == [[1, 2], [0, 1, 2], [0, 2]]
    assert tree.count_paths(2) == 3


def test_a_long_chain_needs_no_recursion():
    tree = Listed({node: [node - 1] if node else [] for node in range(20_000)}, {0})
    assert tree.count_paths(19_999) == len(list(tree.all_paths(19_999))) == 1


@pytest.mark.parametrize("cycle", [{2: [1, 2]}, {2: [1, 4], 4: [2]}])
def test_only_a_free_cycle_on_the_way_is_refused(cycle):
    tree = Listed({0: [], 1: [0], 3: [2], **cycle}, {0})
    assert tree.count_paths(1) == 1
    for ask in (tree.count_paths, tree.all_paths):
        with pytest.raises(InputError, match="a cycle through 2 costs nothing"):
            ask(3)


@pytest.mark.parametrize("limit", [-1, math.nan, "3", [1]])
def test_bad_limits_are_refused(limit):
    with pytest.raises(InputError, match="limit"):
        checked_limit(limit)
