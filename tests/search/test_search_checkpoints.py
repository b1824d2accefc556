"""`explore(checkpoint=)`: stopping, resuming and refusing."""

import _thread
import contextlib
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import clew
from clew import search
from tests.search import rich_states

both_ways = pytest.mark.parametrize("compile", [False, True])
EIGHT_PANCAKES = [1, 7, 42, 251, 1191, 4281, 10561, 15011, 8520, 455]
START = tuple(range(8))


def flips(stack):
    return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]


def stop_early(start, moves, path, **options):
    """Run a slice at a time until some layers are saved, and return their sizes."""
    for limit in (0, 0.001, 0.002, 0.004, 0.008):
        with pytest.raises(clew.LimitReached) as caught:
            search.explore(start, moves, checkpoint=path, time_limit=limit, **options)
        if len(caught.value.partial.sizes) > 1:
            return caught.value.partial.sizes
    raise AssertionError("nothing was done")


@both_ways
@pytest.mark.parametrize("resume_compiled", [False, True])
def test_any_engine_resumes_from_any_other(tmp_path, compile, resume_compiled):
    path, stats = tmp_path / "pancakes", clew.Stats()
    saved = stop_early(START, flips, path, compile=compile)
    assert saved == EIGHT_PANCAKES[: len(saved)]
    found = search.explore(START, flips, checkpoint=path, compile=resume_compiled, threads=2)
    assert (found.sizes, found.complete) == (EIGHT_PANCAKES, True)
    assert found.layer(3) == search.explore(START, flips, 3).layer(3)
    assert search.explore(START, flips, checkpoint=path, stats=stats).sizes == EIGHT_PANCAKES
    assert stats.expanded == 0


@both_ways
def test_calls_far_shorter_than_a_layer_still_finish(tmp_path, compile):
    for _ in range(100):
        with contextlib.suppress(clew.LimitReached):
            options = {"checkpoint": tmp_path / "tree", "time_limit": 0, "compile": compile}
            found = search.explore(1, lambda x: [2 * x, 2 * x + 1], 13 if compile else 6, **options)
            break
    assert found.sizes == [2**depth for depth in range(14 if compile else 7)]


@both_ways
@pytest.mark.parametrize("resume_compiled", [False, True])
def test_strings_sets_enums_and_objects_are_saved(tmp_path, compile, resume_compiled):
    problem, stats = (rich_states.START, rich_states.juggle), clew.Stats()
    stop_early(*problem, tmp_path / "rich", compile=compile)
    found = search.explore(
        *problem, checkpoint=tmp_path / "rich", compile=resume_compiled, stats=stats
    )
    assert (found.total, stats.compiled) == (rich_states.TOTAL, resume_compiled)


def test_growing_tuples_and_large_integers_after_a_resume(tmp_path):
    def moves(state):
        word, number = state
        if len(word) < 70:
            yield (*word, 0), 4 * number
        if len(word) < 9:
            yield (*word, 1), 4 * number

    stop_early(((), 1), moves, tmp_path / "words", compile=True)
    found = search.explore(((), 1), moves, checkpoint=tmp_path / "words", compile=True)
    assert found.sizes == [2 ** min(depth, 9) for depth in range(71)]


def test_ctrl_c_saves_and_the_work_is_not_repeated(tmp_path, monkeypatch):
    def moves(word):
        sys.calls.append(word)  # library modules are no part of a problem's fingerprint
        if len(sys.calls) == 5000:
            _thread.interrupt_main()
        return flips(word)

    monkeypatch.setattr(sys, "calls", [], raising=False)
    options = {"checkpoint": tmp_path / "words", "compile": False}
    with pytest.raises(KeyboardInterrupt):
        search.explore("abcdefgh", moves, **options)
    assert search.explore("abcdefgh", moves, **options).sizes == EIGHT_PANCAKES
    assert sys.calls.count("bacdefgh") == 1


def test_a_killed_caller_leaves_a_whole_checkpoint(tmp_path):
    script = (
        "import sys, time; from clew import search\n"
        "def moves(x): time.sleep(float(sys.argv[2])); return [(x + 1) % 3000]\n"
        "found = search.explore(0, moves, checkpoint=sys.argv[1], compile=False)\n"
        "assert found.sizes == [1] * 3000"
    )
    path = tmp_path / "ring"
    command = [sys.executable, "-c", script, path]
    with subprocess.Popen([*command, "0.01"]) as process:
        while process.poll() is None and not (path.exists() and b"[1, 1, 1" in path.read_bytes()):
            time.sleep(0.05)
        process.kill()
    subprocess.run([*command, "0"], check=True)


def test_refusals_leave_the_file_alone(tmp_path):
    path = tmp_path / "pancakes"
    stop_early(START, flips, path)
    before = path.read_bytes()
    for problem in [(START[::-1], flips), (START, lambda s: [s]), (START, flips, 3)]:
        with pytest.raises(clew.InputError, match="another problem"):
            search.explore(*problem, checkpoint=path)
    assert path.read_bytes() == before
    with pytest.raises(clew.InputError, match="plain data"):
        search.explore(object(), lambda state: [], checkpoint=tmp_path / "objects")


@both_ways
def test_a_checkpoint_of_version_1_still_opens(tmp_path, monkeypatch, compile):
    # The real fingerprint depends on the bytecode, and so on the version of Python.
    monkeypatch.setattr("clew._run.fingerprint_v1.fingerprint_v1", lambda *_: "sample")
    path = shutil.copy(Path(__file__).with_name("pancakes-v1.clew"), tmp_path)
    with pytest.raises(clew.LimitReached) as caught:
        search.explore(START, flips, checkpoint=path, time_limit=0, compile=compile)
    assert len(caught.value.partial.sizes) >= 4
    assert search.explore(START, flips, checkpoint=path, compile=compile).sizes == EIGHT_PANCAKES


@both_ways
@pytest.mark.filterwarnings("ignore:overflow")
def test_numpy_scalars_still_wrap_round_after_a_resume(tmp_path, compile):
    def moves(x):
        return [x + 1]

    options = {"checkpoint": tmp_path / "ring", "time_limit": 0}
    with pytest.raises(clew.LimitReached):
        search.explore(np.uint16(65_000), moves, 70_000, compile=True, **options)
    for limit in (0, 0, 0, None):
        with contextlib.suppress(clew.LimitReached):
            options["time_limit"] = limit
            found = search.explore(np.uint16(65_000), moves, 70_000, compile=compile, **options)
    assert (found.total, found.complete) == (65_536, True)


@pytest.mark.parametrize("sign", [1, -1])
def test_saved_integers_beyond_64_bits_resume_compiled(tmp_path, sign):
    def moves(state):
        number, _ = state
        return [(child, sign * (child == 77) << 70) for child in (2 * number, 2 * number + 1)]

    path, stats = tmp_path / "masks", clew.Stats()
    with pytest.raises(clew.LimitReached):
        search.explore((1, 0), moves, 17, checkpoint=path, compile=True, memory_limit=2e6)
    found = search.explore((1, 0), moves, 17, checkpoint=path, compile=True, stats=stats)
    assert found.sizes == [2**depth for depth in range(18)]
    assert stats.compiled


def test_a_save_that_fails_at_a_limit_keeps_the_layers(tmp_path, monkeypatch):
    def fill_the_disk(*_):
        monkeypatch.setattr("clew._run.checkpoint.write_whole", refuse)
        raise clew.LimitReached("enough")

    def refuse(path):
        raise OSError("no space left")

    monkeypatch.setattr("clew._run.limits.Budget.show", fill_the_disk)
    with (
        pytest.warns(RuntimeWarning, match="not saved"),
        pytest.raises(clew.LimitReached) as caught,
    ):
        search.explore(START, flips, checkpoint=tmp_path / "pancakes", compile=True)
    assert caught.value.partial.sizes[:3] == EIGHT_PANCAKES[:3]
