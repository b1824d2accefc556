"""The register of the built-in functions and methods that compile.

Each has an `emitted` form, which writes instructions, or a form in the prelude, which is plain
Python compiled like a user's. With both, the first is tried and may decline by returning None.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from clew._compile.types.values import Outcome

Function = TypeVar("Function", bound=Callable[..., Any])

EMITTED: dict[Any, Callable[..., Outcome | None]] = {}
PRELUDE: dict[Any, Callable[..., Any]] = {}


def emits(*builtins: Any) -> Callable[[Function], Function]:
    """Register a function of the context and the arguments' values."""
    return lambda function: _register(EMITTED, builtins, function)


def implements(*builtins: Any) -> Callable[[Function], Function]:
    """Register a function of the prelude."""
    return lambda function: _register(PRELUDE, builtins, function)


def primitive(function: Callable[..., Outcome]) -> Callable[..., Any]:
    """Let the prelude call an emitting function, without the context argument."""
    return _register(EMITTED, (function,), function)


def _register(table: dict[Any, Any], builtins: tuple[Any, ...], function: Function) -> Function:
    table.update(dict.fromkeys(builtins, function))
    return function
