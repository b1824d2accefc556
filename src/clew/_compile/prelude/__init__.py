"""Python's built-ins, written in the Python that compiles. They are inlined like a user's helpers.

Python never runs this code. Types are known while it is translated, so a test such as
`key is None` or `isinstance(items, set)` costs nothing, and a recursion over a tuple of arguments
unrolls. Any `raise` hands the search to the interpreter, which raises the real exception.
"""

from clew._compile.prelude import (  # noqa: F401  # each adds itself to the library
    combinatorics,
    editing,
    folds,
    iterators,
    mappings,
    maths,
    operations,
    text,
)
