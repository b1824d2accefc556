// Count n queens with bit masks, using the mirror symmetry of the first row.
// Prints the count, then the seconds taken.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

static uint64_t complete(uint32_t all, uint32_t columns, uint32_t falling, uint32_t rising) {
    if (columns == all) return 1;
    uint64_t count = 0;
    for (uint32_t free = all & ~(columns | falling | rising); free; free &= free - 1) {
        const uint32_t queen = free & -free;
        count += complete(all, columns | queen, (falling | queen) << 1, (rising | queen) >> 1);
    }
    return count;
}

int main(int, char** arguments) {
    const int n = std::atoi(arguments[1]);
    const auto began = std::chrono::steady_clock::now();
    unsigned long long count = 0;
    for (int column = 0; 2 * column < n; ++column) {
        const uint32_t queen = 1u << column;
        const int copies = 2 * column + 1 == n ? 1 : 2;
        count += copies * complete((1u << n) - 1, queen, queen << 1, queen >> 1);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    std::printf("%llu %.9f\n", count, taken.count());
}
