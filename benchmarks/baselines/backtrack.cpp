// The recursions of benchmarks/rows/backtrack.py. Each prints its answer, then its seconds.
#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

static int n;
static int64_t full, target, best;
static std::vector<int64_t> table, rest;

static int64_t queens(int64_t columns, int64_t left, int64_t right) {
    if (columns == full) return 1;
    int64_t total = 0;
    for (int64_t free = full & ~(columns | left | right); free; free &= free - 1) {
        int64_t bit = free & -free;
        total += queens(columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return total;
}

static std::vector<std::vector<int>> jumps;

static int64_t tours(int square, int64_t seen) {
    if (seen == full) return 1;
    int64_t total = 0;
    for (int next : jumps[square])
        if (!(seen >> next & 1)) total += tours(next, seen | int64_t{1} << next);
    return total;
}

static int64_t subsets(int index, int64_t sum) {
    if (sum > target || sum + rest[index] < target) return 0;
    if (sum == target) return 1;
    return subsets(index + 1, sum + table[index]) + subsets(index + 1, sum);
}

static std::vector<int64_t> classes;

static void colour(int vertex) {
    int64_t used = classes.size();
    if (vertex == n) {
        if (used < best) best = used;
        return;
    }
    if (used >= best) return;
    int64_t bit = int64_t{1} << vertex;
    for (int c = 0; c < used; ++c) {
        if (classes[c] & table[vertex]) continue;
        classes[c] |= bit;
        colour(vertex + 1);
        classes[c] &= ~bit;
    }
    classes.push_back(bit);
    colour(vertex + 1);
    classes.pop_back();
}

int main(int, char** arguments) {
    std::string problem = arguments[1];
    std::cin >> n >> target;
    for (int64_t number; std::cin >> number;) table.push_back(number);
    full = (int64_t{1} << n) - 1;
    if (problem == "tours") {
        jumps.resize(n);
        for (size_t i = 0; i < table.size(); i += 2) jumps[table[i]].push_back(table[i + 1]);
    } else if (problem == "subsets") {
        rest.assign(n + 1, 0);
        for (int i = n - 1; i >= 0; --i) rest[i] = rest[i + 1] + table[i];
    }
    auto began = std::chrono::steady_clock::now();
    if (problem == "queens") best = queens(0, 0, 0);
    else if (problem == "tours") best = tours(0, 1);
    else if (problem == "subsets") best = subsets(0, 0);
    else best = n + 1, colour(0);
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    std::cout << best << ' ' << seconds.count() << '\n';
}
