"""Distance fields and shortest paths on grids."""
