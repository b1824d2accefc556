// State-space searches as a contestant would write them: states packed into one integer,
// Boost's open-addressing hash tables (1.81 or later), and std::priority_queue.
// Each prints its answer, and then the seconds that the search took.
#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

using State = std::uint64_t;
using Answer = std::vector<long>;

static auto began = std::chrono::steady_clock::now();

// Called before the containers are destroyed, so that freeing them is not timed.
[[noreturn]] static void finish(const Answer& answer) {
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    for (long number : answer) std::printf("%ld ", number);
    std::printf("%.6f\n", seconds.count());
    std::fflush(stdout);
    std::_Exit(0);
}

// The size of each layer of pancake stacks, four bits a pancake.
static void pancakes() {
    int n;
    std::cin >> n;
    began = std::chrono::steady_clock::now();
    State start = 0;
    for (int i = 0; i < n; ++i) start |= State(i) << 4 * i;
    boost::unordered_flat_set<State> seen{start};
    std::vector<State> layer{start}, next;
    Answer sizes;
    for (; !layer.empty(); layer.swap(next), next.clear()) {
        sizes.push_back(layer.size());
        for (State stack : layer) {
            State top = stack & 15;
            for (int k = 2; k <= n; ++k) {
                top = top << 4 | (stack >> 4 * (k - 1) & 15);
                State flipped = stack >> 4 * k << 4 * k | top;
                if (seen.insert(flipped).second) next.push_back(flipped);
            }
        }
    }
    finish(sizes);
}

struct Tiles {
    int side, blank = 0;
    State start = 0, goal = 0;

    Tiles() {
        std::cin >> side;
        for (int cell = 0; cell < side * side; ++cell) {
            State tile;
            std::cin >> tile;
            start |= tile << 4 * cell;
            goal |= State(cell) << 4 * cell;
            if (tile == 0) blank = cell;
        }
        began = std::chrono::steady_clock::now();
    }

    template <class Visit>
    void moves(State board, int hole, Visit visit) const {
        auto slide = [&](int cell) {
            State tile = board >> 4 * cell & 15;
            visit(board ^ tile << 4 * cell ^ tile << 4 * hole, cell);
        };
        if (hole >= side) slide(hole - side);
        if (hole < side * (side - 1)) slide(hole + side);
        if (hole % side) slide(hole - 1);
        if (hole % side < side - 1) slide(hole + 1);
    }
};

static long steps_back(const boost::unordered_flat_map<State, State>& parents, State state) {
    long steps = 0;
    for (; parents.at(state) != state; state = parents.at(state)) ++steps;
    return steps;
}

static void tiles_bfs() {
    Tiles tiles;
    boost::unordered_flat_map<State, State> parents{{tiles.start, tiles.start}};
    std::queue<std::pair<State, int>> waiting;
    for (waiting.push({tiles.start, tiles.blank}); !waiting.empty(); waiting.pop()) {
        auto [board, hole] = waiting.front();
        tiles.moves(board, hole, [&](State next, int cell) {
            if (!parents.try_emplace(next, board).second) return;
            if (next == tiles.goal) finish({steps_back(parents, next)});
            waiting.push({next, cell});
        });
    }
    finish({-1});
}

struct Best {
    int cost;
    State parent;
};

// A* on the 15-puzzle with the Manhattan distance; ties go to the deeper node.
static void tiles_astar() {
    Tiles tiles;
    int distance[16][16] = {};
    for (int tile = 1; tile < 16; ++tile)
        for (int cell = 0; cell < 16; ++cell)
            distance[tile][cell] = std::abs(tile / 4 - cell / 4) + std::abs(tile % 4 - cell % 4);
    auto estimate = [&](State board) {
        int sum = 0;
        for (int cell = 0; cell < 16; ++cell) sum += distance[board >> 4 * cell & 15][cell];
        return sum;
    };
    struct Entry {
        short rank, cost;
        int hole;
        State board;
        bool operator<(const Entry& other) const {
            return rank != other.rank ? rank > other.rank : cost < other.cost;
        }
    };
    boost::unordered_flat_map<State, Best> best{{tiles.start, {0, tiles.start}}};
    std::priority_queue<Entry> waiting;
    waiting.push({short(estimate(tiles.start)), 0, tiles.blank, tiles.start});
    while (!waiting.empty()) {
        Entry entry = waiting.top();
        waiting.pop();
        if (entry.board == tiles.goal) finish({entry.cost});
        if (best[entry.board].cost < entry.cost) continue;
        tiles.moves(entry.board, entry.hole, [&](State next, int cell) {
            short cost = entry.cost + 1;
            auto [known, is_new] = best.try_emplace(next, Best{cost, entry.board});
            if (!is_new && known->second.cost <= cost) return;
            known->second = {cost, entry.board};
            waiting.push({short(cost + estimate(next)), cost, cell, next});
        });
    }
    finish({-1});
}

// From the top left to the bottom right of a walled maze. A digit is a cell's cost, '#' a wall,
// a small letter a key, and its capital the door.
static void keys() {
    std::vector<std::string> maze;
    for (std::string line; std::cin >> line;) maze.push_back(line);
    began = std::chrono::steady_clock::now();
    auto pack = [](State row, State column, State held) { return row << 48 | column << 32 | held; };
    using Entry = std::pair<int, State>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
    boost::unordered_flat_map<State, Best> best{{pack(1, 1, 0), {0, 0}}};
    waiting.push({0, pack(1, 1, 0)});
    while (!waiting.empty()) {
        auto [so_far, state] = waiting.top();
        waiting.pop();
        if (best[state].cost < so_far) continue;
        std::size_t row = state >> 48, column = state >> 32 & 0xffff;
        if (row == maze.size() - 2 && column == maze[0].size() - 2) finish({so_far});
        for (auto [down, right] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
            char cell = maze[row + down][column + right];
            unsigned held = state;
            if (cell == '#' || (cell >= 'A' && cell <= 'Z' && !(held >> (cell - 'A') & 1))) continue;
            if (cell >= 'a') held |= 1 << (cell - 'a');
            int cost = so_far + (cell <= '9' ? cell - '0' : 1);
            State next = pack(row + down, column + right, held);
            auto [known, is_new] = best.try_emplace(next, Best{cost, state});
            if (!is_new && known->second.cost <= cost) continue;
            known->second = {cost, state};
            waiting.push({cost, next});
        }
    }
    finish({-1});
}

// Beam search on the 24-puzzle: each layer keeps the `width` new boards of least Manhattan
// distance, which is updated move by move. A board is 25 fields of five bits.
static void tiles_beam() {
    using Board = unsigned __int128;
    struct Hash {
        std::size_t operator()(Board board) const { return State(board) ^ State(board >> 64) * 31; }
    };
    struct Node {
        Board board;
        int estimate, hole;
    };
    std::size_t width;
    std::cin >> width;
    int distance[25][25] = {};
    Node start{0, 0, 0};
    for (int tile = 1; tile < 25; ++tile)
        for (int cell = 0; cell < 25; ++cell)
            distance[tile][cell] = std::abs(tile / 5 - cell / 5) + std::abs(tile % 5 - cell % 5);
    for (int cell = 0, tile; cell < 25; ++cell) {
        std::cin >> tile;
        start.board |= Board(tile) << 5 * cell;
        start.estimate += distance[tile][cell];
        if (tile == 0) start.hole = cell;
    }
    began = std::chrono::steady_clock::now();
    boost::unordered_flat_set<Board, Hash> seen{start.board};
    std::vector<Node> layer{start}, children;
    for (long depth = 1; !layer.empty(); ++depth, children.clear()) {
        for (const Node& node : layer) {
            auto slide = [&](int cell) {
                int tile = node.board >> 5 * cell & 31;
                Board next = node.board ^ Board(tile) << 5 * cell ^ Board(tile) << 5 * node.hole;
                int estimate = node.estimate - distance[tile][cell] + distance[tile][node.hole];
                if (estimate == 0) finish({depth});
                if (!seen.contains(next)) children.push_back({next, estimate, cell});
            };
            if (node.hole >= 5) slide(node.hole - 5);
            if (node.hole < 20) slide(node.hole + 5);
            if (node.hole % 5) slide(node.hole - 1);
            if (node.hole % 5 < 4) slide(node.hole + 1);
        }
        auto last = children.begin() + std::min(width, children.size());
        std::nth_element(children.begin(), last, children.end(),
                         [](const Node& a, const Node& b) { return a.estimate < b.estimate; });
        layer.clear();
        for (auto child = children.begin(); child != last; ++child)
            if (seen.insert(child->board).second) layer.push_back(*child);
    }
    finish({-1});
}

int main(int, char** arguments) {
    std::string job = arguments[1];
    if (job == "pancakes") pancakes();
    if (job == "tiles-bfs") tiles_bfs();
    if (job == "tiles-astar") tiles_astar();
    if (job == "tiles-beam") tiles_beam();
    if (job == "keys") keys();
    return 2;
}
