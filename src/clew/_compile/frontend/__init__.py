"""From bytecode to calls of `lowering`: control flow, frames and what is read from outside."""
