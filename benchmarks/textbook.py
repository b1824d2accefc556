"""State-space searches as a textbook writes them in Python."""

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from math import inf
from typing import Any

Function = Callable[[Any], Any]


def layer_sizes(starts: list[Any], moves: Function) -> list[int]:
    depths, waiting = dict.fromkeys(starts, 0), deque(starts)
    while waiting:
        state = waiting.popleft()
        for following in moves(state):
            if following not in depths:
                depths[following] = depths[state] + 1
                waiting.append(following)
    sizes = [0] * (depths[state] + 1)
    for depth in depths.values():
        sizes[depth] += 1
    return sizes


def bfs(start: Any, moves: Function, goal: Any) -> list[Any]:
    """The states of a shortest path."""
    parents, waiting = {start: None}, deque([start])
    while waiting:
        state = waiting.popleft()
        for following in moves(state):
            if following not in parents:
                parents[following] = state
                if following == goal:
                    return _path(parents, goal)
                waiting.append(following)
    return []


def dijkstra(start: Any, moves: Function, goal: Any) -> tuple[Any, list[Any]]:
    """The least cost, and a path."""
    costs, parents, heap = {start: 0}, {start: None}, [(0, start)]
    while heap:
        so_far, state = heappop(heap)
        if state == goal:
            return so_far, _path(parents, goal)
        if so_far > costs[state]:
            continue
        for following, step in moves(state):
            if (cost := so_far + step) < costs.get(following, inf):
                costs[following], parents[following] = cost, state
                heappush(heap, (cost, following))
    return inf, []


def astar(start: Any, moves: Function, goal: Any, heuristic: Function) -> list[Any]:
    """The states of a shortest path. Ties go to the deeper node."""
    costs, parents, heap = {start: 0}, {start: None}, [(heuristic(start), 0, start)]
    while heap:
        _, negated, state = heappop(heap)
        if state == goal:
            return _path(parents, goal)
        if -negated > costs[state]:
            continue
        cost = 1 - negated
        for following in moves(state):
            if cost < costs.get(following, inf):
                costs[following], parents[following] = cost, state
                heappush(heap, (cost + heuristic(following), -cost, following))
    return []


def _path(parents: dict[Any, Any], state: Any) -> list[Any]:
    path = [state]
    while (state := parents[state]) is not None:
        path.append(state)
    return path[::-1]


def distances_and_parents(start: Any, moves: Function) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Dijkstra's algorithm to the end: each state's distance, and all its best parents."""
    costs, parents, heap = {start: 0}, {start: []}, [(0, start)]
    while heap:
        so_far, state = heappop(heap)
        if so_far > costs[state]:
            continue
        for following, step in moves(state):
            cost, known = so_far + step, costs.get(following, inf)
            if cost < known:
                costs[following], parents[following] = cost, [state]
                heappush(heap, (cost, following))
            elif cost == known:
                parents[following].append(state)
    return costs, parents


def ancestors(parents: dict[Any, Any], end: Any) -> set[Any]:
    """The states on all best paths to `end`."""
    found, waiting = {end}, [end]
    while waiting:
        for parent in parents[waiting.pop()]:
            if parent not in found:
                found.add(parent)
                waiting.append(parent)
    return found


def count_by_key(start: Any, moves: Function, key: Function) -> int:
    """How many distinct keys BFS meets."""
    seen, waiting = {key(start)}, deque([start])
    while waiting:
        for following in moves(waiting.popleft()):
            if (name := key(following)) not in seen:
                seen.add(name)
                waiting.append(following)
    return len(seen)
