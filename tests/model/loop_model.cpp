// Loops and joins. Each round reuses the descriptor and the stack of the last, while its helpers
// may still be on their way.

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "parallel/prediction.hpp"
#include "scheduler.hpp"
#include "takt/detail/thread_control.hpp"

namespace takt::model::loop {
namespace {

using Counts = std::array<int, 3>;
constexpr Counts once_each{1, 1, 1};

void count_slowly(int& count) {
  dawdle();
  ++count;
}

MODEL(loop, a_late_helper_never_touches_the_next_loop, 400) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    Counts counts{};
    parallel_for(scheduler, counts.size(), [&](std::size_t at) { count_slowly(counts[at]); });
    expect(counts == once_each);
  });
}

MODEL(loop, a_loop_that_overruns_invites_no_more_threads_than_it_has_slots, 100) {
  constexpr std::size_t items = 64;
  constexpr std::size_t slots = 3;
  Scheduler scheduler{with_workers(3)};
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  const LoopOptions options{.max_slots = slots};
  std::array<int, items> counts{};
  std::array<int, slots> chunks{};
  const std::size_t slow = choose(items);
  const auto body = [&](Chunk chunk) {
    expect(chunk.slot < slots);
    ++chunks[chunk.slot];
    for (std::size_t at = chunk.begin; at != chunk.end; ++at) ++counts[at];
    if (slow < chunk.begin || slow >= chunk.end) return;
    const auto until = detail::os::Clock::now() + 2 * detail::tuning::loop_overrun;
    while (detail::os::Clock::now() < until) {
    }
    dawdle();
  };
  // It is predicted to need no helper, or one.
  const detail::Prediction prediction{runtime.context(), options,
                                      detail::LoopPlan::make(options, items, 3),
                                      detail::ChunkFn{body}.type_id(), 0};
  prediction.note(choose(2) * detail::roughly(detail::tuning::loop_cost_per_helper));
  parallel_for_chunks(scheduler, options, items, body);
  expect(std::ranges::count(counts, 1) == items);
}

MODEL(loop, an_exception_reaches_the_caller, 200) {
  Scheduler scheduler{with_workers(2)};
  repeat([&] {
    const auto fail = [](std::size_t) {
      dawdle();
      throw 1;
    };
    expect(detail::guarded([&] { parallel_for(scheduler, 3, fail); }) != nullptr);
  });
}

MODEL(loop, a_launched_loop_ends_with_its_last_chunk, 200) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    Counts counts{};
    const Task<> task = launch_for(scheduler, counts.size(), [&](Chunk chunk) {
      for (std::size_t at = chunk.begin; at != chunk.end; ++at) count_slowly(counts[at]);
    });
    dawdle();
    expect(task.wait() == Status::done && counts == once_each);
  });
}

MODEL(loop, each_branch_of_nested_joins_runs_once, 400) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    Counts counts{};
    const auto counter = [&](std::size_t at) {
      return [&counts, at] { count_slowly(counts[at]); };
    };
    join(scheduler, counter(0), [&] { join(scheduler, counter(1), counter(2)); });
    expect(counts == once_each);
  });
}

MODEL(loop, a_caller_helps_a_thief_that_is_newer_than_the_join, 200) {
  Scheduler scheduler{with_workers(0)};
  scheduler.set_spin(std::chrono::nanoseconds{1});
  const Thread resizer{[&] { scheduler.set_workers(1); }};
  Atomic<bool> taken{false};
  const auto until_taken = [&] {
    while (!taken.load(detail::relaxed)) yield();
  };
  join(scheduler, until_taken, [&] {
    taken.store(true, detail::relaxed);
    dawdle();
  });
}

MODEL(loop, a_branch_is_taken_while_the_other_blocks, 200) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    Latch ran;
    join(scheduler, [&] { ran.wait(); }, [&] { ran.count_down(); });
  });
}

// Deep enough that the last forks are private, and not announced.
void nest_until_taken(Scheduler& scheduler, int depth) {
  if (depth != 0) return join(scheduler, [&] { nest_until_taken(scheduler, depth - 1); }, [] {});
  Latch ran;
  join(scheduler, [&] { ran.wait(); }, [&] { ran.count_down(); });
}

MODEL(loop, a_private_branch_is_taken_while_the_other_blocks, 300) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] { nest_until_taken(scheduler, 3 + static_cast<int>(choose(2))); });
}

}  // namespace
}  // namespace takt::model::loop
