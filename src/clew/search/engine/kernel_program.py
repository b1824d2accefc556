"""A compiled program as kernels take it, and what to do when it gives up on a state."""

from collections.abc import Iterable
from itertools import islice
from math import inf
from typing import Any, NamedTuple, NoReturn

from clew._compile import DEOPT, Program, call_step
from clew._core.bits import unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, intrinsic, types
from clew._core.problem import Test
from clew.search.engine.base import RUNNING, Unsuited
from clew.search.task import Task

#: Costs are added as floats, which hold every whole number below this.
EXACT = float(1 << 53)
_MOST_MOVES_TRIED = 1 << 10  # they may never end, and only an engine obeys the limits


class KernelProgram(NamedTuple):
    """The addresses of the user's functions, 0 for one that is absent, and what they read."""

    moves: int
    goal: int
    heuristic: int
    data: Words
    width: int  # words in a state
    record: int  # words in a state and the number that may follow it


def kernel_program_of(
    program: Program, names: Iterable[str], moves: str = "moves"
) -> KernelProgram:
    """Load a program whose steps have these names."""
    loaded = program.load()
    address = dict(zip(names, (loaded.address, *loaded.also), strict=True))
    functions = address[moves], address.get("goal", 0), address.get("heuristic", 0)
    return KernelProgram(*functions, loaded.data, program.fields[0].width, program.width)


def give_up(
    status: int, task: Task, program: Program, row: Words, ends_at: Test | None = None
) -> NoReturn:
    """Raise what plain Python raises on expanding a state, which is the first to go wrong.

    If it raises nothing, or meets a goal first by `ends_at`, ask for a new start.
    """
    [state] = program.decode(row)
    is_true_state = not program.loses_dtypes  # a NumPy scalar wraps round, and its int does not
    if status == DEOPT and is_true_state and (ends_at or not task.goal_test()(state)):
        for _, following, cost in islice(task.steps(state), _MOST_MOVES_TRIED):
            if ends_at and ends_at(following):
                break
            if cost < inf:
                task.estimate(following)
    raise Unsuited(status)


def _reinterpret(source: str, target: str) -> Any:
    def definition(_typing: Any, _value: Any) -> Any:
        given, wanted = getattr(types, source), getattr(types, target)

        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(wanted))

        return wanted(given), build

    return intrinsic(definition)


#: A float from its bits, and back. The bits of floats from 0 up are in the same order as they are.
as_float = _reinterpret("int64", "float64")
as_word = _reinterpret("float64", "int64")


@inline
def estimate_of(machine: KernelProgram, rows: Words, at: int, answer: Words) -> tuple[int, float]:
    """Return a status, and what the heuristic, if any, says of the state at `rows[at]`."""
    if not machine.heuristic:
        return RUNNING, 0.0
    made = call_step(machine.heuristic, machine.data, rows, at, answer, 0, 1)
    estimate = as_float(answer[unsigned(machine.width)])
    return min(made, RUNNING), estimate if estimate > 0 else 0.0
