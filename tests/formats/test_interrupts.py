"""Reading a large file hears Ctrl-C after a bounded amount of work."""

import gc
import threading

import numpy as np
import pytest

from clew import formats
from clew._core import cancellation
from clew.formats import characters, graphml, images, plain_rows


def test_plain_rows_stop_between_blocks(saved, monkeypatch):
    file, blocks, read = saved("1 2\n" * 2_000_000), [], plain_rows._read

    def read_block(*arguments):
        blocks.append(arguments[2] - arguments[1])
        return read(*arguments)

    def interrupt():
        if blocks:
            raise KeyboardInterrupt

    formats.read_edges(file)
    monkeypatch.setattr(plain_rows, "_read", read_block)
    monkeypatch.setattr(plain_rows, "_BLOCK", 2**19)
    with pytest.raises(KeyboardInterrupt), cancellation.checking(interrupt):
        formats.read_edges(file, threads=1)
    assert 0 < sum(blocks) < 2**20


def test_numbering_names_polls(saved):
    file, polls = saved("a b\n" * 1_100_000), []
    formats.read_pairs(file)
    with cancellation.checking(lambda: polls.append(1)):
        formats.read_pairs(file)
    assert len(polls) >= 8  # twice in each pass over the tokens


def test_a_picture_is_not_decoded_on_the_thread_that_hears_signals(saved, monkeypatch):
    threads, decode = [], images.decode

    def spy(*arguments):
        threads.append(threading.current_thread())
        return decode(*arguments)

    monkeypatch.setattr(images, "decode", spy)
    formats.save_array(file := saved("", "a.png"), [[7]])
    assert np.array_equal(formats.read_grid(file).values, [[7]])
    assert [thread.daemon for thread in threads] == [True]


def test_a_large_maze_is_not_read_on_the_thread_that_hears_signals(saved, monkeypatch):
    seen, stray = [], characters.Characters.stray

    def spy(grid, *arguments):
        seen.append((threading.current_thread().daemon, max(map(len, grid.pieces)) < 2**21))
        return stray(grid, *arguments)

    monkeypatch.setattr(characters.Characters, "stray", spy)
    maze = formats.read_grid(saved(("#.." * 1000 + "\n") * 6000 + "S" + "." * 2999))
    assert (seen, maze.start, maze.passable.sum()) == ([(True, True)], (6000, 0), 12_003_000)


def test_graphml_leaves_the_collector_no_heap_of_objects(saved, monkeypatch):
    counts, named_edges = [len(gc.get_objects())], graphml.named_edges

    def spy(*arguments):
        counts.append(len(gc.get_objects()))
        return named_edges(*arguments)

    monkeypatch.setattr(graphml, "named_edges", spy)
    edge = '<edge source="a" target="b"><data key="weight">2</data></edge>'
    edges = formats.read_edges(saved(f"<graphml><graph>{edge * 20_000}</graph></graphml>"))
    assert edges.weights.tolist() == [2] * 20_000
    assert counts[1] - counts[0] < 10_000
