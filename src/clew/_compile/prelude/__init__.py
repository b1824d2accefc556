"""Python's built-ins, written in the Python that compiles. They are inlined like a user's helpers.

Python never runs this code. Types are known while it is translated, so a test such as
`key is None` or `isinstance(items, set)` costs nothing, and a recursion over a tuple of arguments
unrolls. A plain `raise` hands the search to the interpreter, which raises the real exception if
there is one; `throw` raises one that the user's code may catch.
"""
