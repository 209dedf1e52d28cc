// Runs one flow flat out on the link of each seed, and prints the worst cells.

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iomanip>
#include <iostream>

#include "congestion/support/cell.h"

namespace {

using taut::test::Cell;

struct Row {
    Cell cell;
    Cell::Result result;
};

bool parse(const char* text, std::uint64_t& number) {
    const char* const end = text + std::strlen(text);
    const auto [stop, error] = std::from_chars(text, end, number);
    return error == std::errc{} && stop == end;
}

void print_worst(const char* title, std::vector<Row>& rows, auto badness) {
    std::ranges::sort(rows, std::greater{}, badness);
    std::cout << title << ": median " << std::abs(badness(rows[rows.size() / 2]))
              << ", worst tenth " << std::abs(badness(rows[rows.size() / 10])) << '\n';
    for (std::size_t i = 0; i < std::min<std::size_t>(rows.size(), 8); ++i) {
        std::cout << "  " << std::abs(badness(rows[i])) << "  " << rows[i].cell.describe() << '\n';
    }
}

} // namespace

int main(int argc, char** argv) {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    if (argc != 3 || !parse(argv[1], first) || !parse(argv[2], last) || last < first) {
        std::cerr << "usage: link_sweep FIRST_SEED LAST_SEED\n";
        return 2;
    }
    std::vector<Row> rows;
    for (std::uint64_t seed = first; seed <= last; ++seed) {
        const Cell cell(seed, 200'000);
        rows.push_back({cell, cell.run()});
    }
    std::cout << std::fixed << std::setprecision(3);
    print_worst("use of the link", rows, [](const Row& row) { return -row.result.use; });
    print_worst("overflow", rows, [](const Row& row) { return row.result.overflow; });
    print_worst("median queue in ms", rows, [](const Row& row) {
        return std::chrono::duration<double, std::milli>(row.result.queue).count();
    });
    return 0;
}
