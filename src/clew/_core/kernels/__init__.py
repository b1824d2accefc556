"""How a kernel gets from Python source to a function that can be called.

`jit.Kernel` finds the `signature` of a call, and asks the cache for its machine code. On a miss,
`compiling` has Numba compile it, with an `entry_point` that lets it run without Numba later.
`catalogue` lists the signatures that a wheel and `clew warm` compile ahead of time.
"""
