// Counts knight's tours by plain backtracking.
// Reads: rows, columns, the start's row and column. Prints: the count, then the seconds taken.
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>

static std::uint64_t reach[64];

static std::uint64_t count(int square, std::uint64_t free) {
    if (!free) return 1;
    std::uint64_t total = 0;
    for (auto moves = reach[square] & free; moves; moves &= moves - 1)
        total += count(std::countr_zero(moves), free ^ (moves & -moves));
    return total;
}

int main() {
    int rows, columns, row, column;
    std::cin >> rows >> columns >> row >> column;
    const auto began = std::chrono::steady_clock::now();
    const int squares = rows * columns, start = row * columns + column;
    for (int from = 0; from < squares; ++from)
        for (int to = 0; to < squares; ++to)
            if (std::abs((from / columns - to / columns) * (from % columns - to % columns)) == 2)
                reach[from] |= 1ULL << to;
    const auto total = count(start, (~0ULL >> (64 - squares)) ^ (1ULL << start));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    std::cout << total << ' ' << taken.count() << '\n';
}
