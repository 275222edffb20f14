#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "parallel/open_stripes.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// How a loop is divided among threads. Costs are in ticks, for the whole loop on one thread.
struct LoopPlan {
  /// Chunks of at least this many grains are multiples of it, which keeps the items of a vector or
  /// a cache line together.
  static constexpr std::size_t alignment = 16;
  static constexpr auto unknown_cost = static_cast<double>(roughly(tuning::unknown_loop_cost));

  std::size_t items = 0;
  std::size_t grain = 1;     // in items; only a loop's last grain may be shorter
  std::size_t grains = 0;    // how many the loop has
  std::size_t slots = 0;     // how many threads may take part
  std::size_t threads = 0;   // how many of them are asked to, unless the loop overruns
  std::size_t smallest = 1;  // of the chunks, in grains
  std::size_t largest = 1;
  std::optional<double> cost{};  // as predicted; without one, the plan is never corrected
  bool is_brief = false;         // so it has no use for a thread that would have to wait for a CPU

  /// Begins a plan for `workers` and one more thread, which `size_chunks` ends. `count` is not 0.
  static LoopPlan make(const LoopOptions& options, std::size_t count, int workers) noexcept {
    LoopPlan plan{.items = count, .grain = std::max<std::size_t>(options.grain, 1)};
    plan.grains = plan.grain == 1 ? count : (count - 1) / plan.grain + 1;
    plan.slots = std::min(static_cast<std::size_t>(workers) + 1, plan.grains);
    if (options.max_slots != 0) plan.slots = std::min(plan.slots, options.max_slots);
    plan.threads = plan.slots;
    return plan;
  }

  /// Asks for no more threads than a brief loop can use.
  void limit_threads(double predicted, int cpus) noexcept {
    is_brief = predicted < static_cast<double>(roughly(tuning::longest_brief_loop));
    if (!is_brief) return;
    const double helpers = predicted / static_cast<double>(roughly(tuning::loop_cost_per_helper));
    threads =
        std::min({slots, static_cast<std::size_t>(helpers) + 1, static_cast<std::size_t>(cpus)});
  }

  void size_chunks(std::optional<double> predicted) noexcept {
    cost = predicted;
    const double assumed = predicted.value_or(unknown_cost);
    largest = largest_chunk(assumed, threads);
    smallest =
        std::min(largest, one_of(assumed / static_cast<double>(roughly(tuning::shortest_chunk))));
  }

  /// Threads lose time on each claim, and idle for part of a chunk at the end. The sum is least
  /// when the number of chunks goes with the square root of the cost.
  [[nodiscard]] std::size_t largest_chunk(double whole_cost, std::size_t sharers) const noexcept {
    const double best = std::sqrt(whole_cost * static_cast<double>(sharers) /
                                  static_cast<double>(roughly(tuning::chunk_overhead)));
    return one_of(std::min(best, static_cast<double>(sharers * tuning::most_chunks_per_thread)));
  }

  /// The largest chunk for the rest of the loop, now that `slow` has taken `time`. A chunk counts
  /// as at least the planned size. Its time may be a preemption, or a cost that every chunk pays,
  /// and then each smaller chunk would seem to have slower items and shrink the next one further.
  [[nodiscard]] std::size_t largest_chunk_after(Chunk slow, Ticks time) const noexcept {
    const double part =
        std::max(static_cast<double>(slow.end - slow.begin) / static_cast<double>(items),
                 static_cast<double>(largest) / static_cast<double>(grains));
    return largest_chunk(static_cast<double>(time) / part, slots);
  }

  [[nodiscard]] std::size_t stripes() const noexcept {
    return std::min(threads, OpenStripes::most);
  }

  static std::size_t aligned(std::size_t size) noexcept {
    return size < alignment ? size : size / alignment * alignment;
  }

 private:
  // The size of a chunk, if the loop is cut into so many.
  [[nodiscard]] std::size_t one_of(double chunks) const noexcept {
    const double size =
        static_cast<double>(grains) / std::max(chunks, static_cast<double>(tuning::fewest_chunks));
    return aligned(std::max<std::size_t>(static_cast<std::size_t>(size), 1));
  }
};

}  // namespace takt::detail
