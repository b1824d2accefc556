"""Reading a large file hears Ctrl-C after a bounded amount of work."""

import threading

import numpy as np
import pytest

from clew import formats
from clew._core import cancellation
from clew.formats import images, plain_rows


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
