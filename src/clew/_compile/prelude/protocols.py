"""How Python uses the special methods of a class. Each is passed in, or else None is."""

from typing import Any

from clew._compile.lowering.primitives import is_iterator, is_plain, refuse


def instantiate(kind: Any, new: Any, initialise: Any, /, *arguments: Any, **keywords: Any) -> Any:
    made = new(kind, *arguments, **keywords)
    if not isinstance(made, kind):
        return made
    if initialise is not object.__init__:
        if initialise(made, *arguments, **keywords) is not None:
            raise TypeError
    elif new is object.__new__ and (arguments or keywords):
        raise TypeError
    return made


def _first_answer(forward: Any, backward: Any, left: Any, right: Any) -> Any:
    if forward is not None and (answer := forward(left, right)) is not NotImplemented:
        return answer
    return NotImplemented if backward is None else backward(right, left)


def operate(forward: Any, backward: Any, left: Any, right: Any) -> Any:
    if (answer := _first_answer(forward, backward, left, right)) is NotImplemented:
        raise TypeError
    return answer


def equals(forward: Any, backward: Any, left: Any, right: Any) -> Any:
    answer = _first_answer(forward, backward, left, right)
    return left is right if answer is NotImplemented else answer


def differs(forward: Any, backward: Any, left: Any, right: Any) -> Any:
    return not equals(forward, backward, left, right)


def are_equal(left: Any, right: Any) -> bool:
    return bool(left == right)


ORDER_TESTS = {
    "<": lambda left, right: bool(left < right),
    "<=": lambda left, right: bool(left <= right),
    ">": lambda left, right: bool(left > right),
    ">=": lambda left, right: bool(left >= right),
}


def length(method: Any, value: Any) -> int:
    if (size := method(value).__index__()) < 0:
        raise ValueError
    return size  # type: ignore[no-any-return]


def has_items(method: Any, value: Any) -> bool:
    return length(method, value) != 0


def truth(method: Any, value: Any) -> Any:
    if not is_plain(answer := method(value), bool):
        raise TypeError
    return answer


def iterate(method: Any, value: Any) -> Any:
    if not is_iterator(iterator := method(value)):
        refuse("it loops over an object that has a `__next__`", "write `__iter__` as a generator")
    return iterator
