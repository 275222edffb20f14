// A named thread's queues, consumer state and parker together.

#include "queue/consumer_state.hpp"
#include "scheduler.hpp"
#include "sync/parker.hpp"

namespace takt::model::named {
namespace {

// The count is plain, so two commands that overlap, or lack an order between them, are a race.
class Sequence {
 public:
  void post_to(NamedThread& thread, Latch& ran) {
    const auto command = [this, &ran, number = posted_++] {
      expect(ran_++ == number);
      ran.count_down();
    };
    maybe() ? thread.post(command) : static_cast<void>(thread.launch(command));
  }

 private:
  int posted_ = 0;
  int ran_ = 0;
};

// By itself, without the fences of a whole scheduler round it.
MODEL(named, a_server_that_finds_the_consumer_lock_taken_is_woken, 1'000) {
  using ConsumerState = detail::ConsumerState<detail::Parker>;
  detail::Parker game;
  detail::Parker render;
  ConsumerState fallback{nullptr};
  ConsumerState consumer{&fallback};
  expect(fallback.attach(&game) && consumer.try_lock(&game));
  const Thread starting{[&] {
    expect(consumer.attach(&render));
    while (!consumer.is_open_to(&render)) render.park(detail::os::never, [] {});
  }};
  if (consumer.unlock(&game)) render.unpark();
}

MODEL(named, the_consumer_lock_orders_its_holders, 500) {
  detail::ConsumerState<int> consumer{nullptr};
  int passes = 0;
  const auto pass = [&] {
    int self = 0;
    while (!consumer.try_lock(&self)) yield();
    ++passes;
    expect(consumer.unlock(&self));
  };
  const Thread other{pass};
  pass();
}

MODEL(named, a_post_wakes_a_thread_that_is_parking, 300) {
  Scheduler scheduler{with_workers(choose(2))};
  NamedThread render{scheduler, "Render"};
  render.start();
  const auto send = [&] {
    Sequence commands;
    repeat([&] {
      Latch ran;
      commands.post_to(render, ran);
      ran.wait();
    });
  };
  const Thread other{send};
  send();
}

MODEL(named, a_post_wakes_a_thread_that_waits, 300) {
  Scheduler scheduler{with_workers(1)};
  NamedThread game{scheduler, "Game"};
  game.attach();
  repeat([&] {
    const Event event{scheduler};
    scheduler.post([&game, event] { game.post([event] { event.trigger(); }); });
    expect(event.wait() == Status::done);
  });
}

MODEL(named, render_and_game_hand_over_in_order, 500) {
  Scheduler scheduler{with_workers(choose(2))};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  game.attach();
  const Thread producer{[&] {
    const Thread switcher{[&] {
      for (int round = 0; round < 2; ++round) {
        dawdle();
        render.start();
        dawdle();
        render.stop();
      }
    }};
    Sequence commands;
    repeat([&] {
      Latch ran{2};
      commands.post_to(render, ran);
      commands.post_to(render, ran);
      ran.wait();
    });
    switcher.join();
    game.request_return();
  }};
  game.run();
}

MODEL(named, the_wake_hook_tells_of_every_post, 300) {
  Scheduler scheduler{with_workers(1)};
  detail::Parker event_loop;
  NamedThread game{scheduler, "Game", {.on_wake = [&] { event_loop.unpark(); }}};
  game.attach();
  repeat([&] {
    bool ran = false;
    scheduler.post([&] { game.post([&] { ran = true; }); });
    game.pump();
    while (!ran) {
      event_loop.park(detail::os::never, [] {});
      game.pump();
    }
  });
  scheduler.shutdown();
}

MODEL(named, with_no_workers_the_pool_wakes_a_named_thread, 200) {
  Scheduler scheduler{with_workers(0)};
  NamedThread render{scheduler, "Render"};
  render.start();
  repeat([&] {
    Latch ran;
    scheduler.post([&] { ran.count_down(); });
    ran.wait();
  });
}

MODEL(named, with_no_workers_the_pool_calls_the_wake_hook, 200) {
  Scheduler scheduler{with_workers(0)};
  detail::Parker event_loop;
  NamedThread game{scheduler, "Game", {.on_wake = [&] { event_loop.unpark(); }}};
  game.attach();
  int left = rounds;
  const Thread poster{[&] { repeat([&] { scheduler.post([&] { --left; }); }); }};
  game.pump();
  while (left != 0) {
    event_loop.park(detail::os::never, [] {});
    game.pump();
  }
}

MODEL(named, a_task_sent_to_a_failing_thread_still_ends, 300) {
  Scheduler scheduler{with_workers(1)};
  NamedThread render{scheduler, "Render"};
  if (maybe()) render.start();
  const Thread saboteur{[&] {
    dawdle();
    render.fail("on purpose");
  }};
  for (const Task<>& task : {render.fence(), render.fence(), render.fence()}) {
    expect(task.wait() != Status::cancelled);
  }
}

MODEL(named, dependants_of_one_task_keep_their_order, 200) {
  Scheduler scheduler{with_workers(1)};
  NamedThread game{scheduler, "Game"};
  game.attach();
  repeat([&] {
    int runs = 0;
    const Task<> first = scheduler.launch([] {});
    game.post(after(first), [&] { expect(runs++ == 0); });
    dawdle();
    game.launch(after(first), [&] { expect(runs++ == 1); }).wait();
  });
}

}  // namespace
}  // namespace takt::model::named
