#pragma once

// Every kind of waiting thread and every kind of wait, for tests of the rule that they share.

#include <optional>
#include <string_view>

#include "contract.hpp"

namespace takt::test {

using Action = std::function<void()>;

/// Two tasks that can end only if two threads run them at the same time.
class Rendezvous {
 public:
  void meet() {
    arrived_.add();
    arrived_.await(2);
  }
  [[nodiscard]] auto side() {
    return [this] { meet(); };
  }

 private:
  Counter arrived_;
};

/// A coroutine that moves to the pool and awaits `task` there.
inline Task<> awaiting(Scheduler& scheduler, Task<> task) {
  co_await resume_on(scheduler);
  co_await task;
}

/// A way to submit `body` to the pool, call `meanwhile`, and then wait for `body`.
struct KindOfWait {
  const char* name;
  void (*play)(Scheduler& scheduler, const Action& body, const Action& meanwhile);
};
const std::vector<KindOfWait>& every_kind_of_wait();

/// Returns once `explain_waits` lists `count` threads, which are then asleep in their waits.
void await_sleepers(const Scheduler& scheduler, int count = 1);

/// For tests in which no standby thread may do a waiter's work for it.
class WaitersTest : public ConfigTest {
 protected:
  [[nodiscard]] Config without_standby();
  /// Plays `scenario` on each kind of thread that can wait, while all workers but `spare` are held.
  void on_every_kind_of_thread(int spare, const std::function<void(Scheduler&)>& scenario);
};

/// Game is attached to the test's thread, and has no worker or standby thread to help it.
class LoneGameTest : public WaitersTest {
 protected:
  LoneGameTest() { game.attach(); }

  Scheduler scheduler{without_standby()};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  BusyWorkers busy{scheduler};
};

}  // namespace takt::test
