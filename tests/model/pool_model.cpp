// Workers falling asleep. The thread that submits waits on a latch, so only a worker can help.

#include "scheduler.hpp"

namespace takt::model::pool {
namespace {

void post_and_await(Scheduler& scheduler) {
  Latch ran;
  int written = 1;
  scheduler.post(any_priority(), [&] {
    ++written;
    ran.count_down();
  });
  ran.wait();
  expect(written == 2);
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
      dawdle();
      scheduler.post([event = events[at]] { event.trigger(); });
    }
  }};
  for (std::size_t at = 0; at < events.size(); ++at) {
    awaited[at].count_down();
    expect(events[at].wait() == Status::done);
  }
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

MODEL(pool, a_new_thread_is_robbed_like_any_other, 200) {
  Scheduler scheduler{with_workers(1)};
  const Thread first{[&] { post_and_await(scheduler); }};
  const Thread second{[&] { post_and_await(scheduler); }};
  post_and_await(scheduler);
}

}  // namespace
}  // namespace takt::model::pool
