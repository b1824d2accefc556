"""Run the rows, and print a Markdown table of ratios."""

import math
import pkgutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks import rows
from benchmarks.harness import ROWS, Bench, Race, Row, Skipped, Timed

COLUMNS = ("Job", "clew", "Fastest peer", "Ratio", "Goal", "Threads", "Set-up and notes")
SHORTEST_SAMPLE = 0.005  # quicker calls are repeated, and their time is divided
MOST_ROUNDS = 15


def sample(side: Callable[[], Any], calls: int = 1) -> Timed:
    began = time.perf_counter()
    for _ in range(calls):
        answer = side()
    seconds = (time.perf_counter() - began) / calls
    return answer if isinstance(answer, Timed) else Timed(answer, seconds)


def measure(race: Race, seconds: float) -> tuple[dict[str, float], Any]:
    """Check the answers, then run the sides in turn. Return their medians and clew's answer."""
    if race.warm_up:
        race.ours()
    began = time.perf_counter()
    sides = {"clew": race.ours, **race.peers}
    answer, took = sample(race.ours)
    times = {"clew": [took]}
    if not race.peers and race.agree is not Race.agree and not race.agree(answer, None):
        raise AssertionError("clew's answer is wrong")
    for name, peer in race.peers.items():
        theirs, took = sample(peer)
        times[name] = [took]
        if not race.agree(answer, theirs):
            raise AssertionError(f"clew and {name} disagree")
        del theirs
    rounds = min(MOST_ROUNDS, int(seconds / (time.perf_counter() - began)))
    for _ in range(rounds):
        for name, side in sides.items():
            calls = math.ceil(SHORTEST_SAMPLE / max(min(times[name]), 1e-6))
            times[name].append(sample(side, calls).seconds)
    # A side's first run may include loading it, so it counts only if it is the only one.
    return {name: statistics.median(taken[1:] or taken) for name, taken in times.items()}, answer


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def rounded(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:.3g}"


def run_row(row: Row, bench: Bench, seconds: float) -> list[str]:
    with bench.cleanup:
        race = row.prepare(bench)
        times, answer = measure(race, seconds)
        note = race.note(answer) if callable(race.note) else race.note
    notes = [f"{label} {duration(taken)}" for label, taken in bench.setup_seconds.items()]
    ours = times.pop("clew")
    peer = ratio = goal = ""
    if times:
        fastest = min(times, key=times.__getitem__)
        peer, ratio = f"{fastest} {duration(times[fastest])}", f"{rounded(times[fastest] / ours)}×"
        if row.goal is not None:
            goal = f"{row.goal:g}×" + (", short" if times[fastest] / ours < row.goal else "")
    threads = " : ".join(map(str, race.threads[: 2 if times else 1]))
    return [duration(ours), peer, ratio, goal, threads, "; ".join(filter(None, [*notes, note]))]


def print_line(*cells: str) -> None:
    print("|", " | ".join(cells + ("",) * (len(COLUMNS) - len(cells))), "|", flush=True)


FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("prefixes", nargs=-1)
@click.option("--data", type=FOLDER, help="A folder of real inputs.")
@click.option("--peers", type=FOLDER, help="A folder of native programs built elsewhere.")
@click.option("--seconds", default=2.0, help="Roughly how long to repeat each row.")
@click.option("--list", "only_list", is_flag=True, help="Name the rows without running them.")
def main(
    prefixes: tuple[str, ...],
    data: Path | None,
    peers: Path | None,
    seconds: float,
    only_list: bool,
) -> None:
    """Time clew beside its peers: every row, or those whose names begin with PREFIXES."""
    for module in pkgutil.iter_modules(rows.__path__):
        import_module(f"{rows.__name__}.{module.name}")
    chosen = [row for row in ROWS if row.name.startswith(prefixes or "")]
    if not chosen:
        raise click.UsageError("no row has such a name; see --list")
    if only_list:
        print(*(row.name for row in chosen), sep="\n")
        return
    print_line(*COLUMNS)
    print_line(*["---"] * len(COLUMNS))
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for row in chosen:
            try:
                print_line(row.name, *run_row(row, Bench(data, peers, Path(scratch)), seconds))
            except Skipped as reason:
                print_line(row.name, f"skipped: {reason}")
            except AssertionError as reason:
                print_line(row.name, f"FAILED: {reason}")
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
