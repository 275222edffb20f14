// Workers falling asleep, lent cores and standby threads. The thread that submits a job does not
// wait for it in takt, so only a thread of the pool can run it.

#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "exec/trimmer.hpp"
#include "scheduler.hpp"
#include "sync/idle_state.hpp"

namespace takt::model::pool {
namespace {

void post_and_await(Scheduler& scheduler, TaskOptions options = any_priority()) {
  Latch ran;
  int written = 1;
  scheduler.post(options, [&] {
    ++written;
    ran.count_down();
  });
  ran.wait();
  expect(written == 2);
}

void post_frame_work_and_await(Scheduler& scheduler) {
  post_and_await(scheduler, {.priority = maybe() ? Priority::high : Priority::normal});
}

MODEL(pool, a_push_wakes_a_worker_that_is_parking, 300) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] { post_and_await(scheduler); });
}

MODEL(pool, no_task_waits_while_a_worker_sleeps, 300) {
  Scheduler scheduler{with_workers(2)};
  repeat([&] {
    Latch met{2};
    Latch left{2};
    const auto meet = [&] {
      met.count_down();
      met.wait();
      left.count_down();
    };
    scheduler.post(meet);
    scheduler.post({.priority = maybe() ? Priority::high : Priority::normal}, meet);
    left.wait();
  });
}

MODEL(pool, a_retiring_worker_passes_its_wake_up_on, 300) {
  Scheduler scheduler{with_workers(2)};
  const Thread resizer{
      [&] { repeat([&] { scheduler.set_workers(1 + static_cast<int>(choose(2))); }); }};
  repeat([&] { post_and_await(scheduler); });
}

MODEL(pool, raising_the_count_from_zero_finds_the_work, 300) {
  Scheduler scheduler{with_workers(1)};
  const Thread poster{[&] { repeat([&] { post_and_await(scheduler); }); }};
  repeat([&] {
    scheduler.set_workers(0);
    dawdle();
    scheduler.set_workers(1);
  });
}

MODEL(pool, a_waiter_takes_over_from_the_last_worker, 300) {
  Scheduler scheduler{with_workers(choose(2))};
  const std::array events{Event{scheduler}, Event{scheduler}, Event{scheduler}};
  std::array<Latch, events.size()> awaited{Latch{}, Latch{}, Latch{}};
  const Thread poster{[&] {
    scheduler.set_workers(0);
    for (std::size_t at = 0; at < events.size(); ++at) {
      awaited[at].wait();  // or the next post would make up for a lost wake-up
      dawdle(choose(16));
      scheduler.post([event = events[at]] { event.trigger(); });
    }
  }};
  for (std::size_t at = 0; at < events.size(); ++at) {
    awaited[at].count_down();
    expect(events[at].wait() == Status::done);
  }
}

MODEL(pool, a_waiter_that_is_new_takes_over_from_the_last_worker, 300) {
  Scheduler scheduler{with_workers(1)};
  const Event event{scheduler};
  post_and_await(scheduler);
  const Thread waiter{[&] { expect(event.wait() == Status::done); }};
  dawdle(16);
  scheduler.set_workers(0);
  scheduler.post([&] { event.trigger(); });
}

MODEL(pool, one_thread_at_a_time_trims, 200) {
  Scheduler scheduler{with_workers(0)};
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  const auto trim = [&] {
    detail::Context& context = runtime.context();
    repeat([&] {
      nanoseconds() += std::chrono::nanoseconds{detail::tuning::trim_period}.count();
      runtime.services().trimmer->trim_while_idle(context);
    });
  };
  const Thread other{trim};
  trim();
}

MODEL(pool, a_worker_that_trims_before_it_sleeps_misses_no_job, 150) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    nanoseconds() += std::chrono::nanoseconds{detail::tuning::trim_period}.count();
    dawdle();
    post_and_await(scheduler);
  });
}

MODEL(pool, a_blocked_worker_lends_its_place, 300) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    const Event event{scheduler};
    Latch released;
    Latch ended{2};
    const bool in_takt = maybe();
    scheduler.post([&] {
      if (in_takt) {
        event.wait();
      } else {
        const BlockingScope blocking;
        released.wait();
      }
      ended.count_down();
    });
    dawdle();
    scheduler.post([&] {
      event.trigger();
      released.count_down();
      ended.count_down();
    });
    ended.wait();
  });
}

MODEL(pool, a_new_thread_is_stolen_from_like_any_other, 200) {
  Scheduler scheduler{with_workers(1)};
  const Thread first{[&] { post_and_await(scheduler); }};
  const Thread second{[&] { post_and_await(scheduler); }};
  post_and_await(scheduler);
}

// Holds the only worker until another thread has run a job that the result does not need.
Task<> launch_stuck_task(Scheduler& scheduler, const std::function<void()>& then = [] {}) {
  Latch started;
  Task<> task = scheduler.launch([&scheduler, &started, then] {
    started.count_down();
    dawdle();
    dawdle();
    post_frame_work_and_await(scheduler);
    then();
  });
  started.wait();
  return task;
}

// The first round has no standby thread. Later ones find it asleep, timing out, ending or gone.
MODEL(pool, a_lent_core_is_taken_up_whenever_work_comes, 300) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] { expect(launch_stuck_task(scheduler).wait() == Status::done); });
}

MODEL(pool, a_loan_ends_with_its_wait, 100) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    Latch started;
    const Task<> task = scheduler.launch([&] {
      started.count_down();
      dawdle();
    });
    started.wait();
    task.wait();
    // The thread that woke the waiter may still be ending the loan.
    while (detail::Access::impl(scheduler).workers().idle().target() != 1) yield();
  });
}

MODEL(pool, a_lender_that_leaves_passes_the_call_on, 600) {
  Scheduler scheduler{with_workers(1)};
  const Event event{scheduler};
  Latch started;
  const Task<> task = scheduler.launch([&] {
    started.count_down();
    for (int pause = 0; pause < 8; ++pause) dawdle();
    event.trigger();
    post_frame_work_and_await(scheduler);
  });
  started.wait();
  const Thread leaver{[&] { event.wait(); }};
  expect(task.wait() == Status::done);
}

// A time-out may come at any moment here, so a thread can also end before it has found the work.
MODEL(pool, an_idle_standby_thread_ends_while_a_core_is_lent, 50) {
  Atomic<std::uint32_t> alive{0};
  Atomic<bool> is_work_done{false};
  Config config = with_workers(1);
  config.on_thread_start = [&](const ThreadInfo& thread) {
    if (thread.role != ThreadRole::standby) return;
    expect(alive.fetch_add(1, detail::relaxed) == 0 && !is_work_done.load(detail::relaxed));
  };
  config.on_thread_end = [&](const ThreadInfo& thread) {
    if (thread.role != ThreadRole::standby) return;
    alive.fetch_sub(1, detail::relaxed);
    wake_all(&alive);
  };
  Scheduler scheduler{config};
  launch_stuck_task(scheduler, [&] {
    is_work_done.store(true, detail::relaxed);
    while (alive.load(detail::relaxed) != 0) detail::os::wait_on(alive, 1, detail::os::never);
    dawdle();
  }).wait();
}

MODEL(pool, a_standby_thread_that_is_ending_still_replaces_a_worker, 200) {
  Config config = with_workers(1);
  config.on_thread_end = [](const ThreadInfo&) { dawdle(); };
  Scheduler scheduler{config};
  repeat([&] {
    Latch ended;
    scheduler.post([&] {
      {
        const BlockingScope blocking;
        post_frame_work_and_await(scheduler);
      }
      ended.count_down();
    });
    ended.wait();
  });
}

// By itself: worker 1 times out while a producer picks a sleeper, and worker 0 may fall asleep.
MODEL(pool, a_sleeper_is_woken_by_itself_or_a_producer_but_not_both, 2'000) {
  detail::IdleState idle{2};
  idle.set_target(2);
  idle.take_place();
  idle.take_place();
  idle.fall_asleep(1, false);
  std::optional<int> claimed;
  bool woke_itself = false;
  {
    const Thread producer{[&] { claimed = idle.claim_sleeper(); }};
    const Thread other{[&] { idle.fall_asleep(0, false); }};
    woke_itself = idle.wake_self(1);
  }
  const int woken = (claimed ? 1 : 0) + (woke_itself ? 1 : 0);
  expect(woken != 0 && (claimed != 1 || !woke_itself));
  expect(idle.is_asleep(0) == (claimed != 0));
  expect(idle.is_asleep(1) == (claimed != 1 && !woke_itself));
  const detail::IdleState::State state = idle.state();
  expect(state.awake() == woken && state.searching() == woken && state.asleep() == 2 - woken);
}

// Worker 2 sleeps throughout, unless a producer picks it.
MODEL(pool, only_as_many_workers_sleep_as_are_surplus, 3'000) {
  detail::IdleState idle{3};
  for (int worker = 0; worker < 3; ++worker) idle.take_place();
  idle.fall_asleep(2, false);
  idle.set_target(1);
  const bool grows = maybe();
  std::array<bool, 2> slept{};
  std::optional<int> claimed;
  {
    const Thread first{[&] { slept[0] = idle.fall_asleep_if_surplus(0, false); }};
    const Thread second{[&] { slept[1] = idle.fall_asleep_if_surplus(1, false); }};
    if (grows) idle.set_target(3);
    claimed = idle.claim_sleeper();
  }
  const int asleep = 1 + (slept[0] ? 1 : 0) + (slept[1] ? 1 : 0) - (claimed ? 1 : 0);
  expect(grows || slept[0] != slept[1]);
  expect(idle.state().asleep() == asleep && idle.state().awake() == 3 - asleep);
  for (const int worker : {0, 1})
    expect(idle.is_asleep(worker) ==
           (slept[static_cast<std::size_t>(worker)] && claimed != worker));
}

}  // namespace
}  // namespace takt::model::pool
