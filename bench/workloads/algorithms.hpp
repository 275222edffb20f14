#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "harness/contest.hpp"

namespace bench {

using Numbers = std::span<std::uint32_t>;

/// Returns `sum` plus the input from `begin` up to `end`.
std::uint32_t add_up(Numbers input, std::size_t begin, std::size_t end, std::uint32_t sum);
/// The same, and writes each sum on the way to `output`.
std::uint32_t write_sums(Numbers input, Numbers output, std::size_t begin, std::size_t end,
                         std::uint32_t sum);

/// Times `running_sums`, an inclusive scan of four million numbers from `input` into `output`.
Measures scan(const Run& run,
              const std::function<void(Numbers input, Numbers output)>& running_sums);

/// Times `sort_numbers` on half a million random numbers.
Measures sort(const Run& run, const std::function<void(Numbers)>& sort_numbers);

}  // namespace bench
