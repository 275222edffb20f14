// Each thread that a program makes takt start is refused in turn.

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <optional>
#include <string_view>
#include <takt/takt.hpp>

#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace {
// One start is refused when this reaches 0.
std::atomic<int> starts_granted = -1;
}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's --wrap chooses the names
extern "C" decltype(pthread_create) __real_pthread_create;
extern "C" int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                     void* (*main)(void*), void* argument) {
  return starts_granted-- == 0 ? EAGAIN : __real_pthread_create(thread, attributes, main, argument);
}
// NOLINTEND(readability-identifier-naming)

#if defined(__cpp_exceptions)

namespace takt::test {
namespace {

class ThreadFaultTest : public ConfigTest {
 protected:
  /// A refusal must name its cause, and leave things so that a second try works.
  void retrying(const auto& step, const auto& check_unchanged) {
    try {
      step();
    } catch (const Error& error) {
      ++errors;
      EXPECT_TRUE(std::string_view{error.what()}.starts_with("takt: cannot start")) << error.what();
      check_unchanged();
      step();
    }
  }

  void start_every_kind_of_thread() {
    Config settings = config();
    settings.on_thread_start = [this](const ThreadInfo&) { ++alive; };
    settings.on_thread_end = [this](const ThreadInfo&) { --alive; };
    std::optional<Scheduler> made;
    retrying([&] { made.emplace(settings); }, [&] { EXPECT_EQ(alive, 0); });
    Scheduler& scheduler = *made;

    Task<> timer;
    retrying([&] { timer = delay(scheduler, std::chrono::milliseconds{1}); }, [] {});
    retrying([&] { scheduler.set_workers(workers() + 2); },
             [&] { EXPECT_EQ(scheduler.workers(), workers()); });
    EXPECT_EQ(timer.wait(), Status::done);

    NamedThread render{scheduler, "Render"};
    const Task<> queued = render.launch([] {});
    retrying([&] { render.start(); }, [&] { EXPECT_EQ(queued.status(), Status::pending); });
    EXPECT_EQ(queued.wait(), Status::done);

    const Task<> blocking = scheduler.launch([] { const BlockingScope scope; });
    await([&] { return blocking.status() == Status::done; });
  }

  std::atomic<int> alive = 0;
  int errors = 0;
};
TAKT_SUITE(OutOfThreads, ThreadFaultTest, 0, 8);

TEST_P(OutOfThreads, EachRefusalIsReportedAndLeavesTheSchedulerUsable) {
  int refusals = 0;
  for (;; ++refusals) {
    starts_granted = refusals;
    start_every_kind_of_thread();
    EXPECT_EQ(alive, 0);
    if (starts_granted.exchange(-1) >= 0) break;
  }
  EXPECT_EQ(refusals, workers() + 5) << "two more workers, the timer, Render and a standby thread";
  EXPECT_EQ(errors + log.count(LogLevel::warning, "standby"), refusals);
}

}  // namespace
}  // namespace takt::test

#endif
