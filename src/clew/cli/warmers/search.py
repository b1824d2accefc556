"""The kernels of `clew.search`. They serve every move function."""

from clew import search


def warm() -> None:
    def steps(place: tuple[int, int]) -> list[tuple[int, int]]:
        return [(place[0] + 1, place[1]), (place[0], place[1] + (1 << 40))]

    for method in ("bfs", "astar", "ida"):
        search.shortest_path((0, 0), steps, (2, 1 << 40), method=method, compile=True)
