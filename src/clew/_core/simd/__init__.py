"""The SIMD type for kernels. They import `vector`."""
