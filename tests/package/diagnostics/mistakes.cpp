// Each macro turns on one mistake. Without any, this compiles.

#include <array>
#include <atomic>
#include <span>
#include <takt/takt.hpp>
#include <vector>

int main() {
  takt::Scheduler scheduler;
#if defined(LAUNCH_WITH_A_PARAMETER)
  scheduler.launch([](int) {});
#elif defined(POST_OF_A_NUMBER)
  scheduler.post({.name = "answer"}, 42);
#elif defined(LAUNCH_RETURNING_A_TASK)
  scheduler.launch([&] { return scheduler.launch([] {}); });
#elif defined(LOOP_WITHOUT_AN_INDEX)
  takt::parallel_for(scheduler, 10, [] {});
#elif defined(CHUNK_LOOP_WITH_AN_INDEX)
  takt::parallel_for_chunks(scheduler, 10, [](int) {});
#elif defined(LOOP_OVER_BITS)
  std::vector<bool> visible(100);
  takt::parallel_for_each(scheduler, visible, [](auto bit) { bit = true; });
#elif defined(SORT_OF_BITS)
  std::vector<bool> visible(100);
  takt::parallel_sort(scheduler, visible);
#elif defined(USE_OF_A_POINTER)
  takt::Scheduler* const pointer = &scheduler;
  const takt::Uses used = takt::writes(pointer);
#elif defined(USE_OF_A_VIEW)
  std::vector<float> column(100);
  const std::span<float> view{column};
  const takt::Uses used = takt::writes_each(view);
#elif defined(USE_OF_A_TEMPORARY)
  const takt::Uses used = takt::reads(std::vector<float>(100));
#elif defined(IMMOVABLE_FROM_A_TEMPORARY)
  using Counters = std::array<std::atomic<int>, 2>;
  for (auto& counter : scheduler.launch([] { return Counters{}; }).get()) ++counter;
#elif defined(IMMOVABLE_AWAITED)
  [](takt::Scheduler& own, takt::Task<std::atomic<int> > task) -> takt::Task<> {
    co_await takt::resume_on(own);
    ++co_await std::move(task);
  }(scheduler, {});
#endif
}
