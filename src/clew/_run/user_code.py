"""A user's functions as a checkpoint sees them: their fingerprint, and what they give on samples.

The samples are a second guard. They show a change in what no fingerprint can read, such as a file.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any

from clew._core.errors import InputError
from clew._core.problem import State
from clew._run.hashing import Hasher
from clew._run.name_usage import REPORTERS
from clew._run.side_effects import SideEffectError, SideEffects

_MOST_SAMPLES, _MOST_MOVES, _LONGEST_DIVE = 1000, 256, 200
_SECONDS_SAMPLING, _SECONDS_REPLAYING = 0.05, 0.2
_HASH_BYTES = 8
#: Code with these words may take input that the fingerprint does not see.
_INPUT = frozenset({"argv", "environ", "getenv", "load", "loadtxt", "open", "read", "read_text"})
_SETS = frozenset({"set", "frozenset", "keys"})

#: A state, and a hash of what the functions gave for it.
Sample = tuple[State, str]


@dataclass
class UserCode:
    """Put one in a checkpoint's `identity`.

    Attributes:
        parts: the user's functions and goals.
        successors: yields each next state with all else that the functions say of that move.
    """

    starts: Sequence[State]
    parts: Sequence[Any]
    successors: Callable[[State], Iterable[tuple[State, Any]]]
    max_depth: int | None = None

    @cached_property
    def effects(self) -> SideEffects:
        return SideEffects(self.starts, *self.parts, option="checkpoint=")

    def check_readable(self) -> None:
        """Refuse functions that read something of which no fingerprint can be taken."""
        for name, kind in self.effects.reach.unreadable:
            raise InputError(
                f"the search's functions read {name.lstrip('.') or 'an object'}, which holds a "
                f"{kind.__name__}, and a checkpoint could not tell whether that has changed; "
                "copy what they need into a table first"
            )

    def samples(self) -> list[Sample]:
        """Expand the states on some random routes from the start, to reach every depth.

        Raises:
            SideEffectError: that changed something which the functions read.
        """
        if self._would_repeat_output():
            return []
        chooser, deadline = random.Random(0), perf_counter() + _SECONDS_SAMPLING
        known: dict[int, tuple[Sample, list[State]]] = {}
        longest = _LONGEST_DIVE if self.max_depth is None else min(self.max_depth, _LONGEST_DIVE)
        choices, depth = self.starts, 0
        for _ in range(4 * _MOST_SAMPLES if self.starts and longest else 0):
            if id(state := chooser.choice(choices)) not in known:
                outcome, children = self._expand(state, deadline + _SECONDS_SAMPLING)
                known[id(state)] = (state, outcome), children
            choices, depth = known[id(state)][1], depth + 1
            if not choices or depth == longest:
                choices, depth = self.starts, 0
            if len(known) == _MOST_SAMPLES or perf_counter() > deadline:
                break
        self.effects.check()
        return [sample for sample, _ in known.values() if sample[1]]

    def first_difference(self, samples: Iterable[Sample]) -> Sample | None:
        """The first stored sample for which the functions now give another result."""
        reach, deadline = self.effects.reach, perf_counter() + _SECONDS_REPLAYING
        if reach.usage.words & _SETS and not reach.own_words & _INPUT:
            return None  # which item of a set comes first may differ, and is no fault
        for state, outcome in samples:
            if self._expand(state, deadline)[0] not in (outcome, ""):
                return state, outcome
            if perf_counter() > deadline:
                break
        return None

    def _expand(self, state: State, deadline: float) -> tuple[str, list[State]]:
        """A hash of a state's moves in any order, or "" if unfinished; and the next states."""
        moves: list[tuple[State, Any]] = []
        failure, is_whole = None, True
        try:
            for move in self.effects.watched(self.successors(state)):
                moves.append(move)
                if len(moves) == _MOST_MOVES or perf_counter() > deadline:
                    is_whole = False
                    break
        except SideEffectError:
            raise
        except Exception as error:  # the search may never come to this state
            failure = type(error).__name__
        hasher, outcome = Hasher(), ""
        with suppress(Exception):
            if is_whole:
                each = [] if failure else sorted(map(hasher.digest, moves))
                outcome = hasher.digest((each, failure))[:_HASH_BYTES].hex()
        return outcome, [following for following, _ in moves]

    def _would_repeat_output(self) -> bool:
        """Whether more calls would show in a log, and the fingerprint can do without them."""
        reach = self.effects.reach
        logs = (reach.usage.assigned | reach.usage.mutated) - reach.usage.reads - reach.usage.caches
        return (
            bool(logs or reach.own_words & {*REPORTERS, "write"}) and not reach.own_words & _INPUT
        )
