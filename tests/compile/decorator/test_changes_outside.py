"""Each program must leave exactly what it leaves without the decorator."""

import pytest

from tests.compile.decorator.comparing import check

COMPILED = {
    "a trie of dicts": """
        trie = {}
        for word in ["ab", "abc", "b", "bca", "bcacbacbacbacba"]:
            node = trie
            for letter in word:
                node = node.setdefault(letter, {})
            node["$"] = word
        @compiled
        def words(node):
            below = [word for key in "abc" if key in node for word in words(node[key])]
            return [node["$"], *below] if "$" in node else below
        result = words(trie)
    """,
    "nodes that link to their parents": """
        class Node:
            def __init__(self, cost, parent=None):
                self.cost, self.parent, self.visits = cost, parent, 0
            def __lt__(self, other):
                return self.cost < other.cost
        @compiled
        def path(start, goal):
            waiting = [Node(1, start)]
            while (node := heapq.heappop(waiting)).cost < goal:
                for step in (3, 4):
                    heapq.heappush(waiting, Node(node.cost + step, node))
                while node.parent is not start:
                    node.visits, node = node.visits + 1, node.parent
            found = []
            while node is not None:
                found.append((node.cost, node.visits))
                node = node.parent
            return found
        result = path(Node(0), 26)
    """,
    "a binary search tree": """
        class Tree:
            def __init__(self, key):
                self.key, self.left, self.right = key, None, None
        def insert(tree, key):
            if tree is None:
                return Tree(key)
            if key < tree.key:
                tree.left = insert(tree.left, key)
            else:
                tree.right = insert(tree.right, key)
            return tree
        def preorder(tree):
            return [tree.key, *preorder(tree.left), *preorder(tree.right)] if tree else []
        @compiled
        def build(count):
            tree = None
            for i in range(count):
                tree = insert(tree, i * 37 % 101)
            return preorder(tree)
        result = build(99)
    """,
    "queues": """
        from queue import LifoQueue, PriorityQueue, Queue
        @compiled
        def visit(kind):
            waiting, order = kind(maxsize=50), []
            waiting.put((0, 1))
            while waiting and not waiting.empty():
                cost, node = waiting.get_nowait() if order else waiting.get()
                order.append((node, waiting.qsize(), waiting.full(), len(waiting.queue)))
                for child in range(2 * node, min(2 * node + 2, 20)):
                    waiting.put((cost + child % 5, child))
            return order
        results = [visit(kind) for kind in (Queue, LifoQueue, PriorityQueue)]
    """,
    "the decorator within a decorated function": """
        @compiled
        def outer(n):
            calls = []
            @compiled(memo=True)
            def fib(k):
                calls.append(k)
                return k if k < 2 else fib(k - 1) + fib(k - 2)
            @compiled
            def total(k):
                return k and fib(k) + total(k - 1)
            return total(n), calls
        result = outer(30)
    """,
    "functools.cache above the decorator": """
        import functools
        @functools.cache
        @compiled
        def fib(k):
            return k if k < 2 else fib(k - 1) + fib(k - 2)
        results = fib(80), fib(81)
    """,
    "numbers": """
        @compiled
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        results = [fib(15), fib(n=7), fib(2.5), fib(True)]
    """,
    "queens with global lists": """
        n, count, solutions, rows = 6, 0, [], []
        columns, rising, falling = [False] * n, [False] * 2 * n, set()
        @compiled
        def place(row):
            global count
            if row == n:
                count += 1
                solutions.append(rows[:])
                print(*rows, sep=",")
            for c in range(n):
                if not (columns[c] or rising[row + c] or row - c in falling):
                    columns[c] = rising[row + c] = True
                    falling.add(row - c), rows.append(c)
                    place(row + 1)
                    falling.remove(row - c), rows.pop()
                    columns[c] = rising[row + c] = False
        place(0), place(0)
        first = solutions[0]
    """,
    "nonlocal and mutual recursion": """
        def outer(limit):
            best, trail = None, []
            @compiled
            def even(k):
                nonlocal best
                trail.append(k)
                best = (k, "even")
                return k >= limit or odd(k + 1)
            @compiled
            def odd(k):
                return even(k + 3)
            return even(0), best, trail
        results = outer(9), outer(30)
    """,
    "methods and attributes": """
        class Solver:
            steps = (1, 2)
            def __init__(self, goal):
                self.goal, self.calls, self.seen = goal, 0, {}
            @compiled
            def ways(self, at):
                self.calls += 1
                self.last = at
                self.seen[at] = self.seen.get(at, 0) + 1
                if at >= self.goal:
                    return int(at == self.goal)
                return sum(self.ways(at + step) for step in self.steps)
        solvers = [Solver(9), Solver(5)]
        results = [solver.ways(0) for solver in solvers * 2]
    """,
    "a deque and a dict": """
        walls = ["....#", ".##..", "....."]
        @compiled
        def distances(start, queue):
            found = {start: 0}
            queue.append(start)
            while len(queue) > 0 and len(found) < 10:
                r, c = cell = queue.popleft()
                for near in (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1):
                    is_inside = 0 <= near[0] < 3 and 0 <= near[1] < 5
                    if is_inside and walls[near[0]][near[1]] == "." and near not in found:
                        found[near] = found[cell] + 1
                        queue.append(near)
            return found
        queue = deque()
        results = distances((0, 0), queue), distances((2, 4), deque())
    """,
    "deleting from large dicts, and adding to the front of a deque": """
        table, queue = {i: -i for i in range(100)}, deque([1, 2])
        @compiled
        def thin(step):
            for key in list(table)[::step]:
                queue.appendleft(table.pop(key))
            table[step] = queue.popleft()
            made = {i: i for i in range(40)}
            del made[step]
            return made, len(table)
        results = thin(7), thin(3), list(table)
    """,
    "a heap and a defaultdict": """
        edges = defaultdict(list, {"a": [("bb", 2.5), ("c", 1)], "c": [("bb", 1)]})
        @compiled
        def dijkstra(start):
            heap, costs = [(0, start)], {}
            while heap:
                cost, node = heapq.heappop(heap)
                if node not in costs:
                    costs[node] = cost
                    for near, step in edges[node]:
                        heapq.heappush(heap, (cost + step, near))
            return costs
        results = dijkstra("a"), dijkstra("zz")
    """,
    "aliases": """
        row = [0, 0]
        grid, pair = [row, row, [0, 0]], ([1], row)
        pairs, empty = [pair, pair], []
        @compiled
        def touch(given, other):
            given[0][0] += 1
            row[1] += 10
            pairs[0][0].append(pairs[1][0][-1] + 1)
            fresh = [7]
            given.append(fresh), given.append(fresh), other.append(sum(given[1]))
            return given[1], fresh, empty, given.pop(2)
        dropped = grid[2]
        results = touch(grid, empty), touch(grid, row)
    """,
    "arrays and bytes": """
        seen, heights = np.zeros((3, 4), bool), np.arange(12, dtype=np.int32).reshape(4, 3).T
        marks, weights, key = bytearray(4), np.zeros(3), b"abcd"
        @compiled
        def fill(r, c):
            if 0 <= r < 3 and 0 <= c < 4 and not seen[r, c] and heights[r][c] < 8:
                seen[r, c] = True
                heights[r][c] += 1
                marks[c] = key[r]
                weights[r] += 0.5
                fill(r + 1, c), fill(r, c + 1)
            return seen
        is_same = fill(0, 0) is seen
    """,
    "objects in containers": """
        class Node:
            def __init__(self, name):
                self.name, self.visits, self.next = name, 0, []
        nodes = [Node(name) for name in "abc"]
        nodes[0].next += nodes[1:]
        nodes[1].next += nodes[0], nodes[2]
        order = []
        @compiled
        def walk(number):
            waiting = [nodes[number]]
            while waiting:
                node = waiting.pop()
                node.visits += 1
                if node.visits == 1:
                    order.append(node)
                    waiting += node.next
            return Node("new")
        results = walk(0), walk(1)
    """,
    "kinds of result": """
        Point = namedtuple("Point", "x y")
        @compiled
        def kinds(text, point, members):
            if not text:
                return None
            return (text[::-1] + "é", text[0], [1.5, None], {2}, members | {3}, point._replace(x=9),
                    1 << 100, range(3), 2j, {"k": (1, [2])}, deque([1]), bytes([1]), 3 in members)
        members = frozenset(range(40))
        results = kinds("abc", Point(1, 2), members), kinds("", Point(1, 2), members)
    """,
    "sets and dicts past their thresholds": """
        members, table, counts = set(range(50)), {k: str(k) for k in range(50)}, Counter("abca")
        @compiled
        def edit(k):
            members.discard(k), members.add(-k)
            del table[k]
            table[-k] = "new"
            counts[table[3]] += 1
            return k + 1 in members, -k in members, table.get(k + 1)
        results = edit(7), edit(20)
    """,
    "printing": """
        @compiled
        def show(n):
            print(n, n / 4, [n, (True, None)], "x" * n, end=f"<{n:02}>\\n")
            print()
            if n: show(n - 1)
        print("before"), show(3), print("after")
    """,
    "integers of 128 bits": """
        masks = [1 << 90, 3]
        @compiled
        def factorial(n):
            masks[1] |= masks[0] >> n
            return n * factorial(n - 1) if n else 1
        results = factorial(5), factorial(30)
    """,
    "a memo": """
        calls = 0
        @compiled(memo=True)
        def ways(text, runs):
            global calls
            calls += 1
            if not runs:
                return int("#" not in text)
            total = ways(text[1:], runs) if text[:1] in (".", "?") else 0
            run, after = text[:runs[0]], text[runs[0]:runs[0] + 1]
            if len(run) == runs[0] and "." not in run and after != "#":
                total += ways(text[runs[0] + 1:], runs[1:])
            return total
        results = [ways("?###????????" * k, (3, 2, 1) * k) for k in (1, 2, 3, 2)]
        before = tuple(ways.cache_info())
        ways.cache_clear()
        results += ways("??", (1,)), tuple(ways.cache_info())
    """,
    "a memo on a method, which keeps old results": """
        class Bag:
            def __init__(self, weights):
                self.weights = weights
            @compiled(memo=True)
            def best(self, i, room):
                if i == len(self.weights):
                    return 0
                skip, weight = self.best(i + 1, room), self.weights[i]
                if weight > room:
                    return skip
                return max(skip, weight + self.best(i + 1, room - weight))
        bags = Bag(list(range(3, 90, 4))), Bag([5, 6])
        results = [bag.best(0, 200) for bag in bags]
        bags[0].weights[5] = 1
        results += bags[0].best(0, 201), bags[0].best(1, 197), tuple(Bag.best.cache_info())
    """,
    "garbage in a long recursion": """
        kept = []
        @compiled
        def grow(path):
            if len(path) == 7:
                if sum(path) % 50 == 0:
                    kept.append((tuple(path), str(len(kept))))
                return 1
            return sum([grow(path + [k * k]) for k in range(4)])
        total = grow([])
    """,
    "a helper under functools.cache, and a recursive generator": """
        import functools
        @functools.cache
        def ways(n):
            return 1 if n < 2 else ways(n - 1) + ways(n - 2)
        def parts(n):
            if not n:
                yield ()
            for k in range(1, n + 1):
                yield from ((k, *rest) for rest in parts(n - k))
        @compiled
        def both(n):
            return ways(10 * n), list(parts(n))
        results = both(4)
    """,
}

INTERPRETED = {
    "an outside tree": """
        class Tree:
            def __init__(self, depth):
                self.left, self.right = (Tree(depth - 1) if depth else None for _ in "lr")
        @compiled
        def size(tree):
            return 1 + size(tree.left) + size(tree.right) if tree else 0
        result = size(Tree(14))
    """,
    "tuples nested to any depth": """
        @compiled
        def tree(depth):
            return (tree(depth - 1), tree(depth - 1)) if depth else 0
        result = tree(4)
    """,
    "an outside queue": """
        from queue import Queue
        def run():
            waiting = Queue()
            compiled(lambda: waiting.put(1))()
            return waiting.get_nowait(), compiled(lambda: waiting.empty())()
        result = run()
    """,
    "a queue that is handed out": """
        from queue import Queue
        @compiled
        def filled():
            made = Queue()
            made.put(3)
            return made
        result = filled().get()
    """,
    "an empty queue": """
        from queue import Empty, Queue
        @compiled
        def take():
            try:
                return Queue().get_nowait()
            except (Empty, RuntimeError) as error:
                return isinstance(error, Empty)
        result = take()
    """,
    "an exception after changes": """
        trail, total = [], 0
        @compiled
        def descend(n):
            global total
            total += n
            trail.append(n), print(n)
            return 1 // n + descend(n - 1)
        descend(5)
    """,
    "huge integers": """
        @compiled(memo=True)
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        results = fib(50), fib(300), fib(60), fib(301), tuple(fib.cache_info())
    """,
    "overlapping arrays": """
        cells = np.zeros(4, int)
        @compiled
        def shift(source, target):
            for i in range(3):
                target[i] = source[i] + 1
        shift(cells, cells[1:])
    """,
    "a number that does not fit its array": """
        cells = np.zeros(2, np.uint8)
        @compiled
        def put(value):
            cells[0] = 1
            cells[1] = value
        put(256)
    """,
    "a memo of lists": """
        @compiled(memo=True)
        def listed(n):
            return [n]
        listed(1).append(2)
        result = listed(1)
    """,
    "a call that does not compile": """
        import re
        found = []
        @compiled
        def scan(text):
            found.extend(re.findall("a+", text))
        scan("aab"), scan("ba")
    """,
    "an object that is also in a container": """
        class Counter2:
            def __init__(self):
                self.count = 0
            @compiled
            def bump(self, others):
                self.count += 1
                return others[0].count
        counter = Counter2()
        result = counter.bump([counter])
    """,
}


@pytest.mark.parametrize("name", COMPILED)
def test_compiled(name):
    check(COMPILED[name])


@pytest.mark.parametrize("name", INTERPRETED)
def test_left_to_python(name):
    check(INTERPRETED[name], compiles=False)
