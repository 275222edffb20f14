// How threads get their contexts, and give them back.

#include <gtest/gtest.h>

#include <functional>
#include <takt/takt.hpp>
#include <thread>

#include "base/counter.hpp"
#include "support/gate.hpp"

namespace takt::detail {
namespace {

// A thread that ends gives its contexts back one by one, and the user's code runs in between.
TEST(ContextTableTest, AnEndingThreadMayPostToASchedulerThatItHasLeft) {
  if (!has_probes) GTEST_SKIP() << "an observer needs probes";
  struct LeaveObserver final : Observer {
    std::function<void()> on_leave;
    void on_thread_leave(const ThreadInfo& /*thread*/) noexcept override { on_leave(); }
  } observer;
  test::Counter runs;
  Scheduler left_first{{.workers = 1}};
  observer.on_leave = [&] { left_first.post([&] { runs.add(); }); };
  Scheduler left_last{{.workers = 0, .observer = &observer}};
  NamedThread game{left_last, "Game"};
  std::thread{[&] {
    game.attach();
    left_first.launch([] {}).wait();
  }}.join();
  runs.await(1);
  EXPECT_EQ(runs.value(), 1);
}

}  // namespace
}  // namespace takt::detail
