// GoogleTest does not compile among these macros, so this is a plain program.

#include "platform_macros.hpp"

// Generated: it includes each public header.
#include "every_header.hpp"

#if !defined(min) || !defined(max) || !defined(near) || !defined(far) || !defined(small) || \
    !defined(ERROR) || !defined(Status) || !defined(None) || !defined(Bool) ||              \
    !defined(Success) || !defined(forever) || !defined(slots) || !defined(signals) ||       \
    !defined(emit)
#error "a header has removed one of its user's macros"
#endif
static_assert(min(1, 2) == 1 && max(1, 2) == 2 && std::is_same_v<Status, int>);

// docs/building.md quotes these.
using TaskStatus = decltype(takt::Task<>{}.status());
constexpr takt::Duration no_limit = (std::chrono::hours::max)();

int main() {
  takt::Scheduler scheduler{{.workers = 1}};
  std::array<int, 3> numbers{3, 1, 2};
  const takt::Task<> task = scheduler.launch([&] { takt::parallel_sort(scheduler, numbers); });
  const bool waits_for_ever = no_limit == takt::Config{}.watchdog;
  forever {
    const bool is_done = task.wait_for(no_limit) == TaskStatus::done;
    return waits_for_ever && is_done && numbers == std::array{1, 2, 3} ? 0 : 1;
  }
}
