"""CPython's bytecode, 3.11 to 3.15, as one small instruction set.

An `Op` is named after the method of `AbstractInterpreter` that runs it. Most are "apply",
which pops some operands and pushes the result of the operator that it names.
"""

import dis
import sys
from collections.abc import Iterator
from itertools import compress, pairwise, takewhile
from types import CodeType
from typing import Any, NamedTuple


class Handler(NamedTuple):
    """Where an exception leads, and how many values stay on the stack, then how many are added."""

    target: int
    depth: int
    padding: int


class Op(NamedTuple):
    name: str
    argument: Any = None
    target: int | None = None  # where it may jump to
    line: int = 0
    handler: "Handler | None" = None


def _apply(operator: str, count: int, *constants: Any) -> Op:
    return Op("apply", (operator, count, constants))


_POP, _NULL, _NONE = Op("pop"), Op("null"), Op("constant")
_TRUTH = _apply("truth", 1)
_SET_ITEM = (_apply("set_item", 3), _POP)
_NEWEST = (3, 15)
ITERATOR_SLOTS = 2 if sys.version_info >= (3, 15) else 1  # on the stack, the iterator lowest
_GET_ITER = (_apply("iterator", 1), *[_NULL] * (ITERATOR_SLOTS - 1))
_STATEMENTS = {
    **dict.fromkeys(("BEFORE_WITH", "LOAD_SPECIAL"), "a `with` statement"),
    **dict.fromkeys(("MATCH_CLASS", "MATCH_MAPPING"), "`match` on a class or a mapping"),
    **dict.fromkeys(("DELETE_ATTR", "DELETE_DEREF"), "`del` on an attribute or a shared variable"),
    "LOAD_BUILD_CLASS": "a `class` statement",
}
_IGNORED = (
    *("NOP", "RESUME", "PRECALL", "KW_NAMES", "EXTENDED_ARG"),
    *("COPY_FREE_VARS", "NOT_TAKEN", "END_SEND"),
)
_PLAIN: dict[str, tuple[Op, ...]] = {
    **dict.fromkeys(_IGNORED, ()),
    "POP_TOP": (_POP,),
    "POP_ITER": (_POP,) * ITERATOR_SLOTS,
    "PUSH_NULL": (_NULL,),
    "RETURN_GENERATOR": (_NONE,),
    "RETURN_VALUE": (Op("leave"),),
    "YIELD_VALUE": (Op("suspend"),),
    "LOAD_ASSERTION_ERROR": (Op("constant", AssertionError),),
    "RERAISE": (Op("throw"),),
    "PUSH_EXC_INFO": (_NONE, Op("swap", 2)),
    "POP_EXCEPT": (_POP,),
    "CHECK_EXC_MATCH": (Op("copy", 2), Op("swap", 2), _apply("is_instance", 2)),
    "CLEANUP_THROW": (Op("throw"),),
    "INTRINSIC_STOPITERATION_ERROR": (),
    "GET_LEN": (Op("copy", 1), _apply("length", 1)),
    "MATCH_SEQUENCE": (Op("copy", 1), _apply("is_sequence", 1)),
    "DICT_MERGE": (_apply("merge_keywords", 2),),
    "TO_BOOL": (_TRUTH,),
    "UNARY_NOT": (_TRUTH, _apply("negation", 1)),
    "UNARY_NEGATIVE": (_apply("unary", 1, "-"),),
    "UNARY_INVERT": (_apply("unary", 1, "~"),),
    "UNARY_POSITIVE": (_apply("unary", 1, "+"),),
    "INTRINSIC_UNARY_POSITIVE": (_apply("unary", 1, "+"),),
    "LIST_TO_TUPLE": (_apply("tuple_of", 1),),
    "INTRINSIC_LIST_TO_TUPLE": (_apply("tuple_of", 1),),
    "GET_ITER": _GET_ITER,
    "GET_YIELD_FROM_ITER": _GET_ITER,
    "BINARY_SUBSCR": (_apply("get_item", 2),),
    "BINARY_SLICE": (_apply("build_slice", 2), _apply("get_item", 2)),
    "STORE_SUBSCR": _SET_ITEM,
    "STORE_SLICE": (_apply("build_slice", 2), *_SET_ITEM),
    "DELETE_SUBSCR": (_apply("delete_item", 2), _POP),
    "FORMAT_SIMPLE": (_NONE, _apply("format_value", 2, 0)),
    "FORMAT_WITH_SPEC": (_apply("format_value", 2, 0),),
}
_WITH_ARGUMENT = {
    "COPY": "copy",
    "SWAP": "swap",
    "LOAD_FAST": "load",
    "LOAD_FAST_CHECK": "load",
    "LOAD_FAST_BORROW": "load",
    "LOAD_CLOSURE": "load",
    "LOAD_FAST_AND_CLEAR": "take",
    "STORE_FAST": "store",
    "DELETE_FAST": "delete",
    "MAKE_CELL": "make_cell",
    "LOAD_DEREF": "load_cell",
    "STORE_DEREF": "store_cell",
}
_PAIRS = {
    "LOAD_FAST_LOAD_FAST": ("load", "load"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": ("load", "load"),
    "STORE_FAST_LOAD_FAST": ("store", "load"),
    "STORE_FAST_STORE_FAST": ("store", "store"),
}
_BUILDERS = {
    "BUILD_TUPLE": "build_tuple",
    "BUILD_LIST": "build_list",
    "BUILD_SET": "build_set",
    "BUILD_SLICE": "build_slice",
    "BUILD_STRING": "build_string",
}
_DICT_BUILDERS = ("BUILD_MAP", "BUILD_CONST_KEY_MAP")
_INSERTERS = {
    "LIST_APPEND": (list.append, 1),
    "LIST_EXTEND": (list.extend, 1),
    "SET_ADD": (set.add, 1),
    "SET_UPDATE": (set.update, 1),
    "MAP_ADD": (dict.__setitem__, 2),
    "DICT_UPDATE": (dict.update, 1),
}
_COMMON_CONSTANTS = (
    *(AssertionError, NotImplementedError, tuple, all, any),
    *(list, set, None, "", True, False, -1),
)
DEFAULTS, KEYWORD_DEFAULTS, ANNOTATIONS, CLOSURE = 1, 2, 4, 8

# A spent iterator is popped as its loop ends. Newer versions have instructions for that, to skip.
_LOOP_EPILOGUE = {11: 0, 12: 1}.get(sys.version_info.minor, 2)


def decode(code: CodeType) -> list[Op]:
    """Translate a function's instructions. Jump targets become indices into the result."""
    if sys.version_info[:2] > _NEWEST or sys.implementation.name != "cpython":
        return [
            Op("refuse", "clew does not know this Python's bytecode", None, code.co_firstlineno)
        ]
    instructions = list(dis.get_instructions(code))
    depths = _stack_depths(instructions)
    rewritten = {
        **_tuple_displays(instructions, depths),
        **_keyword_displays(instructions, depths),
        **_partial_sums(instructions, depths),
        **_sets_only_searched(instructions),
    }
    position = {instruction.offset: i for i, instruction in enumerate(instructions)}
    ops: list[Op] = []
    first_op = []
    line = code.co_firstlineno
    for i, instruction in enumerate(instructions):
        first_op.append(len(ops))
        line = (instruction.positions and instruction.positions.lineno) or line
        if instruction.opcode in dis.hasjrel:
            group = _jump(instruction.opname, position[instruction.argval])
        elif i in rewritten:
            group = iter(rewritten[i])
        else:
            group = _plain(instruction, _keywords(code, instructions, i))
        ops += [Op(op.name, op.argument, op.target, line) for op in group]
    ops = [op if op.target is None else op._replace(target=first_op[op.target]) for op in ops]
    if any(each.opname == "PUSH_EXC_INFO" for each in instructions):  # others only clean up
        at = {each.offset: first for each, first in zip(instructions, first_op, strict=True)}
        for start, end, target, depth, has_offset in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
            for i in range(at[start], at.get(end, len(ops))):
                ops[i] = ops[i]._replace(handler=Handler(at[target], depth, has_offset))
    return ops


def _stack_depths(instructions: list[dis.Instruction]) -> list[int]:
    """The depth of the stack after each instruction."""
    at_target: dict[int, int] = {}
    depths, depth = [], 0
    for each in instructions:
        depth = at_target.get(each.offset, depth)
        if each.opcode in dis.hasjrel:
            at_target[each.argval] = depth + dis.stack_effect(each.opcode, each.arg, jump=True)
        depth += dis.stack_effect(each.opcode, each.arg, jump=False)
        depths.append(depth)
    return depths


def _partial_sums(instructions: list[dis.Instruction], depths: list[int]) -> dict[int, list[Op]]:
    """Mark the first `+` of `a + b + c`, so that sequences are joined in one pass."""
    rewritten = {}
    is_sum = [each.opname == "BINARY_OP" and each.argrepr == "+" for each in instructions]
    for at in compress(range(len(instructions)), is_sum):
        after = at + 1
        while depths[after] > depths[at] and instructions[after].opname not in ("COPY", "SWAP"):
            after += 1
        if is_sum[after] and after > at + 1:
            rewritten[at] = [_apply("partial_sum", 2)]
    return rewritten


def _sets_only_searched(instructions: list[dis.Instruction]) -> dict[int, list[Op]]:
    """Make one operation of `x in {a, b}`, whose set then need not be built."""
    rewritten = {}
    for at, (each, test) in enumerate(pairwise(instructions)):
        if (each.opname, test.opname) == ("BUILD_SET", "CONTAINS_OP") and not test.is_jump_target:
            rewritten[at] = [_apply("is_in_display", 1 + (each.arg or 0))]
            rewritten[at + 1] = [_apply("negation", 1)] * (test.arg or 0)
    return rewritten


def _tuple_displays(instructions: list[dis.Instruction], depths: list[int]) -> dict[int, list[Op]]:
    """Build `(*a, b)` by joining tuples, which unlike a list keep each item's type."""
    rewritten: dict[int, list[Op]] = {}
    join = _apply("partial_sum", 2)
    for end, last in enumerate(instructions):
        if last.opname != "LIST_TO_TUPLE" and last.argrepr != "INTRINSIC_LIST_TO_TUPLE":
            continue
        display: dict[int, list[Op]] = {end: [_apply("build_tuple", 0), _apply("binary", 2, "+")]}
        for at in range(end - 1, -1, -1):
            if depths[at] > depths[end]:
                continue
            name, count = instructions[at].opname, instructions[at].arg or 0
            if name == "LIST_EXTEND":
                display[at] = [_apply("tuple_of", 1), join]
            elif name == "LIST_APPEND":
                display[at] = [_apply("build_tuple", 1), join]
            elif name == "BUILD_LIST" and depths[at] == depths[end] and len(display) > 1:
                rewritten |= display | {at: [_apply("build_tuple", count)]}
            if name == "BUILD_LIST" or depths[at] < depths[end]:
                break
    return rewritten


def _keyword_displays(
    instructions: list[dis.Instruction], depths: list[int]
) -> dict[int, list[Op]]:
    """Find the dicts that are a call's keywords, whose names stay known."""
    builders = [at for at, each in enumerate(instructions) if each.opname in _DICT_BUILDERS]
    found = set()
    for at, each in enumerate(instructions):
        if each.opname in ("CALL_FUNCTION_EX", "DICT_MERGE") and at - 1 in builders:
            found.add(at - 1)
        if each.opname == "DICT_MERGE":
            found.update(
                [first for first in builders if first < at and depths[first] == depths[at]][-1:]
            )
    rewritten = {}
    for at in found:
        count, by_keys = instructions[at].arg or 0, instructions[at].opname != "BUILD_MAP"
        pairs = _apply("build_pairs", count + 1 if by_keys else 2 * count, by_keys)
        rewritten[at] = [pairs, _apply("build_keywords", 1)]
    return rewritten


def _keywords(code: CodeType, instructions: list[dis.Instruction], at: int) -> tuple[str, ...]:
    """The names of the keyword arguments, if the instruction is a call."""
    call = instructions[at].opname
    if call not in ("CALL", "CALL_KW"):
        return ()
    at -= 1
    while instructions[at].opname in ("PRECALL", "EXTENDED_ARG"):
        at -= 1
    is_named = call == "CALL_KW" or instructions[at].opname == "KW_NAMES"
    return code.co_consts[instructions[at].arg or 0] if is_named else ()


def _jump(name: str, target: int) -> Iterator[Op]:
    if name == "FOR_ITER":
        yield Op("advance", False, target + _LOOP_EPILOGUE)
    elif name == "SEND":
        yield from (_POP, Op("advance", True, target))
    elif name.endswith("NONE"):
        yield from (_NONE, _apply("identical", 2), Op("branch", "NOT" not in name, target))
    elif name.endswith("OR_POP"):
        yield from (Op("copy", 1), _TRUTH, Op("branch", "TRUE" in name, target), _POP)
    elif name.startswith("POP_JUMP"):
        yield from (_TRUTH, Op("branch", "TRUE" in name, target))
    else:
        yield Op("jump", None, target)


def _plain(instruction: dis.Instruction, keywords: tuple[str, ...]) -> Iterator[Op]:
    name, number, value = instruction.opname, instruction.arg or 0, instruction.argval
    if name == "CALL_INTRINSIC_1":
        name = instruction.argrepr
    if name in _PLAIN:
        yield from _PLAIN[name]
    elif name in _WITH_ARGUMENT:
        yield Op(_WITH_ARGUMENT[name], number)
    elif name in _PAIRS:
        yield from map(Op, _PAIRS[name], divmod(number, 16))
    elif name in _BUILDERS:
        yield _apply(_BUILDERS[name], number)
    elif name in _INSERTERS:
        yield from (Op("insert", (*_INSERTERS[name], number)), _POP)
    else:
        yield from _special(name, number, value, instruction.argrepr, keywords)


def _special(name: str, number: int, value: Any, text: str, keywords: tuple[str, ...]) -> list[Op]:
    match name:
        case "LOAD_CONST" | "LOAD_SMALL_INT":
            return [Op("constant", value)]
        case "LOAD_COMMON_CONSTANT":
            return [Op("constant", _COMMON_CONSTANTS[number])]
        case "RETURN_CONST":
            return [Op("constant", value), Op("leave")]
        case "LOAD_GLOBAL":
            return [_NULL] * (number & 1) + [Op("load_global", value)]
        case "LOAD_ATTR" | "LOAD_METHOD":
            is_method = name == "LOAD_METHOD" or (sys.version_info >= (3, 12) and number & 1)
            return [_apply("attribute", 1, value)] + [_NULL] * is_method
        case "BINARY_OP":
            return [_apply("get_item", 2) if text == "[]" else _apply("binary", 2, text)]
        case "COMPARE_OP":
            return [_apply("compare", 2, value)] + [_TRUTH] * text.startswith("bool")
        case "IS_OP" | "CONTAINS_OP":
            test = _apply("identical" if name == "IS_OP" else "contains", 2)
            return [test] + [_TRUTH] + [_apply("negation", 1)] * number
        case "UNPACK_SEQUENCE":
            return [_apply("unpack", 1, number), Op("spread", number)]
        case "UNPACK_EX":
            before, after = number & 255, number >> 8
            return [_apply("unpack_starred", 1, before, after), Op("spread", before + 1 + after)]
        case "BUILD_MAP":
            return [_apply("build_pairs", 2 * number, False), _apply("build_dict", 1)]
        case "BUILD_CONST_KEY_MAP":
            return [_apply("build_pairs", number + 1, True), _apply("build_dict", 1)]
        case "FORMAT_VALUE" | "CONVERT_VALUE":
            return [_NONE] * (not number & 4) + [_apply("format_value", 2, number & 3)]
        case "CALL" | "CALL_KW":
            return [_POP] * (name == "CALL_KW") + [Op("call", (number, keywords))]
        case "CALL_FUNCTION_EX":
            return [_NULL] * (sys.version_info < (3, 14) and not number) + [Op("call_starred")]
        case "RAISE_VARARGS":
            return [_POP] * (number - 1) + [Op("throw" if number else "fail")]
        case "STORE_ATTR":
            return [_apply("set_attribute", 2, value), _POP]
        case "STORE_GLOBAL" | "DELETE_GLOBAL":
            return [_apply("set_global", int(name == "STORE_GLOBAL"), value), _POP]
        case "LOAD_SUPER_ATTR":
            return [_apply("super_attribute", 3, value)] + [_NULL] * (number & 1)
        case "IMPORT_NAME":
            return [_apply("import_module", 2, value)]
        case "IMPORT_FROM":
            return [Op("copy", 1), _apply("attribute", 1, value)]
        case "MAKE_FUNCTION":
            flags = (CLOSURE, ANNOTATIONS, KEYWORD_DEFAULTS, DEFAULTS)
            return [Op("function"), *(Op("equip", flag) for flag in flags if number & flag)]
        case "SET_FUNCTION_ATTRIBUTE":
            return [Op("equip", number)]
    return [Op("refuse", f"it uses {_STATEMENTS.get(name, f'an unusual construct ({name})')}")]


def begins_finally(ops: list[Op]) -> bool:
    """Whether a handler's code is that of `finally`, and not of `except` or of mere cleaning up."""
    if [op.name for op in ops[:2]] != ["constant", "swap"] or ops[2].name == "pop":
        return False
    straight = takewhile(lambda op: op.target is None and op.name != "throw", ops)
    return ("is_instance", 2, ()) not in (op.argument for op in straight)
