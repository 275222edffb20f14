// takt moves threads between CPUs, and leaves every affinity mask as it was given.

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <set>
#include <takt/detail/thread_control.hpp>

#include "waiters.hpp"

namespace takt::test {
namespace {

using Cpus = std::set<int>;

Cpus cpus_in(const cpu_set_t* mask, std::size_t size) {
  Cpus cpus;
  for (std::size_t cpu = 0; cpu < size * CHAR_BIT; ++cpu) {
    if (CPU_ISSET_S(cpu, size, mask)) cpus.insert(static_cast<int>(cpu));
  }
  return cpus;
}

Cpus mask_of(pid_t thread) {
  cpu_set_t mask{};
  sched_getaffinity(thread, sizeof mask, &mask);
  return cpus_in(&mask, sizeof mask);
}

// As another program would, so the spy does not see it.
void set_mask(pid_t thread, const Cpus& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(static_cast<std::size_t>(cpu), &mask);
  ASSERT_EQ(syscall(SYS_sched_setaffinity, thread, sizeof mask, &mask), 0);
}

// Sees each of takt's calls of `sched_setaffinity`.
class Spy {
 public:
  /// Called after a mask has been narrowed, on the thread that did it, and once only.
  using Hook = std::function<void(const Cpus& narrow)>;

  static Spy& get() {
    static Spy spy;
    return spy;
  }

  void reset(Cpus whole) {
    const std::scoped_lock lock{mutex_};
    whole_ = std::move(whole);
    calls_ = error_ = 0;
    hook_ = {};
  }
  void refuse_with(int error) { error_ = error; }
  void on_narrowing(pid_t thread, Hook hook) {
    const std::scoped_lock lock{mutex_};
    thread_ = thread;
    hook_ = std::move(hook);
  }
  [[nodiscard]] int calls() const { return calls_; }

  int set_affinity(pid_t thread, std::size_t size, const cpu_set_t* mask) {
    ++calls_;
    if (error_ != 0) return errno = error_, -1;
    const auto result = static_cast<int>(syscall(SYS_sched_setaffinity, thread, size, mask));
    const Cpus cpus = cpus_in(mask, size);
    std::unique_lock lock{mutex_};
    if (!hook_ || thread != thread_ || cpus == whole_) return result;
    const Hook hook = std::exchange(hook_, {});
    lock.unlock();
    hook(cpus);
    return result;
  }

 private:
  std::atomic<int> calls_ = 0;
  std::atomic<int> error_ = 0;
  std::mutex mutex_;  // guards the rest
  Cpus whole_;
  pid_t thread_ = 0;
  Hook hook_;
};

class Migrating : public testing::Test {
 protected:
  void SetUp() override {
    if (whole.size() < 2 || detail::default_workers() + 1 < static_cast<int>(whole.size()))
      GTEST_SKIP() << "needs two CPUs, and no quota";
    spy.reset(whole);
  }
  void TearDown() override { set_mask(gettid(), whole); }

  static pid_t worker_of(const Scheduler& scheduler) {
    return static_cast<pid_t>(scheduler.threads().front().os_id);
  }

  // Has the worker run a task, once it has had time to fall asleep.
  static void wake_worker(Scheduler& scheduler) {
    let_others_run();
    watch(scheduler.launch(nothing));
  }

  // Holds `scheduler`'s worker in a task that Game waits for, inside a frame, until Game has pulled
  // it. A thread that is blocked looks like one that has been preempted. `in_task` then runs on the
  // worker, while its mask is still narrow.
  void play_rescue(Scheduler& scheduler, const KindOfWait& wait, const Action& in_task) {
    const Frame frame{scheduler, {.budget = 1h}};
    Gate started;
    Gate pulled;
    Gate acted;
    const Action body = [&] {
      started.open();
      pulled.wait();
      in_task();
      acted.open();
    };
    wait.play(scheduler, body, [&] {
      started.wait();
      spy.on_narrowing(worker_of(scheduler), [&](const Cpus& narrow) {
        EXPECT_EQ(narrow.size(), 1U);
        pulled.open();
        acted.wait();
      });
    });
  }

  Spy& spy = Spy::get();
  const Cpus whole = mask_of(0);
};

TEST_F(Migrating, AWorkerIsWokenOffTheCpuOfTheThreadThatGoesOn) {
  Scheduler scheduler{{.workers = 1}};
  const int own = *whole.begin();
  set_mask(gettid(), {own});
  std::atomic<bool> is_kept_off = false;
  while (!is_kept_off) {
    spy.on_narrowing(worker_of(scheduler), [&, waker = gettid()](const Cpus& narrow) {
      if (gettid() != waker) return;
      EXPECT_FALSE(narrow.contains(own));
      is_kept_off = true;
    });
    wake_worker(scheduler);
  }
  const Task<Cpus> seen = scheduler.launch([] { return mask_of(0); });
  watch(seen);
  EXPECT_EQ(seen.get(), whole);
}

TEST_F(Migrating, AStandbyThreadIsWokenOnTheCpuThatIsLent) {
  Scheduler scheduler{{.workers = 1}};
  const int own = *whole.begin();
  std::atomic<bool> is_handed_over = false;
  while (!is_handed_over) {
    Gate hold;
    const Task<> awaited = scheduler.launch([&] { hold.wait(); });
    hold.await_arrivals();
    const Task<pid_t> other = scheduler.launch([&] { return hold.open(), gettid(); });
    awaited.get();
    set_mask(gettid(), {own});  // not before, as the standby thread would inherit it
    set_mask(other.get(), whole);
    let_others_run();
    spy.on_narrowing(other.get(), [&](const Cpus& narrow) {
      if (narrow == Cpus{own}) is_handed_over = true;
    });
  }
  const detail::MigrationPause pause;
  EXPECT_EQ(mask_of(worker_of(scheduler)), whole);
}

TEST_F(Migrating, InAFrameEveryKindOfWaitRescuesAThreadThatStandsStill) {
  Scheduler scheduler{{.workers = 1}};
  for (const KindOfWait& wait : every_kind_of_wait()) {
    play_rescue(scheduler, wait, nothing);
    const detail::MigrationPause pause;
    EXPECT_EQ(mask_of(worker_of(scheduler)), whole) << wait.name;
  }
}

TEST_F(Migrating, InAFrameAnIdleWorkerRescuesANamedThreadThatStandsStill) {
  Scheduler scheduler{{.workers = 1}};
  NamedThread game{scheduler, "Game"};
  game.attach();
  Gate pulled;
  spy.on_narrowing(gettid(), [&](const Cpus& narrow) {
    EXPECT_EQ(narrow.size(), 1U);
    pulled.open();
  });
  const Frame frame{scheduler, {.budget = 1h}};
  pulled.wait();
  const detail::MigrationPause pause;
  EXPECT_EQ(mask_of(0), whole);
}

TEST_F(Migrating, AThreadOrProcessThatStartsDuringARescueGetsTheWholeMask) {
  Scheduler scheduler{{.workers = 1}};
  const int policy = sched_getscheduler(0);
  Gate rescued;
  std::optional<std::jthread> thread;
  pid_t process = 0;
  play_rescue(scheduler, every_kind_of_wait().front(), [&] {
    process = fork();
    if (process == 0) _exit(pause());
    thread.emplace([&] {
      rescued.wait();
      EXPECT_EQ(mask_of(0), whole);
      EXPECT_EQ(sched_getscheduler(0), policy);
    });
  });
  rescued.open();
  thread.reset();
  ASSERT_GT(process, 0);
  EXPECT_EQ(mask_of(process), whole);
  EXPECT_EQ(sched_getscheduler(worker_of(scheduler)), policy);
  kill(process, SIGKILL);
  waitpid(process, nullptr, 0);
}

TEST_F(Migrating, AMaskThatIsSetDuringAMoveStays) {
  Scheduler scheduler{{.workers = 1}};
  Cpus chosen = whole;
  play_rescue(scheduler, every_kind_of_wait().front(), [&] {
    chosen.erase(*mask_of(0).begin());
    set_mask(gettid(), chosen);
  });
  const detail::MigrationPause pause;
  EXPECT_EQ(mask_of(worker_of(scheduler)), chosen);
}

TEST_F(Migrating, APinnedThreadIsNeverMoved) {
  Scheduler scheduler{{.workers = 1}};
  {
    const detail::MigrationPause pause;
    set_mask(gettid(), {*whole.begin()});
    set_mask(worker_of(scheduler), {*whole.rbegin()});
    spy.reset(whole);
  }
  const Frame frame{scheduler, {.budget = 1h}};
  const Task<> slow = scheduler.launch([&] { await_sleepers(scheduler), let_others_run(); });
  let_others_run();
  EXPECT_EQ(slow.wait_for(1h), Status::done);
  EXPECT_EQ(spy.calls(), 0);
}

TEST_F(Migrating, ItCanBeTurnedOff) {
  Scheduler scheduler{{.workers = 1, .migration = Migration::off}};
  for (int round = 0; round < 5; ++round) wake_worker(scheduler);
  EXPECT_EQ(spy.calls(), 0);
}

TEST_F(Migrating, ARefusalTurnsItOff) {
  spy.refuse_with(EPERM);
  Scheduler scheduler{{.workers = 1}};
  while (spy.calls() == 0) wake_worker(scheduler);
  {
    const detail::MigrationPause every_move_has_ended;
  }
  const int refused = spy.calls();
  for (int round = 0; round < 5; ++round) wake_worker(scheduler);
  EXPECT_EQ(spy.calls(), refused);
}

TEST_F(Migrating, NoMoveBeginsDuringAPause) {
  const detail::MigrationPause pause;
  Scheduler scheduler{{.workers = 1}};
  for (int round = 0; round < 5; ++round) wake_worker(scheduler);
  EXPECT_EQ(spy.calls(), 0);
}

}  // namespace
}  // namespace takt::test

// True of glibc, and not of musl.
constexpr bool is_declared_noexcept = noexcept(sched_setaffinity(0, 0, std::declval<cpu_set_t*>()));

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int sched_setaffinity(pid_t thread, std::size_t size,
                                 const cpu_set_t* mask) noexcept(is_declared_noexcept) {
  return takt::test::Spy::get().set_affinity(thread, size, mask);
}
