"""The parts that every engine shares. Import them from their own modules."""
