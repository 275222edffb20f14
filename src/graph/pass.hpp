#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "base/atomic.hpp"
#include "graph/band.hpp"
#include "graph/costs.hpp"
#include "graph/gathering.hpp"
#include "graph/loop_caller.hpp"
#include "graph/ranges.hpp"
#include "parallel/invitations.hpp"
#include "takt/detail/function_ref.hpp"

namespace takt::detail {

/// One trip over the items, for one or more loops of a band. Each thread claims ranges, and takes a
/// range through all the loops in *strips* that fit its cache. Every loop has a pass, which is used
/// in the runs in which that loop is the first of those that go together.
class alignas(cache_line) Pass {
 public:
  /// `storage` is for its ranges.
  void set_up(LoopNode& leader, std::span<RangeTable::Range> storage) noexcept {
    leader_ = &leader;
    ranges_.set_storage(storage);
  }

  /// Before a run. Relaxed: the run's first job publishes it.
  void reset() noexcept { is_open_.store(false, relaxed); }
  [[nodiscard]] bool is_open() const noexcept { return is_open_.load(seq_cst); }

  /// Cuts the items for loops of which its leader is the first. With `is_alone`, no helper is
  /// likely to come.
  void open(const LoopCaller& caller, const Gathered& gathered, bool is_alone) noexcept;

  [[nodiscard]] LoopNode& leader() const noexcept { return *leader_; }
  [[nodiscard]] LoopSet loops() const noexcept { return loops_; }

  /// Runs ranges until none is left, and calls `invite` with a number of threads to bring in. True
  /// if the pass has thereby ended.
  [[nodiscard]] bool work(const LoopCaller& caller, FunctionRef<void(std::size_t)> invite) noexcept;
  /// The `complete_after` children of one of its chunks have ended. True if the pass has too.
  [[nodiscard]] bool children_ended(const LoopNode& loop, Status status) noexcept;
  /// Once it has ended.
  void note_costs(GraphCosts& costs) const noexcept;

 private:
  class Participant;

  [[nodiscard]] std::size_t count_ranges(double cost) const noexcept;
  [[nodiscard]] std::size_t size_strips(double cost_per_call_and_item) const noexcept;
  [[nodiscard]] bool finish(std::size_t parts) noexcept;

  LoopNode* leader_ = nullptr;
  RangeTable ranges_;

  // Set as it opens.
  LoopSet loops_ = 0;
  LoopShape shape_;
  std::size_t threads_ = 1;
  std::size_t strip_ = 0;  // in items
  Atomic<bool> is_open_{false};

  // Each thread writes these as it comes and goes.
  alignas(cache_line) Atomic<std::size_t> slots_taken_{0};
  Atomic<std::size_t> unfinished_{0};  // ranges, and children that it waits for
  Atomic<Ticks> work_{0};
  std::optional<Invitations> invitations_;
};

}  // namespace takt::detail
