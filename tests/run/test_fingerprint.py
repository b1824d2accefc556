"""A checkpoint is accepted by its own problem, in any process, and by no other."""

import json
import os
import re
import subprocess
import sys
import textwrap

import pytest

import clew
from clew import backtrack, search
from clew._run.fingerprint import Fingerprint

pytestmark = pytest.mark.filterwarnings("ignore::clew.CompileWarning")

PRELUDE = """
import collections, dataclasses, enum, functools, os, re, threading, types, typing, weakref
import numpy as np
start = 0
def moves(x): return [x + step()]
"""
# Each defines `step` or `moves`, by way of the number N.
ROUTES = {
    "a class attribute": "class G:\n _S = N\n def step(self): return self._S\nstep = G().step",
    "a classmethod": "class G:\n @classmethod\n def _s(cls): return N\nstep = lambda: G._s()",
    "a staticmethod": "class G:\n @staticmethod\n def _s(): return N\nstep = lambda: G._s()",
    "a base class": "class A:\n def _s(self): return N\nclass B(A): pass\nstep = lambda: B()._s()",
    "a property": "class G:\n s = property(lambda self: N)\nstep = lambda g=G(): g.s",
    "cached_property": "class G:\n s=functools.cached_property(lambda _: N)\nstep = lambda: G().s",
    "a state's method": (
        "class S(typing.NamedTuple):\n x: int\n def on(self): return [S(self.x + N)]\n"
        "start, moves = S(0), lambda s: s.on()"
    ),
    "a dataclass default": "@dataclasses.dataclass\nclass C:\n s: int = N\nstep = lambda: C().s",
    "make_dataclass": "C = dataclasses.make_dataclass('C', [('s', int, N)])\nstep = lambda: C().s",
    "an enum": "E = enum.Enum('E', {'S': N})\nstep = lambda: next(iter(E)).value",
    "a function attribute": "def step(): return step.s\nstep.s = N",
    "a keyword default": "def step(*, s=N): return s",
    "a module": "m = types.ModuleType('m'); m.S = N\nf = lambda r: r.S\nstep = lambda: f(m)",
    "getattr": "m = types.ModuleType('m'); m.S1 = N\nstep = lambda: getattr(m, f'S{1}')",
    "globals": "S1 = N\nstep = lambda: globals()[f'S{1}']",
    "the environment": "os.environ['CLEW_STEP'] = 'N'\nstep = lambda: int(os.getenv('CLEW_STEP'))",
    "slots": "class G: __slots__ = ('s',)\ng = G(); g.s = N\nstep = lambda: g.s",
    "__getstate__": "class G:\n __getstate__ = lambda _: {}\ng = G(); g.s = N\nstep = lambda: g.s",
    "a dict's attribute": "class D(dict): pass\nd = D(); d.s = N\nstep = lambda: d.s",
    "a default factory": "d = collections.defaultdict(lambda: N)\nstep = lambda: d[0]",
    "a mapping proxy": "d = types.MappingProxyType({0: N})\nstep = lambda: d[0]",
    "a dict's view": "keys = {N: 0}.keys()\nstep = lambda: min(keys)",
    "a bound method": "step = [7, N].copy\nmoves = lambda x: [x + step()[1]]",
    "a weak reference": "kept = {N}; ref = weakref.ref(kept)\nstep = lambda: min(ref())",
    "a pattern": "p = re.compile('N')\nstep = lambda: int(p.pattern)",
    "a memoryview": "v = memoryview(bytes([N]))\nstep = lambda: v[0]",
    "a masked array": "a = np.ma.array([2, 3], mask=[N == 3, 0])\nstep = lambda: int(a.min())",
    "a decorator's argument": (
        "def by(n):\n def wrap(f):\n  return functools.wraps(f)(lambda: n * f())\n return wrap\n"
        "@by(N)\ndef step(): return 1"
    ),
    "clew.compiled": "import clew\n@clew.compiled(memo=True)\ndef step(): return N",
    "singledispatch": (
        "f = functools.singledispatch(abs)\nf.register(int, lambda _: N)\nstep = lambda: f(0)"
    ),
    "a partial": "step = functools.partial(abs, N)",
    "a cached function": "@functools.cache\ndef step(): return N",
    "a cache filled by hand": (
        "C = {0: N}\ndef f(k):\n if k not in C:\n  C[k] = k\n return C[k]\nstep = lambda: f(0)"
    ),
    "beside a lock": "o = types.SimpleNamespace(lock=threading.Lock(), s=N)\nstep = lambda: o.s",
    "sets within sets": (
        "class V: pass\nvs = [V() for _ in range(9)]\n"
        "for a, b in zip(vs, vs[1:] + vs): a.next = {b}\n"
        "vs[7].s = N; first = vs[0]\nstep = lambda: first and 1"
    ),
}


def problem(source, number, filename="puzzle.py"):
    names = {"__name__": "puzzle"}
    text = PRELUDE + re.sub(r"\bN\b", str(number), source)
    exec(compile(text, filename, "exec"), names)
    return names["start"], names["moves"]


@pytest.mark.parametrize("source", ROUTES.values(), ids=ROUTES)
def test_a_fingerprint_sees_an_edit_and_nothing_else(source, monkeypatch):
    monkeypatch.setenv("CLEW_STEP", "")
    original = Fingerprint(*problem(source, 2))
    assert not original.unreadable
    assert (
        Fingerprint(*problem("\n# moved\n__unused__ = 1\n" + source, 2, "b.py")).hex == original.hex
    )
    assert Fingerprint(*problem(source, 3)).hex != original.hex


def test_a_fingerprint_is_the_same_in_every_process():
    script = f"""
        import runpy
        tests = runpy.run_path({__file__!r})
        words = "W = {{'a', 'b', ('c', 1), frozenset('xyz')}}\\nstep = lambda: len(W & {{'a'}})"
        for source in [*tests["ROUTES"].values(), words]:
            print(tests["Fingerprint"](*tests["problem"](source, 2)).hex)"""
    command = [sys.executable, "-c", textwrap.dedent(script)]
    one, other = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert one == other


CALLS = [
    lambda start, moves, path: backtrack.count(start, moves, 12, max_depth=6, checkpoint=path),
    lambda start, moves, path: search.explore(start, moves, 6, checkpoint=path).total,
]


@pytest.mark.parametrize("call", CALLS)
def test_an_edit_to_a_file_that_is_read_shows_on_the_samples(call, tmp_path):
    rules, path = tmp_path / "rules", tmp_path / "saved"
    source = f"def step():\n with open({str(rules)!r}) as file: return int(file.read())"
    rules.write_text("2")
    assert call(*problem(source, 0), path) == call(*problem(source, 0), path) > 0
    rules.write_text("3")
    with pytest.raises(clew.InputError, match=r"another problem.* for the state 0"):
        call(*problem(source, 0), path)


@pytest.mark.parametrize("call", CALLS)
def test_what_cannot_be_read_is_refused_at_the_start(call, tmp_path):
    source = "steps = (2 for _ in range(99))\nstep = lambda: next(steps)"
    with pytest.raises(clew.InputError, match="steps, which holds a generator"):
        call(*problem(source, 0), tmp_path / "saved")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("call", CALLS)
def test_another_version_of_python_is_named_as_the_cause(call, tmp_path, monkeypatch):
    path = tmp_path / "saved"
    with monkeypatch.context() as patch:
        patch.setattr("clew._run.checkpoint._PYTHON", "3.10")
        call(*problem("step = lambda: 2", 0), path)
    assert json.loads(path.read_bytes().splitlines()[1])["python"] == "3.10"
    with pytest.raises(clew.InputError, match=r"written under Python 3\.10"):
        call(*problem("step = lambda: 2", 0), path)
