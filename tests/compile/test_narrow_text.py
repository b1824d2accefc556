"""Strings in states take a byte for each character, until one character does not fit."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import LimitReached, Stats, backtrack, search
from clew._compile import decode_stored, prepare
from tests.compile.stepping import check, successors

texts = st.text("ab\0é\xff", max_size=40)
states = st.tuples(texts, st.none() | texts, st.frozensets(texts, max_size=10))


def rearranges(state):
    first, second, others = state
    yield first[::-1] + "é", first or None, others | {first[1::2]}
    yield second or "", second, others - {first}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(states)
def test_steps_are_pythons(state):
    longest = (
        ("a" * 41, "b" * 41, frozenset("c" * n for n in range(30, 42))),
        ("", None, frozenset()),
    )
    assert successors(rearranges, [state], like=longest) == [list(rearranges(state))]


def test_a_wide_character_widens_the_layout():
    check(lambda text: [text + "a", text + chr(ord("ÿ") + len(text))], ["", "a", "→b", "😀"])


def turns(path):
    return [path + step for step in ("a", "é", "→" if len(path) > 2 else "b")] * (len(path) < 6)


@pytest.mark.parametrize("threads", [1, 3])
def test_searches_go_on_past_a_wide_character(threads):
    stats = Stats()
    found = search.explore("", turns, compile=True, threads=threads, stats=stats)
    assert stats.compiled
    assert found.layer(6) == search.explore("", turns, compile=False).layer(6)
    assert search.shortest_path("", turns, "abé→", compile=True).cost == 4
    assert backtrack.count("", turns, lambda path: len(path) == 6, compile=True) == 3**6


def test_both_stored_forms_are_read():
    program = prepare(lambda text: [(text[1:],)], ["", "été"])
    form = json.loads(json.dumps(program.shape))
    assert (form, program.width) == (["growing", "char", 16, "latin-1"], 3)
    assert decode_stored(form, program.encode(["été", ""]), {}) == ["été", ""]
    wide = np.array([[2, ord("é"), ord("→")] + [0] * 14])
    assert decode_stored(["growing", "char", 16, "str"], wide, {}) == ["é→"]


def spells(word):
    return [word + letter for letter in "abé"] if len(word) < 12 else []


def test_a_checkpoint_resumes_on_either_engine(tmp_path):
    file = tmp_path / "words.clew"
    for compile, memory in ((True, 3e6), (False, 2e7)):
        with pytest.raises(LimitReached):
            search.explore("", spells, compile=compile, checkpoint=file, memory_limit=memory)
        assert (b"latin-1" in file.read_bytes()) == compile
    found = search.explore("", spells, compile=True, checkpoint=file)
    assert list(found.sizes) == [3**n for n in range(13)]
