"""One module of rows for each area."""
