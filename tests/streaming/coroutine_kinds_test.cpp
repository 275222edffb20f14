// Member functions as coroutines, and a program's own coroutine type awaiting tasks.

#include <coroutine>
#include <optional>
#include <string>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(MemberCoroutine, GameTest, 0, 2);
TAKT_SUITE(GuestCoroutine, GameTest, 0, 8);

class Loader {
 public:
  explicit Loader(Scheduler& scheduler) : scheduler_(scheduler) {}

  Scheduler& scheduler() { return scheduler_; }

  Task<int> load(int extra) {
    const auto read = [this] { return base_; };
    co_return co_await scheduler_.launch(read) + extra;
  }
  Task<int> load_on(Scheduler& other) {
    co_await resume_on(other);
    co_return ++base_;
  }

 private:
  Scheduler& scheduler_;
  int base_ = 40;
};

/// Starts at once, and is destroyed with its owner.
class Guest {
 public:
  // NOLINTBEGIN(readability-identifier-naming, *-to-static): the language asks for these
  struct promise_type {
    Guest get_return_object() {
      return Guest{std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { was_thrown_out = true; }

    bool was_thrown_out = false;
  };
  // NOLINTEND(readability-identifier-naming, *-to-static)

  Guest(Guest&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Guest& operator=(Guest&&) = delete;
  ~Guest() {
    if (frame_) frame_.destroy();
  }

  [[nodiscard]] bool is_done() const { return frame_.done(); }
  [[nodiscard]] bool was_thrown_out() const { return frame_.promise().was_thrown_out; }

 private:
  explicit Guest(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

Guest append(Task<std::string> task, std::string& text) {
  text += co_await task;
  text += co_await std::move(task);
}

TEST_P(MemberCoroutine, FindsItsClassesSchedulerUnlessItIsGivenOne) {
  Scheduler other{{.workers = 1}};
  Loader loader{scheduler};
  EXPECT_EQ(loader.load(2).get(), 42);
  EXPECT_EQ(loader.load_on(other).get(), 41);
}

TEST_P(GuestCoroutine, ResumesOnTheNamedThreadOnWhichItWasSuspended) {
  const Promise<std::string> promise{scheduler};
  std::string text;
  const Guest guest = append(promise.task(), text);
  on_foreign_threads(1, [&](int) { promise.set_value("ab"); });
  EXPECT_FALSE(guest.is_done());
  game.pump();
  EXPECT_TRUE(guest.is_done());
  EXPECT_EQ(text, "abab");
}

TEST_P(GuestCoroutine, OtherwiseResumesInThePool) {
  const Promise<std::string> promise{scheduler};
  std::string text;
  const Task<Guest> guest = scheduler.launch([&] { return append(promise.task(), text); });
  guest.wait();
  promise.set_value("ab");
  scheduler.shutdown();
  EXPECT_TRUE(guest.get().is_done());
  EXPECT_EQ(text, "abab");
}

TEST_P(GuestCoroutine, MayBeAwaitedByATaktCoroutineThatIsWaitedFor) {
  // It starts a guest, which resumes the awaiting coroutine as its last step.
  struct ThroughGuest : std::suspend_always {
    Task<> task;
    std::optional<Guest>* guest;

    static Guest relay(Task<> first, std::coroutine_handle<> next) {
      co_await first;
      next.resume();
    }
    void await_suspend(std::coroutine_handle<> outer) const { guest->emplace(relay(task, outer)); }
  };
  const auto outer = [](Scheduler& own, ThroughGuest& awaitable, bool has_step) -> Task<int> {
    if (has_step) co_await delay(own, 1ms);
    co_await awaitable;
    co_return 7;
  };
  for (const bool has_step : {false, true}) {
    std::optional<Guest> guest;
    ThroughGuest awaitable{{}, game.launch(after(delay(scheduler, 3ms)), nothing), &guest};
    EXPECT_EQ(outer(scheduler, awaitable, has_step).get(), 7);
  }
}

TEST_P(GuestCoroutine, MayBeDestroyedWhileItIsSuspended) {
  for (const bool is_queued : {false, true}) {
    const Promise<std::string> promise{scheduler};
    std::string text;
    {
      const Guest guest = append(promise.task(), text);
      if (is_queued) promise.set_value("ab");
    }
    promise.set_value("ab");
    game.pump();
    EXPECT_EQ(text, "");
  }
}

#if defined(__cpp_exceptions)
TEST_P(GuestCoroutine, IsThrownOutIfItsTaskOrItsResumptionIsCancelled) {
  const Event never{scheduler};
  const Promise<std::string> promise{scheduler};
  std::string text;
  const Guest cancelled =
      append(scheduler.launch(after(never), [] { return std::string{"a"}; }), text);
  const Guest refused = append(promise.task(), text);
  never.cancel();
  game.pump();
  EXPECT_TRUE(cancelled.was_thrown_out());
  promise.set_value("b");
  scheduler.shutdown({.cancel = true});
  EXPECT_TRUE(refused.was_thrown_out());
  EXPECT_EQ(text, "");
}
#endif

}  // namespace
}  // namespace takt::test
