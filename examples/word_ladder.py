"""Turn one word into another, a letter at a time: bidirectional BFS over strings.

Output:
cold -> cord -> word -> worm -> warm
"""

from collections.abc import Iterator
from string import ascii_lowercase

from clew import search

WORDS = {
    *("bold", "bolt", "card", "cart", "coat", "cold", "colt", "cord", "core", "corn", "gold"),
    *("hard", "harm", "hold", "ward", "ware", "warm", "wart", "word", "wore", "worm", "worn"),
}


def neighbours(word: str) -> Iterator[str]:
    for place in range(len(word)):
        for letter in ascii_lowercase:
            if (other := word[:place] + letter + word[place + 1 :]) in WORDS:
                yield other


# Every change can be undone, so the same function serves as `back`.
path = search.shortest_path("cold", neighbours, "warm", back=neighbours)
print(" -> ".join(path.states))
