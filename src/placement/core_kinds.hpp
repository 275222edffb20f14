#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "takt/topology.hpp"

namespace takt::detail {

/// What is known of one of hwloc's "CPU kinds". It makes a new one for any difference at all, so
/// two cores that boost a little higher are a kind of their own.
struct KindFacts {
  /// "IntelCore", "IntelAtom", "IntelLowPower", or empty.
  std::string core_type{};
  /// Linux's estimate of its speed, of which the fastest core has 1024.
  std::optional<int> capacity{};
  std::optional<int> max_mhz{};
  /// Its place in hwloc's ranking, from 0 for the slowest.
  std::optional<int> rank{};
  /// The sizes of a core's level 1 data cache and level 2 cache, or 0 where the OS does not say.
  std::array<std::uint64_t, 2> inner_cache_bytes{};
};

/// Sorts all the kinds of one machine into performance and efficiency.
std::vector<CoreKind> classify(std::span<const KindFacts> kinds);

}  // namespace takt::detail
