#include "workloads/algorithms.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "harness/timing.hpp"

namespace bench {
namespace {

std::vector<std::uint32_t> random_numbers(std::size_t count) {
  std::minstd_rand random;  // Unseeded, so the same for every contestant.
  std::vector<std::uint32_t> numbers(count);
  std::ranges::generate(numbers, [&] { return static_cast<std::uint32_t>(random()); });
  return numbers;
}

}  // namespace

std::uint32_t add_up(Numbers input, std::size_t begin, std::size_t end, std::uint32_t sum) {
  for (std::size_t i = begin; i < end; ++i) sum += input[i];
  return sum;
}

std::uint32_t write_sums(Numbers input, Numbers output, std::size_t begin, std::size_t end,
                         std::uint32_t sum) {
  for (std::size_t i = begin; i < end; ++i) output[i] = sum += input[i];
  return sum;
}

Measures scan(const Run& run, const std::function<void(Numbers, Numbers)>& running_sums) {
  std::vector<std::uint32_t> input = random_numbers(run.size_or(4'000'000, 50'000));
  std::vector<std::uint32_t> expected(input.size());
  std::vector<std::uint32_t> output(input.size());
  std::inclusive_scan(input.begin(), input.end(), expected.begin());
  return time_passes(
      run, 1, [&] { running_sums(input, output); },
      [&] {
        check(output == expected, "the running sums");
        std::ranges::fill(output, 0);
      });
}

Measures sort(const Run& run, const std::function<void(Numbers)>& sort_numbers) {
  const std::vector<std::uint32_t> input = random_numbers(run.size_or(500'000, 20'000));
  std::vector<std::uint32_t> expected = input;
  std::vector<std::uint32_t> numbers = input;
  std::ranges::sort(expected);
  return time_passes(
      run, 1, [&] { sort_numbers(numbers); },
      [&] {
        check(numbers == expected, "the same numbers, in order");
        numbers = input;
      });
}

}  // namespace bench
