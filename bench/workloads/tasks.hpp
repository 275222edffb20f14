#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/contest.hpp"
#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {

/// Independent tasks.
struct Batch {
  std::size_t size = 0;
  /// What each does, if anything, besides proving that it ran.
  std::optional<Work> work{};

  void run(std::size_t task) const;
};

/// Submits a batch's tasks one by one from the calling thread, then waits for them.
using RunBatch = std::function<void(const Batch&)>;

/// Empty tasks, in batches of 1,000. Gives the time a task.
Measures spawn(const Run& run, const RunBatch& run_batch);
/// Tasks of `run.size` nanoseconds each. Gives the time a task.
Measures sweep(const Run& run, const RunBatch& run_batch);

/// Tasks that must each run after the last.
struct Chain {
  std::size_t size = 0;
  alignas(cache_line) std::size_t next = 0;

  void run(std::size_t link);
};

/// Times `run_chain`, which launches the links while earlier ones run, and waits for the last.
Measures chain(const Run& run, const std::function<void(Chain&)>& run_chain);

/// A square of tasks, numbered row by row. Each runs after the one above it and the one to its
/// left.
class Grid {
 public:
  explicit Grid(std::size_t side);

  [[nodiscard]] std::size_t side() const { return side_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  void run(std::size_t cell);

  /// Checks the last corner, and changes the first, so that stale values give a wrong result.
  void verify_and_reseed();

 private:
  std::size_t side_;
  std::vector<std::uint64_t> cells_;
  std::uint64_t seed_ = 1;
  std::uint64_t paths_ = 0;
};

/// Times the pass that `prepare` returns, which runs the grid's tasks. Gives the time a task.
Measures wavefront(const Run& run, const std::function<Pass(Grid&)>& prepare);

/// Submits a batch whose tasks all have two unfinished prerequisites, calls `while_pending`, then
/// lets them run and waits.
using HoldBatch = std::function<void(const Batch&, const Pass& while_pending)>;

/// One cold pass. Gives the `time` and the resident `bytes` a task.
Measures pending(const Run& run, const HoldBatch& hold_batch);

}  // namespace bench
