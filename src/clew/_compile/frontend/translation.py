"""Step functions to the text of an LLVM module, in as many passes as it takes to infer shapes."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from clew._compile.frontend.abstract_interpreter import AbstractInterpreter
from clew._compile.frontend.context import Context, Inference, Line
from clew._compile.frontend.environment import Environment
from clew._compile.frontend.translation_cache import StoredTranslation
from clew._compile.lowering import arena
from clew._compile.lowering.emitter import METADATA, Join
from clew._compile.lowering.records import check_equality, emit, read_state
from clew._compile.lowering.recursive_steps import recursive_step
from clew._compile.status import DEOPT, Cause, Restart, Uncompilable, Unsupported
from clew._compile.types.shapes import NESTING_FIX, Shape
from clew._compile.types.values import Call

Result = TypeVar("Result")

_MISTAKES = (AssertionError, AttributeError, LookupError, TypeError, ValueError)
_MOST_PASSES = 40
_PARAMETERS = "ptr noalias readonly %data, ptr noalias readonly %state, ptr noalias %out, i64 %room"


class Translation(NamedTuple):
    """The functions `step0`, `step1` and so on, and `deopt`; or else the `refusal` to give.

    The function `read_last_exit` gives the index in `exits` of the latest way of deoptimising.
    """

    environment: Environment
    fields: tuple[Shape, ...] = ()
    longs: frozenset[int] = frozenset()
    requests: Sequence[tuple[tuple[int, ...], Shape]] = ()
    exits: Sequence[tuple[Line, Cause]] = ()
    has_own_order: bool = False
    uses_cache: bool = False
    has_float_costs: bool = False
    deep_copies_states: bool = False
    text: str = ""
    digest: str = ""
    refusal: tuple[Any, ...] = ()


def _drive(step: Any) -> None:
    for record in step(read_state()):
        emit(record)


def run(code: Context, call: Call, exit_label: str, _is_for_real: bool) -> None:
    AbstractInterpreter(code).run(call, exit_label)


def translate(
    steps: Sequence[Any], fields: Sequence[Shape], longs: frozenset[int], most_lines: float
) -> Translation:
    """Translate the steps, unless the cache holds a translation that is still true."""
    stored = StoredTranslation(__name__, steps, (len(steps), tuple(fields), longs))
    if found := next(stored.load(), None):
        return Translation(found[0], *found[1])
    inferred = Inference(steps, list(fields), longs, run)
    inferred.most_lines = most_lines
    try:
        text = until_settled(inferred, _module)
    except Uncompilable as refusal:
        return Translation(inferred.environment, refusal=refusal.args)
    made = Translation(
        inferred.environment,
        tuple(inferred.fields),
        longs,
        inferred.requests,
        list(inferred.exits),
        has_own_order=inferred.makes_sets and inferred.loops_over_sets,
        uses_cache=inferred.uses_cache,
        has_float_costs=inferred.has_float_costs,
        deep_copies_states=inferred.deep_copies_states,
        text=text,
        digest=hashlib.sha256(text.encode()).hexdigest(),
    )
    stored.store(made.environment, inferred.reading, made[1:])
    return made


def until_settled(inferred: Inference, one_pass: Callable[[Inference], Result]) -> Result:
    """Repeat a pass until it infers nothing new. Only then does a refusal count.

    A stale pass goes on with wrong code, so as to infer all that it can, and may trip over that.
    But one that has grown too large is the last, since each further one would take seconds.
    """
    for _ in range(_MOST_PASSES):
        inferred.begin_pass()
        try:
            result = one_pass(inferred)
        except Restart:
            continue
        except RecursionError:
            raise Uncompilable("its values are nested too deep", NESTING_FIX) from None
        except (Uncompilable, Unsupported, *_MISTAKES) as error:
            if not inferred.is_too_large and (inferred.current.is_stale or inferred.build_text()):
                continue
            if isinstance(error, Uncompilable | Unsupported):
                raise Uncompilable(*error.args[:4]) from None
            raise Uncompilable(f"clew's compiler failed on it ({error!r})") from error
        if not inferred.current.is_stale:
            return result
    raise Uncompilable("the types of its values never settle", NESTING_FIX)


def _module(inferred: Inference) -> str:
    definitions: dict[str, str] = {}
    check_equality(Context(inferred, {}), inferred.fields[0])
    functions = []
    for i in range(len(inferred.steps)):
        functions.append(_function(Context(inferred, definitions), i))
        if inferred.current.is_stale:  # the later steps would be translated for nothing
            raise Restart
    return "\n".join([*functions, _HELPERS, *definitions.values(), METADATA])


def _function(code: Context, number: int) -> str:
    if hasattr(code.inferred.steps[number], "recursive"):
        return recursive_step(code, number, _PARAMETERS)
    arena.begin(code)
    code.prologue += ["%count = alloca i64", "store i64 0, ptr %count"]
    run(code, Call(_drive, [code.step_function(number)]), "done", True)
    end = Join("end", ["i64"])
    code.enter("done")
    code.arrive(end, [code.load("i64", "%count")])
    return code.step(f"define i64 @step{number}({_PARAMETERS})", end)


LAST_EXIT = """
@last_exit = internal global i64 -1
define i64 @read_last_exit() nounwind {
  %exit = load atomic i64, ptr @last_exit monotonic, align 8
  ret i64 %exit
}"""
_HELPERS = f"""{LAST_EXIT}
@spent = internal global i64 0, align 64
define i64 @deopt({_PARAMETERS}) nounwind {{ ret i64 {DEOPT} }}"""
