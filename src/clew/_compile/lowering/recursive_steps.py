"""Steps that call themselves on a child, so that a subtree runs as a recursion does in C.

Such a step is a plain function that calls `emit` for each record and `recurse` for each child that
it searches itself. All its frames share an array of registers, which the kernel passes along.
Registers from `FIRST_FREE_REGISTER` on are the engine's to use.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from clew._compile.frontend.context import Context
from clew._compile.lowering import arena, records
from clew._compile.lowering.emitter import Join
from clew._compile.lowering.library import primitive
from clew._compile.lowering.records import read_state
from clew._compile.lowering.vectors import LANES
from clew._compile.types.shapes import Growing, Record, Shape, width
from clew._compile.types.values import NONE, Call, Num, Outcome, Tup, Value, boolean, integer

Function = TypeVar("Function", bound=Callable[..., Any])

_OUT, _ROOM, _COUNT = range(3)
FIRST_FREE_REGISTER = 3
_SHARED_PARAMETERS = (
    "ptr noalias readonly %data, ptr noalias %meter, ptr noalias %registers, i64 %frames"
)
_WIDEST_IN_REGISTERS = 4
_STACK_BYTES = 1 << 19  # what the frames of one recursion may take of a thread's stack
_FRAME_BYTES = 1 << 11  # generous, apart from states
_CHILD = " ; a child"


def recursive(step: Function) -> Function:
    """Mark a step as one that calls `emit` and `recurse`."""
    vars(step)["recursive"] = True
    return step


@primitive
def register(code: Context, number: Num) -> Value:
    return integer(code.load("i64", code.offset("%registers", number.word)))


@primitive
def real_register(code: Context, number: Num) -> Value:
    return Num("float", code.load("double", code.offset("%registers", number.word)))


@primitive
def add_to_register(code: Context, number: Num, amount: Num) -> Value:
    address = code.offset("%registers", number.word)
    code.store("i64", code.add(code.load("i64", address), amount.word), address)
    return NONE


@primitive
def can_recurse(code: Context) -> Value:
    """Whether the stack has room for another frame."""
    return boolean(code.test("sgt", "%frames", 0))


@primitive
def recurse(code: Context, record: Tup) -> Outcome:
    """Run the step on the state that begins `record`. Its failure is this step's failure."""
    return records.handed_on(code, _recurse, record)


@primitive
def _recurse(code: Context, record: Tup) -> Value:
    shape = records.learn_fields(code, record)[0]
    place, skew = f"%{code.label()}", -_first_slot(shape) % LANES
    code.prologue.append(f"{place} = alloca [{skew + width(shape)} x i64], align 64{_CHILD}")
    child = code.offset(place, skew)  # vectors that straddle no cache line are read back sooner
    records.write(code, shape, child, (0,), record.items[0])
    code.pass_on_failure(_call(code, child, code.subtract("%frames", 1)))
    return NONE


def _first_slot(shape: Shape) -> int:
    """Where the items of a state's widest tuple begin."""
    if not isinstance(shape, Record) or not (wide := [p for p in shape.items if width(p) > 1]):
        return int(isinstance(shape, Growing))
    widest = max(wide, key=width)
    return sum(map(width, shape.items[: shape.items.index(widest)])) + _first_slot(widest)


def _drive(step: Any) -> None:
    step(read_state())


def recursive_step(code: Context, number: int, parameters: str) -> str:
    """The text of the recursive function, and of the step that enters it."""
    words = width(code.inferred.fields[0])
    arena.begin(code, is_inherited=True)
    code.prologue.append(f"%count = getelementptr i64, ptr %registers, i64 {_COUNT}")
    _copy(code, "%meter", "%spent")
    if words <= _WIDEST_IN_REGISTERS:
        state = "".join(f", i64 %word{i}" for i in range(words))
        code.prologue.append(f"%state = alloca [{words} x i64]")
        for i in range(words):
            code.store("i64", f"%word{i}", code.offset("%state", i))
    else:
        state = ", ptr noalias readonly %state"
    code.output = lambda: (
        code.load("ptr", code.offset("%registers", _OUT)),
        code.load("i64", code.offset("%registers", _ROOM)),
    )
    step = code.step_function(number)
    code.inferred.run(code, Call(_drive, [step]), "done", True)
    end = Join("end", ["i64"])
    code.enter("done")
    code.arrive(end, [0])
    head = f"define internal fastcc i64 @recursion({_SHARED_PARAMETERS}, {arena.PARAMETERS}{state})"
    code.close(end)
    _copy(code, "%spent", "%meter")
    arena.release(code)
    return "\n".join([code.text(head), _entry(code, number, parameters)])


def _entry(body: Context, number: int, parameters: str) -> str:
    code = Context(body.inferred, body.definitions)
    arena.begin(code)
    code.prologue.append("%meter = alloca i64")  # through which frames pass on their count of turns
    children = sum(line.endswith(_CHILD) for line in body.prologue)
    frame = _FRAME_BYTES + 8 * children * width(code.inferred.fields[0])
    code.store("ptr", "%out", code.offset("%registers", _OUT))
    code.store("i64", "%room", code.offset("%registers", _ROOM))
    code.store("i64", 0, count := code.offset("%registers", _COUNT))
    status = _call(code, "%state", _STACK_BYTES // frame)
    end = Join("end", ["i64"])
    code.arrive(
        end, [code.select(code.test("slt", status, 0), "i64", status, code.load("i64", count))]
    )
    return code.step(f"define i64 @step{number}({parameters}, ptr %registers)", end)


def _copy(code: Context, source: str, target: str) -> None:
    code.store("i64", code.load("i64", source), target)


def _call(code: Context, state: str, frames: int | str) -> str:
    words = width(code.inferred.fields[0])
    if words <= _WIDEST_IN_REGISTERS:
        passed = "".join(f", i64 {code.load('i64', code.offset(state, i))}" for i in range(words))
    else:
        passed = f", ptr {state}"
    shared = f"ptr %data, ptr %meter, ptr %registers, i64 {frames}, {arena.lend(code)}"
    _copy(code, "%spent", "%meter")
    status = code.value(f"call fastcc i64 @recursion({shared}{passed})")
    _copy(code, "%meter", "%spent")
    return status
