"""Input formats. One class reads, writes, generates and simplifies each shape of input."""
