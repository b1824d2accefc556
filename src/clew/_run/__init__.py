"""Long work in slices: threads, limits, progress, Ctrl-C, clusters and checkpoints."""
