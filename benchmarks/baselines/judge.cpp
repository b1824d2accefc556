// The 26 judge problems as a contestant would solve them: `judge NAME < input`.
// With a further argument, the last line gives the least seconds of several runs, less the reading.
#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cmath>
#include <deque>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

using namespace std;
using Steps = vector<pair<int, int>>;

const Steps SIDES = {{1, 0}, {0, -1}, {0, 1}, {-1, 0}};  // D, L, R, U
const Steps KING = {{1, 0}, {0, -1}, {0, 1}, {-1, 0}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
const Steps KNIGHT = {{1, 2}, {2, 1}, {-1, 2}, {-2, 1}, {1, -2}, {2, -1}, {-1, -2}, {-2, -1}};

double now() { return chrono::duration<double>(chrono::steady_clock::now().time_since_epoch()).count(); }

double reading_seconds;
struct Reading {
    double began = now();
    ~Reading() { reading_seconds += now() - began; }
};

template <class T = int> T input() {
    T value{};
    cin >> value;
    return value;
}

template <class T = int> vector<T> inputs(int count) {
    Reading timed;
    vector<T> values(count);
    for (T& value : values) cin >> value;
    return values;
}

template <class T> struct Grid {
    int rows, columns;
    vector<T> cell = inputs<T>(rows * columns);
    vector<int> steps = vector<int>(cell.size(), -1), parent = steps;

    int find(T value) { return ranges::find(cell, value) - cell.begin(); }

    // Breadth-first from the cells in `queue`; returns all the cells reached.
    vector<int> spread(vector<int> queue, const Steps& moves, auto allowed) {
        for (int source : queue) steps[source] = 0;
        for (size_t head = 0; head < queue.size(); head++) {
            int from = queue[head], row = from / columns, column = from % columns;
            for (size_t move = 0; move < moves.size(); move++) {
                int r = row + moves[move].first, c = column + moves[move].second;
                int to = r * columns + c;
                if (r < 0 || r >= rows || c < 0 || c >= columns) continue;
                if (!allowed(from, to, move) || steps[to] >= 0) continue;
                steps[to] = steps[from] + 1, parent[to] = from;
                queue.push_back(to);
            }
        }
        return queue;
    }

    vector<int> avoiding(T wall, int source, const Steps& moves = SIDES) {
        return spread({source}, moves, [&](int, int to, int) { return cell[to] != wall; });
    }

    vector<int> route(T wall) {
        avoiding(wall, 0);
        vector<int> cells;
        for (int at = cell.size() - 1; at >= 0; at = parent[at]) cells.push_back(at);
        return {cells.rbegin(), cells.rend()};
    }
};

void ponds() {
    Grid<char> g{input(), input()};
    int count = 0;
    for (size_t i = 0; i < g.cell.size(); i++)
        if (g.cell[i] == 'W' && g.steps[i] < 0) g.avoiding('.', i, KING), count++;
    cout << count << '\n';
}

void castle() {
    Grid<int> g{input(), input()};
    size_t count = 0, largest = 0;
    auto door = [&](int from, int, int move) { return !(g.cell[from] & array{8, 1, 4, 2}[move]); };
    for (int i = 0; i < g.rows * g.columns; i++)
        if (g.steps[i] < 0) largest = max(largest, g.spread({i}, SIDES, door).size()), count++;
    cout << count << '\n' << largest << '\n';
}

void peaks_valleys() {
    int n = input(), peaks = 0, valleys = 0;
    Grid<int> g{n, n};
    for (int i = 0; i < n * n; i++) {
        if (g.steps[i] >= 0) continue;
        bool higher = false, lower = false;
        g.spread({i}, KING, [&](int from, int to, int) {
            higher |= g.cell[to] > g.cell[from], lower |= g.cell[to] < g.cell[from];
            return g.cell[to] == g.cell[from];
        });
        peaks += !higher, valleys += !lower;
    }
    cout << peaks << ' ' << valleys << '\n';
}

void maze_reach() {
    for (int tests = input(); tests--;) {
        int n = input();
        Grid<char> g{n, n};
        auto ends = inputs(4);
        if (int start = ends[0] * n + ends[1]; g.cell[start] == '.') g.avoiding('#', start);
        cout << (g.steps[ends[2] * n + ends[3]] >= 0 ? "YES\n" : "NO\n");
    }
}

void red_black() {
    while (int width = input()) {
        Grid<char> g{input(), width};
        cout << g.avoiding('#', g.find('@')).size() << '\n';
    }
}

void maze_distance() { cout << Grid<char>{input(), input()}.route('1').size() - 1 << '\n'; }

void maze_path() {
    int n = input();
    for (int at : Grid<char>{n, n}.route('1')) cout << at / n << ' ' << at % n << '\n';
}

void maze_directions() {
    Grid<char> g{input(), input()};
    auto route = g.route('1');
    for (size_t i = 1; i < route.size(); i++) {
        int step = route[i] - route[i - 1];
        cout << (step == g.columns ? 'D' : step == -g.columns ? 'U' : step == 1 ? 'R' : 'L');
    }
    cout << '\n' << route.size() - 1 << '\n';
}

void knight_jumps() {
    int width = input();
    Grid<char> g{input(), width};
    g.avoiding('*', g.find('K'), KNIGHT);
    cout << g.steps[g.find('H')] << '\n';
}

void matrix_distance() {
    Grid<char> g{input(), input()};
    vector<int> ones;
    for (size_t i = 0; i < g.cell.size(); i++)
        if (g.cell[i] == '1') ones.push_back(i);
    g.spread(ones, SIDES, [](int, int, int) { return true; });
    for (size_t i = 0; i < g.cell.size(); i++) cout << g.steps[i] << " \n"[(i + 1) % g.columns == 0];
}

void circuit() {
    for (int tests = input(); tests--;) {
        int rows = input(), columns = input();
        auto board = inputs<string>(rows);
        vector turns(rows + 1, vector(columns + 1, INT_MAX));
        deque<pair<int, int>> queue{{0, 0}};
        for (turns[0][0] = 0; !queue.empty();) {
            auto [row, column] = queue.front();
            queue.pop_front();
            for (int r : {row - 1, row + 1})
                for (int c : {column - 1, column + 1}) {
                    if (r < 0 || r > rows || c < 0 || c > columns) continue;
                    bool turn = (board[min(r, row)][min(c, column)] == '/') == (r - row == c - column);
                    if (turns[row][column] + turn >= turns[r][c]) continue;
                    turns[r][c] = turns[row][column] + turn;
                    turn ? queue.push_back({r, c}) : queue.push_front({r, c});
                }
        }
        int fewest = turns[rows][columns];
        cout << (fewest == INT_MAX ? "NO SOLUTION" : to_string(fewest)) << '\n';
    }
}

void catch_cow() {
    int n = input(), k = input(), top = 2 * max(n, k) + 2;
    vector<int> steps(top, -1), queue{n};
    steps[n] = 0;
    for (size_t head = 0; steps[k] < 0; head++)
        for (int x = queue[head]; int y : {x - 1, x + 1, 2 * x})
            if (y >= 0 && y < top && steps[y] < 0) steps[y] = steps[x] + 1, queue.push_back(y);
    cout << steps[k] << '\n';
}

// The letters of the first shortest way from `start` to `goal`, or "-" if there is none.
string first_shortest(string start, string goal, auto moves) {
    unordered_map<string, pair<string, char>> before{{start, {}}};
    vector<string> queue{start};
    for (size_t head = 0; !before.contains(goal); head++) {
        if (head == queue.size()) return "-";
        string state = queue[head];
        moves(state, [&](char letter, string next) {
            if (before.try_emplace(next, state, letter).second) queue.push_back(next);
        });
    }
    string letters;
    for (; goal != start; goal = before[goal].first) letters += before[goal].second;
    return {letters.rbegin(), letters.rend()};
}

string read_tiles(int count) {
    auto tiles = inputs<char>(count);
    return {tiles.begin(), tiles.end()};
}

void eight_puzzle() {
    string letters = first_shortest(read_tiles(9), "12345678x", [](string s, auto offer) {
        int blank = s.find('x');
        for (auto [down, right] : SIDES) {
            unsigned r = blank / 3 + down, c = blank % 3 + right;
            string next = s;
            if (r < 3 && c < 3) swap(next[blank], next[3 * r + c]), offer('m', next);
        }
    });
    cout << (letters == "-" ? -1 : int(letters.size())) << '\n';
}

void magic_board() {
    string letters = first_shortest("12345678", read_tiles(8), [](string s, auto offer) {
        offer('A', string(s.rbegin(), s.rend()));
        offer('B', string{s[3], s[0], s[1], s[2], s[5], s[6], s[7], s[4]});
        offer('C', string{s[0], s[6], s[1], s[3], s[4], s[2], s[5], s[7]});
    });
    cout << letters.size() << '\n' << letters << '\n';
}

void permutations() {
    vector<int> order(input());
    iota(order.begin(), order.end(), 1);
    do {
        for (int number : order) cout << number << ' ';
        cout << '\n';
    } while (ranges::next_permutation(order).found);
}

void queens() {
    int n = input();
    vector board(n, string(n, '.'));
    function<void(int, int, int, int)> place = [&](int row, int columns, int left, int right) {
        if (row == n) {
            for (auto& line : board) cout << line << '\n';
            cout << '\n';
        }
        for (int c = 0; c < n; c++) {
            if ((columns | left | right) >> c & 1) continue;
            board[row][c] = 'Q';
            place(row + 1, columns | 1 << c, (left | 1 << c) << 1, (right | 1 << c) >> 1);
            board[row][c] = '.';
        }
    };
    place(0, 0, 0, 0);
}

long tours(int rows, int columns, int row, int column, unsigned long seen, int left) {
    long count = left == 0;
    seen |= 1ul << (row * columns + column);
    for (auto [down, right] : KNIGHT) {
        int r = row + down, c = column + right;
        if (r >= 0 && r < rows && c >= 0 && c < columns && !(seen >> (r * columns + c) & 1))
            count += tours(rows, columns, r, c, seen, left - 1);
    }
    return count;
}

void knight_tours() {
    for (int tests = input(); tests--;) {
        auto t = inputs(4);
        cout << tours(t[0], t[1], t[2], t[3], 0, t[0] * t[1] - 1) << '\n';
    }
}

void word_chain() {
    int n = input(), best = 0;
    auto words = inputs<string>(n);
    vector gain(n, vector(n, 0));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (size_t k = min(words[i].size(), words[j].size()) - 1; k > 0; k--)
                if (words[i].ends_with(words[j].substr(0, k))) gain[i][j] = words[j].size() - k;
    vector used(n, 0);
    function<void(int, int)> extend = [&](int last, int length) {
        best = max(best, length), used[last]++;
        for (int i = 0; i < n; i++)
            if (gain[last][i] && used[i] < 2) extend(i, length + gain[last][i]);
        used[last]--;
    };
    char letter = input<char>();
    for (int i = 0; i < n; i++)
        if (words[i][0] == letter) extend(i, words[i].size());
    cout << best << '\n';
}

// Print the fewest groups into which `items` divide, if an item may join a group that it `fits`.
void fewest_groups(vector<int> items, auto fits) {
    ranges::sort(items, greater());
    vector<vector<int>> groups(items.size());
    size_t best = items.size();
    function<void(size_t, size_t)> place = [&](size_t next, size_t used) {
        if (used >= best) return;
        if (next == items.size()) return void(best = used);
        for (size_t g = 0; g <= used; g++) {
            if (!fits(items[next], groups[g])) continue;
            groups[g].push_back(items[next]);
            place(next + 1, max(used, g + 1));
            groups[g].pop_back();
        }
    };
    place(0, 0);
    cout << best << '\n';
}

void coprime_groups() {
    fewest_groups(inputs(input()), [](int item, auto& group) {
        return ranges::all_of(group, [&](int other) { return gcd(item, other) == 1; });
    });
}

void cable_cars() {
    int n = input(), capacity = input();
    fewest_groups(inputs(n), [&](int cat, auto& car) {
        return accumulate(car.begin(), car.end(), cat) <= capacity;
    });
}

bool complete(string& grid, array<int, 27> taken) {
    auto units = [](int i) { return array{i / 9, 9 + i % 9, 18 + i / 27 * 3 + i % 9 / 3}; };
    int cell = -1, options = 1023;
    for (int i = 0; i < 81; i++) {
        auto [row, column, box] = units(i);
        if (grid[i] != '.') {
            for (int unit : units(i)) taken[unit] |= 1 << (grid[i] - '1');
        } else if (int free = 511 & ~(taken[row] | taken[column] | taken[box]);
                   __builtin_popcount(free) < __builtin_popcount(options)) {
            cell = i, options = free;
        }
    }
    if (cell < 0) return true;
    for (int digit = 0; digit < 9; digit++) {
        auto after = taken;
        int clash = 0;
        for (int unit : units(cell)) clash |= after[unit], after[unit] |= 1 << digit;
        grid[cell] = '1' + digit;
        if (!(clash >> digit & 1) && complete(grid, after)) return true;
    }
    grid[cell] = '.';
    return false;
}

void sudoku() {
    for (string grid; cin >> grid && grid != "end";) complete(grid, {}), cout << grid << '\n';
}

void sticks() {
    while (int n = input()) {
        auto pieces = inputs(n);
        ranges::sort(pieces, greater());
        int total = reduce(pieces.begin(), pieces.end()), length = pieces[0];
        vector<char> used(n);
        function<bool(int, int, int)> build = [&](int left, int room, int first) {
            if (room == 0) return left == 1 || build(left - 1, length, 0);
            for (int i = first, failed = 0; i < n; i++) {
                if (used[i] || pieces[i] > room || pieces[i] == failed) continue;
                used[i] = true;
                if (build(left, room - pieces[i], i + 1)) return true;
                used[i] = false, failed = pieces[i];
                if (room == length || room == pieces[i]) break;
            }
            return false;
        };
        while (total % length || !build(total / length, length, 0)) length++;
        cout << length << '\n';
    }
}

void cake() {
    int n = input(), m = input(), best = INT_MAX;
    function<void(int, int, int, int, int)> stack = [&](int layers, int volume, int radius,
                                                        int height, int area) {
        if (layers == 0 && volume == 0) best = min(best, area);
        if (layers == 0 || area + 2 * volume / radius >= best) return;
        int above = layers * (layers - 1) / 2, spare = volume - above * above;
        for (int r = radius - 1; r >= layers; r--)
            for (int h = min(height - 1, spare / (r * r)); h >= layers; h--)
                stack(layers - 1, volume - r * r * h, r, h, area + 2 * r * h + (layers == m) * r * r);
    };
    stack(m, n, sqrt(n) + 1, n + 1, 0);
    cout << (best == INT_MAX ? 0 : best) << '\n';
}

vector<vector<int>> adjacency(int n, int m, bool both_ways) {
    Reading timed;
    vector<vector<int>> next(n + 1);
    while (m--) {
        int a = input(), b = input();
        next[a].push_back(b);
        if (both_ways) next[b].push_back(a);
    }
    return next;
}

void tree_centroid() {
    int n = input(), best = n;
    auto next = adjacency(n, n - 1, true);
    vector<int> order{1}, parent(n + 1), size(n + 1, 1), heaviest(n + 1);
    for (int i = 0; i < n; i++)
        for (int child : next[order[i]])
            if (child != parent[order[i]]) parent[child] = order[i], order.push_back(child);
    for (int i = n - 1; i >= 0; i--) {
        int v = order[i];
        best = min(best, max(heaviest[v], n - size[v]));
        size[parent[v]] += size[v], heaviest[parent[v]] = max(heaviest[parent[v]], size[v]);
    }
    cout << best << '\n';
}

void graph_levels() {
    int n = input();
    auto next = adjacency(n, input(), false);
    vector<int> steps(n + 1, -1), queue{1};
    steps[1] = 0;
    for (size_t head = 0; head < queue.size(); head++)
        for (int v : next[queue[head]])
            if (steps[v] < 0) steps[v] = steps[queue[head]] + 1, queue.push_back(v);
    cout << steps[n] << '\n';
}

void toposort() {
    int n = input();
    auto next = adjacency(n, input(), false);
    vector<int> waiting(n + 1), order;
    for (auto& heads : next)
        for (int v : heads) waiting[v]++;
    for (int v = 1; v <= n; v++)
        if (!waiting[v]) order.push_back(v);
    for (size_t head = 0; head < order.size(); head++)
        for (int v : next[order[head]])
            if (!--waiting[v]) order.push_back(v);
    for (int v : int(order.size()) == n ? order : vector{-1}) cout << v << ' ';
    cout << '\n';
}

int main(int argc, char** argv) {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    auto solve = map<string, void (*)()>{
        {"ponds", ponds}, {"castle", castle}, {"peaks-valleys", peaks_valleys},
        {"maze-reach", maze_reach}, {"red-black", red_black}, {"maze-distance", maze_distance},
        {"maze-path", maze_path}, {"maze-directions", maze_directions},
        {"knight-jumps", knight_jumps}, {"matrix-distance", matrix_distance}, {"circuit", circuit},
        {"catch-cow", catch_cow}, {"eight-puzzle", eight_puzzle}, {"magic-board", magic_board},
        {"permutations", permutations}, {"queens", queens}, {"knight-tours", knight_tours},
        {"word-chain", word_chain}, {"coprime-groups", coprime_groups}, {"cable-cars", cable_cars},
        {"sudoku", sudoku}, {"sticks", sticks}, {"cake", cake}, {"tree-centroid", tree_centroid},
        {"graph-levels", graph_levels}, {"toposort", toposort},
    }.at(argv[1]);
    if (argc == 2) return solve(), 0;
    string text(istreambuf_iterator<char>(cin), {}), answer;
    double least = INFINITY;
    for (double first = now(); least == INFINITY || now() - first < 0.05;) {
        stringbuf given(text), printed;
        auto *in = cin.rdbuf(&given), *out = cout.rdbuf(&printed);
        reading_seconds = 0;
        double began = now();
        solve();
        least = min(least, now() - began - reading_seconds), answer = printed.str();
        cin.rdbuf(in), cout.rdbuf(out);
    }
    cout << answer << '\n' << least << '\n';
}
