#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "base/atomic.hpp"
#include "base/ticks.hpp"
#include "base/tuning.hpp"

namespace takt::detail {

/// What an item cost in each of the loops that one thread has called lately. A cost rises at once
/// and falls slowly, since it does less harm to share a light loop than to keep a heavy one.
///
/// Whichever thread ends a launched loop notes its cost. Relaxed: a race only costs accuracy.
class LoopCosts {
 public:
  /// A hash of what tells one loop from another.
  class Key {
   public:
    Key(std::initializer_list<std::uintptr_t> parts) noexcept {
      constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
      std::uint64_t hash = 0;
      for (const std::uintptr_t part : parts) hash = (hash ^ (hash >> 32) ^ part) * golden_ratio;
      set_ = static_cast<std::size_t>(hash >> (64 - set_bits));
      tag_ = static_cast<std::uint32_t>(hash >> (32 - set_bits)) | 1U;
    }

   private:
    friend LoopCosts;
    std::size_t set_;
    std::uint32_t tag_;  // never 0, which marks an empty entry
  };

  /// How many ticks `items` would take on one thread, if the loop is remembered.
  [[nodiscard]] std::optional<double> predict(Key key, std::size_t items) const noexcept {
    for (const Place& place : sets_[key.set_]) {
      if (const Entry entry = read(place); entry.tag == key.tag_)
        return static_cast<double>(entry.item_cost) * static_cast<double>(items);
    }
    return std::nullopt;
  }

  /// A call's `items` took `cost` ticks, summed over its threads.
  void note(Key key, std::size_t items, Ticks cost) noexcept {
    const float item_cost = static_cast<float>(cost) / static_cast<float>(items);
    Set& set = sets_[key.set_];
    for (Place& place : set) {
      if (const Entry entry = read(place); entry.tag == key.tag_)
        return write(place,
                     {key.tag_, std::max(item_cost, entry.item_cost * tuning::loop_cost_decay)});
    }
    for (std::size_t at = set.size() - 1; at != 0; --at) write(set[at], read(set[at - 1]));
    write(set.front(), {key.tag_, item_cost});
  }

 private:
  struct Entry {
    std::uint32_t tag;
    float item_cost;
  };
  using Place = Atomic<std::uint64_t>;

  static Entry read(const Place& place) noexcept {
    return std::bit_cast<Entry>(place.load(relaxed));
  }
  static void write(Place& place, Entry entry) noexcept {
    place.store(std::bit_cast<std::uint64_t>(entry), relaxed);
  }

  // A set-associative cache of 256 loops. A full set forgets its oldest entry.
  using Set = std::array<Place, 4>;
  static constexpr unsigned set_bits = 6;

  std::array<Set, std::size_t{1} << set_bits> sets_{};
};

}  // namespace takt::detail
