"""The LLVM code for each of Python's operations."""
