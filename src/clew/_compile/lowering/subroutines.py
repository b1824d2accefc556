"""Calls that are not inlined: of recursive and cached functions, and from within an operation.

A subroutine takes its parameters and gives its result through memory, each in the one shape that
suits all its calls. It goes on in its caller's scratch memory, which it hands back unused unless
something that it allocated can outlive it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.frontend.control_flow import Routine, routine_of
from clew._compile.lowering import arena, memory
from clew._compile.lowering.emitter import Join
from clew._compile.lowering.library import primitive
from clew._compile.types.shapes import Shape, Site, is_in_arena, width, within
from clew._compile.types.values import (
    NONE,
    Call,
    Choice,
    Num,
    Outcome,
    Static,
    Tup,
    Value,
    Word,
)

STACK_BYTES = 1 << 18  # what subroutines may take of a thread's stack
_MOST_WORDS_IN_REGISTERS = 8
_TURNS_PER_CALL = 8
TOO_DEEP = "a recursion went too deep"
# What is passed along in `%shared`, followed by the lowest address of the stack that may be used.
_SHARED = (("i64", "%spent"), ("ptr", "%top"), ("i64", "%left"), ("ptr", "%blocks"))


class Subroutine:
    """A function of the module, and the shapes of its parameters and of its result."""

    def __init__(self, code: Context, key: tuple[Any, ...], routine: Routine, scope: int | None):
        self.routine, self.scope = routine, scope
        self.number = code.inferred.subroutines.setdefault(key, len(code.inferred.subroutines))
        self.parameters = code.site_of(("parameters", self.number))
        self.result = code.site_of(("result", self.number))
        self.name = f"subroutine{self.number}"

    @property
    def leaves_memory(self) -> bool:
        """Whether its caller may go on using what it has allocated."""
        return self.routine.is_generator or is_in_arena(self.result.item)

    @property
    def keeps_memory(self) -> bool:
        return is_mutable(self.parameters.item) or self.leaves_memory


def is_mutable(shape: Shape) -> bool:
    return any(isinstance(part, Site) for part in within(shape))


def call_function(
    code: Context,
    routine: Routine,
    scope: int | None,
    slots: Sequence[Value],
    body: Callable[[], None] | None = None,
) -> Outcome:
    """Call a user's function, given its parameters and then its cells."""
    body = body or _run
    return _call(code, Subroutine(code, (routine, scope, body), routine, scope), slots, body)


@primitive
def call_apart(code: Context, function: Static, *arguments: Value) -> Value | Choice:
    """Call a function of the prelude, whose code all calls with the same shapes then share."""
    routine, passed = (
        routine_of(function.value.__code__),
        [each.generalised() for each in arguments],
    )
    key = routine, tuple(map(memory.shape_of, passed))
    return _call(code, Subroutine(code, key, routine, None), passed, _run)


def call_test(code: Context, test: Callable[..., bool], *arguments: Value) -> Word:
    """Call a function of the prelude that gives a boolean, from within an operation."""
    result = call_apart(code, Static(test), *arguments)
    assert isinstance(result, Num)
    return result.word


def _call(
    code: Context, callee: Subroutine, slots: Sequence[Value], body: Callable[[], None]
) -> Value | Choice:
    shape = callee.parameters.admit(memory.shape_of(Tup(slots)))
    if callee.name not in code.definitions:
        code.definitions[callee.name] = ""
        code.definitions[callee.name] = _define(code, callee, body)
    callee.result.relied_on = True
    parameters, result = (code.stack_words(width(each)) for each in (shape, callee.result.item))
    memory.store(code, shape, parameters, Tup(slots))
    passed = [f"ptr {parameters}"]
    if width(shape) <= _MOST_WORDS_IN_REGISTERS:
        passed = [
            f"i64 {code.load('i64', code.offset(parameters, i))}" for i in range(width(shape))
        ]
    emit_call(code, callee, [f"ptr {result}", *passed])
    return memory.load(code, callee.result.item, result)


def emit_call(code: Context, callee: Subroutine, passed: Sequence[str]) -> None:
    scratch = code.inferred.scratch or Scratch()
    scratch.before_call(code)
    arguments = ", ".join(["ptr %data", "ptr %shared", *passed])
    # As a jump, the call of an endless recursion would never run out of stack.
    status = code.value(f"notail call fastcc i64 @{callee.name}({arguments})")
    scratch.after_call(code, callee)
    code.pass_on_failure(status)


class Scratch:
    """How subroutines share a step's scratch memory: each has its own variables for it."""

    def before_call(self, code: Context) -> None:
        if code.subroutine is None:
            _begin_sharing(code)
        _save(code, _SHARED)

    def after_call(self, code: Context, callee: Subroutine) -> None:
        _restore(code, _SHARED if callee.keeps_memory else _SHARED[:1])

    def begin(self, code: Context, callee: Subroutine) -> Callable[[], None]:
        """Emit the start of a subroutine, and return what emits its end."""
        code.prologue += [f"{name} = alloca {llvm_type}" for llvm_type, name in _SHARED[1:]]
        _restore(code, _SHARED)
        own_blocks = len(code.lines)

        def end() -> None:
            if callee.keeps_memory:
                _save(code, _SHARED)
            else:
                code.lines.insert(own_blocks, "store ptr null, ptr %blocks")
                _save(code, _SHARED[:1])
                arena.release(code)

        return end


def check_stack(code: Context) -> None:
    lowest = code.load("ptr", code.offset("%shared", len(_SHARED)))
    here = code.call("ptr", "llvm.stacksave.p0")
    code.require(code.value(f"icmp ugt ptr {here}, {lowest}"), cause=TOO_DEEP)


def _begin_sharing(code: Context) -> None:
    if (line := f"%shared = alloca [{len(_SHARED) + 1} x i64]") not in code.prologue:
        code.prologue.append(line)
    lowest = code.value(f"getelementptr i8, ptr %shared, i64 {-STACK_BYTES}")
    code.store("ptr", lowest, code.offset("%shared", len(_SHARED)))


def _save(code: Context, variables: Sequence[tuple[str, str]]) -> None:
    for i, (llvm_type, variable) in enumerate(variables):
        code.store(llvm_type, code.load(llvm_type, variable), code.offset("%shared", i))


def _restore(code: Context, variables: Sequence[tuple[str, str]]) -> None:
    for i, (llvm_type, variable) in enumerate(variables):
        code.store(llvm_type, code.load(llvm_type, code.offset("%shared", i)), variable)


def _define(caller: Context, callee: Subroutine, body: Callable[[], None]) -> str:
    code = context_for(caller, callee)
    words = width(callee.parameters.item)
    received = ["ptr noalias readonly %parameters"]
    if words <= _MOST_WORDS_IN_REGISTERS:
        received = [f"i64 %word{i}" for i in range(words)]
        code.prologue.append(f"%parameters = alloca [{words} x i64]")
        for i in range(words):
            code.store("i64", f"%word{i}", code.offset("%parameters", i))
    with surrounding(code):
        code.inferred.run(code, Call(body, []), "done", True)
    return text_of(code, ["ptr noalias %result", *received])


def context_for(caller: Context, callee: Subroutine) -> Context:
    return type(caller)(caller.inferred, caller.definitions, callee, caller.blame())


@contextmanager
def surrounding(code: Context) -> Iterator[None]:
    """Emit the start and the end of a subroutine, whose body jumps to "done"."""
    callee = code.subroutine
    assert callee is not None
    hand_back = (code.inferred.scratch or Scratch()).begin(code, callee)
    check_stack(code)
    (code.count if callee.scope is None else code.spend)(_TURNS_PER_CALL)
    yield
    end = Join("end", ["i64"])
    code.enter("done")
    code.arrive(end, [0])
    code.close(end)
    hand_back()


def text_of(code: Context, received: Sequence[str]) -> str:
    assert code.subroutine is not None
    parameters = ", ".join(["ptr noalias readonly %data", "ptr noalias %shared", *received])
    return code.text(f"define internal fastcc i64 @{code.subroutine.name}({parameters})")


def _run() -> None:
    give_result(enter(take_parameters()))


@primitive
def take_parameters(code: Context) -> Outcome:
    assert code.subroutine is not None
    return memory.load(code, code.subroutine.parameters.item, "%parameters")


@primitive
def enter(code: Context, slots: Tup) -> Outcome:
    callee = code.subroutine
    assert callee is not None
    count = len(slots.items) - len(callee.routine.code.co_freevars)
    return code.enter_routine(
        callee.routine, callee.scope, slots.items[:count], slots.items[count:]
    )


@primitive
def give_result(code: Context, value: Value) -> Value:
    assert code.subroutine is not None
    memory.store(code, code.subroutine.result.admit(memory.shape_of(value)), "%result", value)
    return NONE
