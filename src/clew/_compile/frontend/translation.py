"""Step functions to the text of an LLVM module, by as many attempts as it takes to learn shapes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clew._compile.frontend.abstract_interpreter import AbstractInterpreter
from clew._compile.frontend.context import Context, Inference
from clew._compile.frontend.environment import Environment, Read
from clew._compile.lowering import arena
from clew._compile.lowering.emitter import METADATA, Join
from clew._compile.lowering.records import emit, read_state
from clew._compile.lowering.recursive_steps import recursive_step
from clew._compile.status import DEOPT, Restart, Uncompilable, Unsupported
from clew._compile.types.shapes import Shape
from clew._compile.types.values import Call

_MOST_ATTEMPTS = 64
_PARAMETERS = "ptr noalias readonly %data, ptr noalias readonly %state, ptr noalias %out, i64 %room"


@dataclass
class Translation:
    """The functions `step0`, `step1` and so on, and `deopt`; or else the `refusal` to give."""

    environment: Environment
    fields: tuple[Shape, ...] = ()
    longs: frozenset[int] = frozenset()
    checked: Sequence[tuple[int, ...]] = ()
    text: str = ""
    digest: str = ""
    refusal: tuple[Any, ...] = ()
    #: The seconds for which searches have run these functions interpreted.
    waited: float = 0.0


def _drive(step: Any, state: Any) -> None:
    for record in step(state):
        emit(record)


def translate(steps: Sequence[Any], fields: Sequence[Shape], longs: frozenset[int]) -> Translation:
    inferred = Inference(steps, list(fields), longs)
    reason: tuple[Any, ...] = ("the types of its values never settle",)
    for _ in range(_MOST_ATTEMPTS):
        try:
            text = _module(inferred)
        except Restart:
            inferred.forget_code()
            continue
        except (Uncompilable, Unsupported) as refusal:
            reason = refusal.args
        except RecursionError:
            reason = ("its values are nested too deep",)
        else:
            digest = hashlib.sha256(text.encode()).hexdigest()
            return Translation(
                inferred.environment, tuple(inferred.fields), longs, inferred.checked, text, digest
            )
        break
    return Translation(inferred.environment, refusal=reason)


def _module(inferred: Inference) -> str:
    definitions: dict[str, str] = {}
    functions = [_function(Context(inferred, definitions), i) for i in range(len(inferred.steps))]
    deopt = f"define i64 @deopt({_PARAMETERS}) nounwind {{ ret i64 {DEOPT} }}"
    return "\n".join([*functions, deopt, *definitions.values(), METADATA])


def _function(code: Context, number: int) -> str:
    if hasattr(code.inferred.steps[number], "recursive"):
        return recursive_step(code, number, _PARAMETERS)
    arena.begin(code)
    code.prologue += ["%count = alloca i64", "store i64 0, ptr %count"]
    step = code.plain(Read(None, "step", number))
    AbstractInterpreter(code).run(
        Call(_drive, [step, read_state(code, code.inferred.fields[0], "%state")]), "done"
    )
    end = Join("end", ["i64"])
    code.enter("done")
    code.arrive(end, [code.load("i64", "%count")])
    return code.function(f"define i64 @step{number}({_PARAMETERS})", end)
