"""Generators that are not inlined, because they are recursive. Each is a state machine.

A generator has a frame in the arena. Its first word says where to resume, and the rest hold in turn
its parameters; the item that it has yielded, followed by its live values; and its result.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.frontend.control_flow import Routine
from clew._compile.lowering import memory, subroutines
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.library import primitive
from clew._compile.lowering.subroutines import Subroutine, enter, take_parameters
from clew._compile.types.shapes import Site, width
from clew._compile.types.values import (
    NONE,
    Call,
    FrameCopy,
    Num,
    Outcome,
    Static,
    Tup,
    Value,
    boolean,
    integer,
)

_BEGINNING, _FINISHED = 0, -1


def call_generator(routine: Routine, scope: int | None, slots: Sequence[Value]) -> Call:
    """Call a user's generator function, given its parameters and then its cells."""
    return Call(_resumed, [Static((routine, scope, _run)), Tup(slots)])


def _resumed(key: Any, slots: Any) -> Any:
    """The caller's side, which is inlined."""
    frame = _new_frame(key, slots)
    while _resume(key, frame):
        yield _item(key, frame)
    return _result(key, frame)


def _run() -> None:
    """The body of the subroutine."""
    for item in _finishing(enter(take_parameters())):
        _yield(item)


def _finishing(generator: Any) -> Iterator[Any]:
    _finish((yield from generator))


def _callee(code: Context, key: Static) -> Subroutine:
    return Subroutine(code, key.value, *key.value[:2])


def _items_of(code: Context, callee: Subroutine) -> Site:
    return code.site_of(("items", callee.number))


def _size(code: Context, callee: Subroutine) -> str:
    """The words in a frame, which a recursive call needs before they are known."""
    return code.load("i64", f"@frame_words{callee.number}")


def _address(code: Context, frame: Num) -> str:
    return code.value(f"inttoptr i64 {frame.word} to ptr")


@primitive
def _new_frame(code: Context, key: Static, slots: Tup) -> Value:
    callee = _callee(code, key)
    shape = callee.parameters.admit(memory.shape_of(slots))
    if callee.name not in code.definitions:
        code.definitions[callee.name] = ""
        code.definitions[callee.name] = _define(code, callee)
    code.store("i64", _BEGINNING, frame := allocate(code, _size(code, callee)))
    memory.store(code, shape, code.offset(frame, 1), slots)
    return integer(code.value(f"ptrtoint ptr {frame} to i64"))


def _define(caller: Context, callee: Subroutine) -> str:
    code = subroutines.context_for(caller, callee)
    code.prologue.append("%parameters = getelementptr i64, ptr %frame, i64 1")
    with subroutines.surrounding(code):
        size = run_resumably(code, Call(_run, []))
    size = max(size, *(1 + width(each.item) for each in (callee.parameters, callee.result)))
    constant = f"@frame_words{callee.number} = private constant i64 {size}"
    return "\n".join([subroutines.text_of(code, ["ptr %frame"]), constant])


def run_resumably(code: Context, call: Call) -> int:
    """Translate a call that may `suspend` in `%frame`. Return how many words that needs."""
    code.jump("resume")
    code.enter("beginning")
    code.inferred.run(code, call, "done", True)
    code.enter("resume")
    cases = " ".join(f"i64 {i}, label %{each}" for i, (each, _) in enumerate(code.suspensions, 1))
    code.lines.append(f"switch i64 {code.load('i64', '%frame')}, label %beginning [{cases}]")
    return max((words for _, words in code.suspensions), default=1)


def suspend(code: Context, first: int) -> None:
    """Return, with the live values in the frame from word `first` on. Go on where it is resumed."""
    label, current = code.label(), code.frames[-1]
    copy = FrameCopy(code.frames, f"%{label}")
    code.note_suspension(copy)
    places = [first]
    for llvm_type, word in copy.words:
        code.store(llvm_type, word, code.offset("%frame", places[-1]))
        places.append(places[-1] + 1 + (llvm_type == "i128"))
    code.suspensions.append((label, places[-1]))
    code.store("i64", len(code.suspensions), "%frame")
    code.note_escape("%frame")
    code.jump("done")
    code.enter(label)
    for i, (llvm_type, _) in enumerate(copy.words):
        address = code.offset("%frame", places[i])
        code.lines.append(f"%{label}.{i + 1} = load {llvm_type}, ptr {address}, align 8")
    vars(current).update(vars(copy.frames[-1]))  # its instruction is still to be completed
    code.frames = [*copy.frames[:-1], current]


@primitive
def _yield(code: Context, item: Value) -> Value:
    assert code.subroutine is not None
    shape = _items_of(code, code.subroutine).admit(memory.shape_of(item))
    memory.store(code, shape, code.offset("%frame", 1), item)
    suspend(code, 1 + width(shape))
    return NONE


@primitive
def _finish(code: Context, result: Value) -> Value:
    assert code.subroutine is not None
    shape = code.subroutine.result.admit(memory.shape_of(result))
    memory.store(code, shape, code.offset("%frame", 1), result)
    code.store("i64", _FINISHED, "%frame")
    return NONE


@primitive
def _resume(code: Context, key: Static, frame: Num) -> Value:
    """Run up to the next item, and give whether there is one."""
    address = _address(code, frame)
    subroutines.emit_call(code, _callee(code, key), [f"ptr {address}"])
    return boolean(code.test("ne", code.load("i64", address), _FINISHED))


@primitive
def _item(code: Context, key: Static, frame: Num) -> Outcome:
    items = _items_of(code, _callee(code, key))
    items.relied_on = True
    return memory.load(code, items.item, code.offset(_address(code, frame), 1))


@primitive
def _result(code: Context, key: Static, frame: Num) -> Outcome:
    """The frame is handed back, if nothing has been allocated after it."""
    callee, address = _callee(code, key), _address(code, frame)
    size = _size(code, callee)
    with code.when(
        code.value(f"icmp eq ptr {code.load('ptr', '%top')}, {code.offset(address, size)}")
    ):
        code.store("ptr", address, "%top")
        code.store("i64", code.add(code.load("i64", "%left"), size), "%left")
    callee.result.relied_on = True
    return memory.load(code, callee.result.item, code.offset(address, 1))
