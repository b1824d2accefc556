"""Results in a notebook, and their reprs everywhere else."""

import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest

from clew import backtrack, draw, graph, grid, search
from clew.solvers import packing, tiles
from clew.stress import Failure

BIG = np.ones((80, 80), bool)
BIG[1:, 40] = False
ENDS = (79, 0), (79, 79)


def chain():
    return graph.Graph.from_edges([[node, node + 1] for node in range(999)])


def onward(x):
    return [x + 1] * (x < 999)


RESULTS = {
    "grid path": (lambda: grid.shortest_path(BIG, *ENDS), "image/png"),
    "regions": (lambda: grid.label(BIG), "image/png"),
    "map": (lambda: grid.Map(BIG, "knight"), "image/png"),
    "grid trace": (lambda: grid.trace(BIG, *ENDS), None),
    "graph": (chain, None),
    "graph path": (lambda: graph.shortest_path(chain(), 0, 999), "text/html"),
    "components": (lambda: graph.components(chain()), "image/png"),
    "order": (lambda: graph.toposort(chain()), None),
    "search path": (lambda: search.shortest_path(0, onward, 999, compile=False), "text/html"),
    "exploration": (lambda: search.explore(0, onward, compile=False), "image/png"),
    "tree": (lambda: backtrack.trace(0, onward, 999), "text/html"),
    "best": (lambda: backtrack.maximize(0, onward, cost=abs, route=True, compile=False), None),
    "packing": (lambda: packing.pack([0.5] * 1000, 1), "image/png"),
    "tiles": (lambda: tiles.solve([[1, 2], [3, 0]]), "text/html"),
    "failure": (lambda: Failure("crash", "why", *["1 " * 999] * 4), None),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_large_result_has_a_short_repr_and_its_picture(name):
    make, media_type = RESULTS[name]
    result = make()
    assert len(repr(result)) < 160
    assert " at 0x" not in repr(result)
    forms = getattr(result, "_repr_mimebundle_", dict)()
    assert list(forms) == [media_type] * (media_type is not None)


def test_a_path_is_shown_on_its_map():
    small = [[1, 0, 1], [1, 1, 1]]
    level = grid.Map(BIG, "knight")
    for passable, path in [
        (small, grid.shortest_path(small, (0, 0), (0, 2))),
        (BIG, grid.shortest_path(BIG, *ENDS)),
        (BIG, level.path(*ENDS)),
    ]:
        assert path._repr_mimebundle_()["image/png"] == bytes(draw.path(passable, path))


def test_a_path_neither_keeps_a_large_map_alive_nor_pickles_it():
    passable = BIG.copy()
    path, watched = grid.shortest_path(passable, *ENDS), weakref.ref(passable)
    assert pickle.loads(pickle.dumps(path)) == path
    del passable
    gc.collect()
    assert watched() is None
    assert path._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")


def test_states_stay_text():
    path = search.Path(["<b>", "&"], 1, ["<i>"])
    shown = path._repr_mimebundle_()["text/html"]
    assert all(text in shown for text in ["&lt;b&gt;", "&amp;", "&lt;i&gt;"])


def test_nothing_is_loaded_until_a_drawing_is_asked_for():
    code = """if True:
        import sys
        from clew.cli import main
        main(["path", "--json"], standalone_mode=False)
        print([name for name in sys.modules if name.startswith(("PIL", "rich", "clew.draw."))])
    """
    done = subprocess.run([sys.executable, "-c", code], input="S.G", capture_output=True, text=True)
    assert done.stdout.splitlines()[1:] == ["[]"]
