"""Input formats. One class reads, writes, generates and simplifies each of them."""
