"""For each area, a `warm()` that makes the usual calls so that their kernels get compiled."""
