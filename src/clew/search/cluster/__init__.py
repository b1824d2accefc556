"""`explore` spread over the workers of a Dask cluster."""
