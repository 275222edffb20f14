#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
#include "parallel/open_stripes.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// A pass's items, cut into ranges that threads claim. The table remembers what each range cost,
/// and the next cut follows that: dear stretches are cut finer, and the dearest ranges start first.
class RangeTable {
 public:
  struct Range {
    std::size_t end = 0;  // it begins where the one before it ends
    float cost = 0;       // in ticks: as predicted, until the thread that ran it has measured it
    std::uint16_t early = 0;  // not about this range: the table's list of those that start first
    Atomic<bool> is_claimed{false};
  };

  /// What to cut.
  struct Request {
    std::size_t items;
    std::size_t grain;    // ranges begin at multiples of it
    std::size_t ranges;   // at most
    std::size_t threads;  // that will share them
  };

  /// `storage` has room for 1 to `tuning::most_ranges`.
  void set_storage(std::span<Range> storage) noexcept { ranges_ = storage; }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// What an item cost in the last run, or 0 if that is not known.
  [[nodiscard]] double cost_per_item() const noexcept;
  /// The predicted cost of the dearest range.
  [[nodiscard]] float longest() const noexcept { return longest_; }

  /// Begins a run. No items make one empty range.
  void cut(const Request& request) noexcept;

  /// One thread's way through the ranges: the early ones, then forwards through its own stripe, and
  /// then backwards through the others. So a thread keeps the same items from run to run, and loses
  /// only the end of its stripe to a neighbour.
  class Walk {
   public:
    /// Its own stripe is number `stripe` of `stripes`.
    Walk(RangeTable& table, std::size_t stripe, std::size_t stripes) noexcept
        : table_(&table),
          stripe_(stripe),
          parts_(std::min(stripes, OpenStripes::most)),
          are_parts_stripes_(parts_ == stripes),
          tour_(table.open_, parts_),
          next_(table.size_ * stripe / stripes),
          end_(table.size_ * (stripe + 1) / stripes) {}

    /// Claims the next range, and sets the chunk's bounds. False when all have been claimed.
    bool next(Chunk& chunk) noexcept;
    /// Says what the range that was claimed last has cost.
    void note(Ticks cost) const noexcept { claimed_->cost = static_cast<float>(cost); }

   private:
    [[nodiscard]] std::optional<std::size_t> next_index() noexcept;

    const RangeTable* table_;
    std::size_t stripe_;
    std::size_t parts_;  // in which it looks at the others' ranges: their stripes, unless too many
    bool are_parts_stripes_;
    OpenStripes::Tour tour_;
    std::size_t early_ = 0;            // how many of the early ranges it has looked at
    std::optional<std::size_t> part_;  // that it is in, once it has left its own stripe
    std::size_t next_;                 // these bound the ranges there that it has yet to look at
    std::size_t end_;
    Range* claimed_ = nullptr;
  };

 private:
  class Profile;

  void cut_evenly(const Request& request, std::size_t count) noexcept;
  void cut_by_weight(const Request& request, std::size_t count, const Profile& profile) noexcept;
  void append(std::size_t end) noexcept;
  void predict(const Request& request, const Profile& profile) noexcept;

  std::span<Range> ranges_;
  std::size_t size_ = 0;
  std::size_t early_count_ = 0;
  float longest_ = 0;
  alignas(cache_line) OpenStripes open_;
};

}  // namespace takt::detail
