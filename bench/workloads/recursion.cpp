#include "workloads/recursion.hpp"

#include <utility>

#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

std::uint64_t nth_fibonacci(int n) {
  std::uint64_t current = 0;
  for (std::uint64_t next = 1; n > 0; --n) current = std::exchange(next, current + next);
  return current;
}

// A node holds masks of columns: all of them, those taken, and those attacked along each diagonal.
Tree::Family place_queen(const Tree::Node& node) {
  const auto [board, taken, left, right] = node;
  Tree::Family family;
  family.own_value = taken == board ? 1 : 0;
  for (std::uint32_t free = board & ~(taken | left | right); free != 0; free &= free - 1) {
    const std::uint32_t queen = free & ~(free - 1);
    family.children[family.count++] = {board, taken | queen, (left | queen) << 1U,
                                       (right | queen) >> 1U};
  }
  return family;
}

// A node holds its first leaf's number, and how many leaves it has.
Tree::Family split_in_ten(const Tree::Node& node) {
  const std::uint32_t first = node[0];
  const std::uint32_t share = node[1] / 10;
  Tree::Family family;
  family.own_value = share == 0 ? first : 0;
  for (std::uint32_t child = 0; share != 0 && child < 10; ++child) {
    family.children[family.count++] = {first + (child * share), share};
  }
  return family;
}

Measures time_result(const Run& run, double units, std::uint64_t expected,
                     const std::function<std::uint64_t()>& compute) {
  std::uint64_t result = 0;
  return time_passes(
      run, units, [&] { result = compute(); },
      [&] { check(result == expected, "the recursion's known value"); });
}

}  // namespace

Measures fork_join(const Run& run, const std::function<std::uint64_t(int)>& fibonacci) {
  const int n = static_cast<int>(run.size_or(28, 16));
  const auto forks = static_cast<double>(nth_fibonacci(n + 1) - 1);
  return time_result(run, forks, nth_fibonacci(n), [&] { return fibonacci(n); });
}

Measures queens(const Run& run, const TreeWalk& walk) {
  static constexpr std::array<std::uint64_t, 15> solutions{
      1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14'200, 73'712, 365'596};
  const std::size_t n = run.size_or(11, 7);
  check(n < solutions.size(), "a board of at most 14 columns");
  return time_result(run, 1, solutions[n], [&] { return walk({place_queen}, {(1U << n) - 1}); });
}

Measures skynet(const Run& run, const TreeWalk& walk) {
  const std::size_t depth = run.size_or(5, 3);
  check(depth <= 9, "a depth of at most 9");
  std::uint32_t leaves = 1;
  for (std::size_t level = 0; level < depth; ++level) leaves *= 10;
  return time_result(run, 1, triangle(leaves), [&] { return walk({split_in_ten}, {1, leaves}); });
}

}  // namespace bench
