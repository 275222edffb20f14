// Whole passes of trimming over a scheduler, without waiting for the clock.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <takt/takt.hpp>
#include <vector>

#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "exec/trimmer.hpp"
#include "support/counting_resource.hpp"

namespace takt::detail {
namespace {

Context& context_in(Scheduler& scheduler) {
  Runtime& runtime = Access::impl(scheduler);
  return runtime.context();
}

void make_pass(Scheduler& scheduler) {
  Context& context = context_in(scheduler);
  const EntryScope entry{context};
  for (TrimPass pass; pass.step(context);) {
  }
}

// The frame grows the arena, a deque that can be trimmed, the timers' heap and a named queue.
TEST(TrimPassTest, ALargeSteadyFrameAllocatesNothingFromOnePeriodToTheNext) {
  test::CountingResource memory;
  Scheduler scheduler{{.workers = 0, .memory = &memory}};
  NamedThread game{scheduler, "Game"};
  game.attach();
  const auto frame = [&] {
    TaskGroup group{scheduler};
    for (std::size_t count = 0; count <= tuning::deque_slots_kept; ++count)
      group.post([&game, state = std::array<char, 200>{}] {
        game.post([state] { static_cast<void>(state); });
      });
    std::vector<Task<>> timers(16 * tuning::timers_kept);
    for (Task<>& timer : timers) timer = delay(scheduler, std::chrono::hours{1});
    for (const Task<>& timer : timers) timer.cancel();
    group.wait();
    game.pump();
    make_pass(scheduler);
  };
  for (int count = 0; count < 4; ++count) frame();
  const std::size_t allocations = memory.allocations();
  for (int count = 0; count < 4; ++count) frame();
  EXPECT_EQ(memory.allocations(), allocations);
}

std::size_t entries_left_by_a_cancelled_task(const Config& config) {
  Scheduler scheduler{config};
  scheduler.launch([] {}).cancel();
  make_pass(scheduler);
  return context_in(scheduler).run_queues.tasks(Priority::normal).size();
}

TEST(TrimPassTest, StaleEntriesAreDroppedButNotUnderASeed) {
  EXPECT_EQ(entries_left_by_a_cancelled_task({.workers = 0}), 0U);
  if (has_probes) {
    EXPECT_EQ(entries_left_by_a_cancelled_task({.workers = 0, .shuffle_seed = 1}), 1U);
  }
}

}  // namespace
}  // namespace takt::detail
