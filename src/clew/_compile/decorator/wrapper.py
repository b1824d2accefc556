"""The decorator, and the choice of which calls to run compiled.

A compiled call pays for copying what the function reads. Calls are compiled while that gains more
than it costs. After many that did not, they are interpreted, and one is tried again now and then,
or as soon as an interpreted call takes long.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Generator
from random import Random
from time import perf_counter
from typing import Any, NamedTuple, TypeVar, overload

from clew._compile.decorator.deep_recursion import is_deep, stacks
from clew._core.errors import InputError
from clew._core.lazy import lazy_module

Function = TypeVar("Function", bound=Callable[..., Any])

#: What stands for a result when there is none.
ABSENT: Any = object()

_calling = lazy_module("clew._compile.decorator.calling")
_NEVER = 1 << 62
_MOST_CREDIT = 0.02  # the seconds that compiled calls may lose before calls are interpreted
_SECONDS_LOST_PER_CALL = 1e-7  # on average, to trying again
_random_bits = Random(0).getrandbits
_LONG_CALL = 4  # times the cost of the last try


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(*, memo: bool = False) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, memo: bool = False) -> Any:
    """Run a search that you have already written in machine code, with Python's meaning.

    The function may recurse to any depth that fits in memory, change its arguments, globals and
    attributes, and print. What cannot be compiled runs as Python, with one `CompileWarning`.
    With `memo=True` it stands in for `functools.cache`, with `cache_clear` and `cache_info`.

    >>> import clew
    >>> @clew.compiled(memo=True)
    ... def routes(down, across):
    ...     return routes(down - 1, across) + routes(down, across - 1) if down and across else 1
    >>> routes(20, 20)
    137846528820

    Raises:
        LimitReached: from the decorated function, if its recursion runs out of memory.
    """
    if function is None:
        return functools.partial(compiled, memo=memo)
    if not inspect.isfunction(function):
        raise InputError(
            f"clew.compiled takes a plain function, not {type(function).__name__}; put it directly"
            " above the def, and write memo=True in place of functools.cache"
        )
    memo_of = Memo(function) if memo else None
    policy = _Policy()
    call = _calls_of(policy, memo_of.compute if memo_of else function)
    if memo_of:
        call = _lookups_of(memo_of, call)
    elif inspect.isgeneratorfunction(function):
        call = _generators_of(policy, function)
    policy.wrapper = wrapper = call
    functools.update_wrapper(wrapper, function)
    if memo_of:
        vars(wrapper).update(cache_clear=memo_of.clear, cache_info=memo_of.info, clew_memo=memo_of)
    return wrapper


def is_wrapper(value: Any) -> bool:
    """Whether `compiled` made this function. It has `__wrapped__`, and perhaps a `clew_memo`."""
    return inspect.isfunction(value) and value.__globals__ is globals() and bool(value.__dict__)


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: None
    currsize: int


class Memo:
    """The results of a function with `memo=True`.

    Those that compiled code has found stay in its `table` until the interpreter needs them.
    """

    def __init__(self, function: Any) -> None:
        self.entries: dict[tuple[Any, ...], Any] = {}
        self.table: Any = None
        self.hits = self.misses = 0
        self.function, code = function, function.__code__
        is_plain = not (code.co_kwonlyargcount or code.co_flags & _VARIADIC)
        self.arity: int = code.co_argcount if is_plain else -1

    def key(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """The value of each parameter, however the arguments were passed."""
        if len(args) == self.arity and not kwargs:
            return args
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()

        key = tuple(bound.arguments.values())
        if self.function.__code__.co_flags & inspect.CO_VARKEYWORDS:
            key = (*key[:-1], tuple(key[-1].items()))
        try:
            hash(key)
        except TypeError:  # a default, such as a list, which `functools.cache` never hashes
            return (ABSENT, args, tuple(kwargs.items()))
        return key

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function, follow_wrapped=False)

    def compute(self, /, *args: Any, **kwargs: Any) -> Any:
        """Interpret a call that `entries` lacks."""
        key = args if len(args) == self.arity and not kwargs else self.key(args, kwargs)
        if self.table is not None:
            self.take_entries()
            if key in self.entries:
                self.hits += 1
                return self.entries[key]
        self.misses += 1
        result = self.entries[key] = self.function(*args, **kwargs)
        return result

    def take_entries(self) -> None:
        """Move the results that compiled code has found into `entries`."""
        if (table := self.table) is not None:
            table.move_to(self)

    def clear(self) -> None:
        """Forget all results and counts."""
        self.entries.clear()
        self.table, self.hits, self.misses = None, 0, 0

    def info(self) -> CacheInfo:
        """The hits, misses, maxsize and currsize, as `functools.cache` gives them."""
        return CacheInfo(self.hits, self.misses, None, len(self.entries) + len(self.table or ()))


_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class _Policy:
    """How a function's calls have gone. That decides only their speed, so threads share it."""

    __slots__ = ("_credit", "cost", "countdown", "shallow", "wrapper")

    def __init__(self, shallow: int = _NEVER) -> None:
        self.wrapper: Any = None
        #: Calls are tried compiled at this depth or less, and in any case after `countdown` more.
        self.shallow, self.countdown = shallow, _NEVER
        self._credit, self.cost = _MOST_CREDIT, float("inf")

    def attempt(self, depth: int, args: Any, kwargs: Any) -> Any:
        """Run a call compiled, or else return ABSENT."""
        outcome = _calling.call(self.wrapper, args, kwargs)
        if outcome.is_hopeless:
            self.shallow, self.countdown, self.cost = -1, _NEVER, float("inf")
            return ABSENT
        self.learn(depth, outcome.cost, outcome.gain, has_failed=outcome.result is ABSENT)
        if outcome.printed:
            self.countdown = _NEVER
            with _calling.without_repeating(outcome.printed):
                return self.wrapper(*args, **kwargs)
        return outcome.result

    def learn(self, depth: int, cost: float, gain: float, *, has_failed: bool) -> None:
        self._credit, self.cost = max(0.0, min(_MOST_CREDIT, self._credit + gain)), cost
        if has_failed or not self._credit:
            # Calls nearer the root do more work, so only those are still worth trying.
            self.shallow = depth - 1 if has_failed else (depth - 1) // 2
            self.countdown = int(cost / _SECONDS_LOST_PER_CALL)
        else:
            self.shallow, self.countdown = max(self.shallow, depth), _NEVER

    def note_interpreted(self, seconds: float) -> None:
        """Learn from an outermost call."""
        if seconds > _LONG_CALL * self.cost:
            self.countdown = 0


def _calls_of(policy: _Policy, interpret: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        stack = stacks.own
        depth = stack.depth
        if depth == stack.boundary:
            return stack.descend(functools.partial(call, *args, **kwargs))
        policy.countdown -= 1
        if depth <= policy.shallow or policy.countdown < 0:
            result = policy.attempt(depth, args, kwargs)
            if result is not ABSENT:
                return result
        began = depth or perf_counter()
        try:
            stack.depth = depth + 1
            return interpret(*args, **kwargs)
        finally:
            stack.depth = depth
            if not depth:
                policy.note_interpreted(perf_counter() - began)
                if stack.is_extended:
                    stack.release()

    return call


_as_level = _calls_of(_Policy(shallow=-1), operator.call)


def _generators_of(policy: _Policy, function: Callable[..., Any]) -> Callable[..., Any]:
    def generate(interpreted: Any, attempted: tuple[Any, Any] | None) -> Generator[Any, Any, Any]:
        results: list[Any] = []
        interpreted, sent = _recording(interpreted, results), None
        if attempted and (run := policy.attempt(0, *attempted)) is not ABSENT:
            is_unfinished, sent = yield from run.items()
            gain = min(run.gain, 0) if is_unfinished else run.gain
            policy.learn(0, policy.cost + max(run.cost, -gain), gain, has_failed=is_unfinished)
            if not is_unfinished:
                return sent
            run.catch_up(interpreted)
        if sent is not None or is_deep():
            interpreted = _in_levels(interpreted, sent)
        yield from interpreted
        return results[0]

    def call(*args: Any, **kwargs: Any) -> Any:
        interpreted = function(*args, **kwargs)
        policy.countdown -= 1
        if policy.shallow >= 0 or policy.countdown < 0:
            return generate(interpreted, (args, kwargs))
        # Counting levels is slow, so that is done only deep down, and for one in four.
        return interpreted if _random_bits(2) or not is_deep() else generate(interpreted, None)

    return call


def _recording(generator: Any, results: list[Any]) -> Generator[Any, Any, None]:
    """A generator with a result ends by an exception, which is slow at the end of a long chain."""
    results.append((yield from generator))


def _in_levels(generator: Generator[Any, Any, None], sent: Any) -> Generator[Any, Any, None]:
    """Go on with an interpreted generator, each step of which counts as a level of recursion."""
    step: tuple[Any, ...] = (generator.send, sent)
    while True:
        try:
            item = _as_level(next, generator, ABSENT) if step[1] is None else _as_level(*step)
        except StopIteration:
            return
        if item is ABSENT:
            return
        try:
            step = generator.send, (yield item)
        except BaseException as error:
            step = generator.throw, error


def _lookups_of(memo: Memo, call: Callable[..., Any]) -> Callable[..., Any]:
    entries, arity = memo.entries, memo.arity

    def look_up(*args: Any, **kwargs: Any) -> Any:
        key = args if len(args) == arity and not kwargs else memo.key(args, kwargs)
        result = entries.get(key, ABSENT)
        if result is ABSENT:
            return call(*args, **kwargs)
        memo.hits += 1
        return result

    return look_up
