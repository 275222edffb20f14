#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "harness/contest.hpp"

namespace bench {

using Numbers = std::span<std::uint32_t>;

/// Times `running_sums`, an inclusive scan of four million numbers from `input` into `output`.
Measures scan(const Run& run,
              const std::function<void(Numbers input, Numbers output)>& running_sums);

/// Times `sort_numbers` on half a million random numbers.
Measures sort(const Run& run, const std::function<void(Numbers)>& sort_numbers);

}  // namespace bench
