"""`@clew.compiled`: a whole call in machine code, with its changes to the outside.

Compiled code works on copies. `copy_in` converts the arguments and all else that the function
reads, keeping aliases; the function runs; and `copy_out` converts the result and what has changed.
Only then is anything outside touched, so at any failure the interpreter can start the call again.

- `wrapper` is the decorator, and decides which calls are worth compiling.
- `deep_recursion` lets calls nest deeper than a thread's stack would.
- `calling` tries a function's compiled versions in turn, and writes their changes back.
- `translation` makes a version, with the `shapes` of the values that it finds outside.
- `conversions` is Python's side of copying, and `memo_table` is the compiled side of `memo=True`.
"""
