"""Colour a map with the fewest colours, so that no two neighbours share one."""

import clew
from clew import backtrack

BORDERS = {
    "Argentina": ["Bolivia", "Brazil", "Chile", "Paraguay", "Uruguay"],
    "Bolivia": ["Brazil", "Chile", "Paraguay", "Peru"],
    "Brazil": ["Colombia", "Guyana", "Paraguay", "Peru", "Suriname", "Uruguay", "Venezuela"],
    "Colombia": ["Ecuador", "Peru", "Venezuela"],
    "Guyana": ["Suriname", "Venezuela"],
    "Peru": ["Chile", "Ecuador"],
}
PAIRS = {(a, b) for a in BORDERS for b in BORDERS[a]}
COUNTRIES = sorted({country for pair in PAIRS for country in pair})
# A set of countries is a bit mask, which keeps the states to integers.
NEIGHBOURS = [
    sum(1 << bit for bit, b in enumerate(COUNTRIES) if {(a, b), (b, a)} & PAIRS) for a in COUNTRIES
]


def moves(state):
    """Give the next country one of the colours in use, or a new one."""
    country, colours = state
    for colour, members in enumerate(colours):
        if not members & NEIGHBOURS[country]:
            yield country + 1, clew.replace(colours, colour, members | 1 << country)
    yield country + 1, (*colours, 1 << country)


def used(state):
    return len(state[1])


best = backtrack.minimize((0, ()), moves, lambda s: s[0] == len(COUNTRIES), cost=used, bound=used)
print(best.cost, "colours")
for members in best.state[1]:
    print(", ".join(name for bit, name in enumerate(COUNTRIES) if members >> bit & 1))
