#include "placement/core_kinds.hpp"

#include <algorithm>
#include <concepts>
#include <functional>

namespace takt::detail {
namespace {

using Figure = std::optional<int> KindFacts::*;

// A step down to less than this share of the next faster kind is a different design of core, and a
// smaller step is binning. Capacity also counts work per cycle, so it spreads wider than frequency.
constexpr double capacity_step = 0.8;
constexpr double frequency_step = 0.9;

bool all_have(std::span<const KindFacts> kinds, Figure figure) {
  return std::ranges::all_of(kinds, [&](const KindFacts& k) { return (k.*figure).has_value(); });
}

// The lowest figure that can be reached from the highest without a large step. None if that is all.
std::optional<int> top_tier(std::span<const KindFacts> kinds, Figure figure, double step) {
  if (!all_have(kinds, figure)) return std::nullopt;
  std::vector<int> figures;
  for (const KindFacts& kind : kinds) figures.push_back(*(kind.*figure));
  std::ranges::sort(figures, std::greater{});
  const auto edge =
      std::ranges::adjacent_find(figures, [&](int high, int low) { return low < high * step; });
  return edge == figures.end() ? std::nullopt : std::optional{*edge};
}

std::vector<CoreKind> fast_if(std::span<const KindFacts> kinds,
                              std::predicate<const KindFacts&> auto fast) {
  std::vector<CoreKind> result;
  for (const KindFacts& kind : kinds) {
    result.push_back(fast(kind) ? CoreKind::performance : CoreKind::efficiency);
  }
  return result;
}

}  // namespace

std::vector<CoreKind> classify(std::span<const KindFacts> kinds) {
  // Besides IntelAtom there is IntelLowPower, which is slower still.
  if (std::ranges::all_of(kinds,
                          [](const KindFacts& k) { return k.core_type.starts_with("Intel"); })) {
    return fast_if(kinds, [](const KindFacts& k) { return k.core_type == "IntelCore"; });
  }
  if (const auto least = top_tier(kinds, &KindFacts::capacity, capacity_step)) {
    return fast_if(kinds, [&](const KindFacts& k) { return k.capacity >= least; });
  }
  if (const auto least = top_tier(kinds, &KindFacts::max_mhz, frequency_step)) {
    return fast_if(kinds, [&](const KindFacts& k) { return k.max_mhz >= least; });
  }
  // One capacity for all says nothing: Linux also reports that when it does not know.
  if (all_have(kinds, &KindFacts::max_mhz) ||
      (kinds.size() > 1 && all_have(kinds, &KindFacts::capacity))) {
    return fast_if(kinds, [](const KindFacts&) { return true; });
  }
  // Windows gives classes without figures. A middle class counts as fast if its cores have the
  // design of the fastest, which shows in their caches.
  if (kinds.size() > 1 && all_have(kinds, &KindFacts::rank)) {
    const KindFacts& fastest = *std::ranges::max_element(kinds, {}, &KindFacts::rank);
    return fast_if(kinds, [&](const KindFacts& k) {
      return k.rank > 0 && k.inner_cache_bytes == fastest.inner_cache_bytes;
    });
  }
  std::vector<CoreKind> unknown(kinds.size(), CoreKind::unknown);
  return unknown;
}

}  // namespace takt::detail
