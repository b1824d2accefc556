"""What `compile=None`, `True` and `False` mean, for every engine."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

from clew._compile.runtime.program import Program, Step, prepare
from clew._compile.status import Uncompilable, Unsupported
from clew._compile.types.state_layout import shape_of_states
from clew._core.checks import one_of
from clew._core.errors import CompileWarning, InputError

_ADVICE = (
    "To make it fast, keep states to integers and tuples of integers, and functions to "
    "what docs/what-compiles.md lists; compile=False silences this."
)


def checked_compile(compile: object) -> bool | None:
    """Check a `compile=` argument."""
    return one_of("compile", compile, (None, True, False))


def choose_program(
    step: Step, starts: Sequence[Any], compile: bool | None, *, also: Sequence[Step] = ()
) -> Program | None:
    """Prepare `step`, or return None if the search is to run interpreted.

    What cannot be compiled gets one `CompileWarning` at the line to blame, or with
    `compile=True` an `InputError`.
    """
    compile = checked_compile(compile)
    if compile is False:
        return None
    try:
        return prepare(step, starts, also=also)
    except Uncompilable as refusal:
        if compile:
            raise InputError(f"cannot compile: {refusal}") from None
        _warn(refusal)
        return None


def have_compiled_form(states: Sequence[Any]) -> bool:
    """Whether states are of a kind that compiles. It is quick enough to ask of a tiny search."""
    try:
        shape_of_states(states)
    except (Unsupported, RecursionError):
        return False
    return True


def _warn(refusal: Uncompilable) -> None:
    caller = sys._getframe()
    while caller.f_back and caller.f_globals.get("__name__", "").startswith("clew."):
        caller = caller.f_back
    warnings.warn_explicit(
        f"this search runs interpreted, because {refusal.reason}. {_ADVICE}"
        + (f" ({refusal.filename}, line {refusal.line})" if refusal.filename else ""),
        CompileWarning,
        refusal.filename or caller.f_code.co_filename,
        refusal.line or caller.f_lineno,
        module=caller.f_globals.get("__name__", "<unknown>"),
        registry=caller.f_globals.setdefault("__warningregistry__", {}),
    )
