"""What the compiler knows of values, and how they lie in memory."""
