"""What the searches share: storing states, expanding them on threads, and running in slices."""
