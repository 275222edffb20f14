// A waiter going to sleep while what it needs changes. Only the waiter can run that work, so a
// missed notification is a deadlock.

#include <array>
#include <functional>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "scheduler.hpp"

namespace takt::model::wait {
namespace {

// Has a worker start `body` as a task, a group's job or a pipe's task, and then waits for that.
void await_on_worker(Scheduler& scheduler, const std::function<void()>& body) {
  Latch started;
  const auto run = [&] {
    started.count_down();
    dawdle();
    dawdle();
    body();
  };
  if (maybe()) {
    const Task<> task = scheduler.launch(run);
    started.wait();
    expect(task.wait() == Status::done);
  } else if (maybe()) {
    TaskGroup group{scheduler};
    group.post(run);
    started.wait();
    expect(group.wait() == Status::done);
  } else {
    Pipe pipe{scheduler};
    pipe.post(run);
    started.wait();
    expect(pipe.launch([] {}).wait() == Status::done);
  }
}

// One worker, and the calling thread as Game.
struct WithGame {
  WithGame() { game.attach(); }

  Scheduler scheduler{without_standby(1)};
  NamedThread game{scheduler, "Game"};
};

// A command that no wait needs. While it is queued, a post does not wake the waiter.
class UnneededCommand {
 public:
  explicit UnneededCommand(NamedThread& game) : game_(game) {
    if (maybe()) game.local().post([this] { expect(may_run_); });
  }
  ~UnneededCommand() {
    may_run_ = true;
    game_.pump();
  }

 private:
  NamedThread& game_;
  bool may_run_ = false;
};

MODEL(wait, a_waiter_hears_of_a_needed_task_forking, 300) {
  Scheduler scheduler{without_standby(1)};
  const auto fork = [&] {
    Latch ran;
    join(scheduler, [&] { ran.wait(); }, [&] { ran.count_down(); });
  };
  repeat([&] {
    await_on_worker(scheduler, [&] {
      fork();
      dawdle();
      fork();  // by now the activation has been published, so only the fork tells
    });
  });
}

MODEL(wait, a_waiter_hears_of_a_needed_task_waiting, 200) {
  WithGame with;
  repeat([&] {
    const UnneededCommand unneeded{with.game};
    await_on_worker(with.scheduler, [&] {
      with.game.fence().wait();
      with.game.fence().wait();
    });
  });
}

MODEL(wait, a_waiter_hears_of_a_needed_task_blocking, 150) {
  WithGame with;
  repeat([&] {
    await_on_worker(with.scheduler, [&] {
      Latch ran;
      const auto post = [&] { with.game.post([&] { ran.count_down(); }); };
      const bool posts_first = maybe();
      if (posts_first) post();
      dawdle();
      const BlockingScope blocking;
      dawdle();
      if (!posts_first) post();
      ran.wait();
    });
  });
}

MODEL(wait, a_waiter_hears_of_its_task_entering_its_own_queue, 200) {
  WithGame with;
  repeat([&] {
    const UnneededCommand unneeded{with.game};
    Latch started;
    const Task<> first = with.scheduler.launch([&] {
      started.count_down();
      dawdle();
      dawdle();
    });
    const Task<> second = with.game.launch(after(first), [] {});
    started.wait();
    expect(second.wait() == Status::done);
  });
}

MODEL(wait, a_waiter_hears_of_a_queue_falling_back_to_it, 400) {
  WithGame with;
  NamedThread render{with.scheduler, "Render", {.fallback = &with.game}};
  const UnneededCommand unneeded{with.game};
  Latch attached;
  const Thread server{[&] {
    render.attach();
    attached.count_down();
    for (int pause = 0; pause < 4; ++pause) dawdle();
    render.detach();
  }};
  attached.wait();
  expect(render.fence().wait() == Status::done);
}

MODEL(wait, a_caller_serves_its_queue_for_a_helper, 150) {
  WithGame with;
  repeat([&] {
    const UnneededCommand unneeded{with.game};
    Latch both{2};
    const auto part = [&] {
      both.count_down();
      both.wait();
      dawdle();
      if (!with.game.is_current()) with.game.fence().wait();
    };
    maybe() ? join(with.scheduler, part, part)
            : parallel_for(with.scheduler, {.grain = 1}, 2, [&](std::size_t) { part(); });
  });
}

// Waits for two tasks of `queue`, while another thread cancels the one that the waiter has picked
// to serve the queue up to. With `is_held`, that thread is first inside a task of the queue.
void cancel_one_of_two(Scheduler& scheduler, Executor& queue, bool is_held) {
  Latch started;
  Latch launched;
  Task<> victim;
  const Thread canceller{[&] {
    const auto await_launch = [&] {
      started.count_down();
      launched.wait();
      for (unsigned pauses = choose(8); pauses != 0; --pauses) dawdle();
    };
    is_held ? static_cast<void>(queue.launch(await_launch).wait()) : await_launch();
    dawdle();
    victim.cancel();
  }};
  started.wait();
  const Task<> kept = queue.launch([] {});
  victim = queue.launch([] {});
  const Task<> both = when_all(scheduler, kept, victim);
  // A wake-up that is left over from the launches would make the waiter look again.
  detail::Access::impl(scheduler).context().parker.park(detail::os::Deadline{}, [] {});
  launched.count_down();
  both.wait();
  expect(kept.status() == Status::done);
}

MODEL(wait, a_named_queue_is_still_served_when_a_needed_task_is_cancelled, 150) {
  Scheduler scheduler{without_standby(0)};
  NamedThread game{scheduler, "Game"};
  game.attach();
  for (int round = 1; round < most_threads; ++round) cancel_one_of_two(scheduler, game, false);
}

MODEL(wait, a_pipe_is_still_served_when_a_needed_task_is_cancelled, 200) {
  Scheduler scheduler{without_standby(0)};
  Pipe pipe{scheduler};
  for (int round = 1; round < most_threads; ++round) cancel_one_of_two(scheduler, pipe, true);
}

MODEL(wait, what_only_a_cancelled_task_needed_is_left_alone, 5) {
  Scheduler scheduler{without_standby(0)};
  Task<> victim;
  int runs = 0;
  const auto cancel = [&] {
    ++runs;
    victim.cancel();
  };
  victim = scheduler.launch(after(scheduler.launch(cancel), scheduler.launch(cancel)), [] {});
  when_all(scheduler, victim, scheduler.launch([] {})).wait();
  expect(runs == 1);
  scheduler.shutdown();
}

// The jobs share a block of the index, so only the stamp has the later ones listed.
MODEL(wait, a_waiter_finds_each_job_that_a_member_posts, 300) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    constexpr int jobs = 3;
    TaskGroup group{scheduler};
    Latch started;
    Latch ran{jobs};
    group.post([&] {
      started.count_down();
      for (int job = 0; job < jobs; ++job) {
        dawdle();
        group.post([&] { ran.count_down(); });
      }
      ran.wait();
    });
    started.wait();
    expect(group.wait() == Status::done);
  });
}

// Each change of priority lists a block, so the index is compacted, grows, and is cleared again as
// the group falls idle. With no workers, a job that it loses is never run.
MODEL(wait, the_job_index_loses_nothing_as_it_grows_and_is_cleared, 200) {
  Scheduler scheduler{without_standby(0)};
  TaskGroup group{scheduler};
  const auto post_and_wait = [&] {
    repeat([&] {
      std::array<bool, 6> ran{};
      const std::size_t jobs = maybe() ? ran.size() : 1;
      for (std::size_t at = 0; at < jobs; ++at)
        group.post({.priority = static_cast<Priority>(at % 3)}, [&ran, at] { ran[at] = true; });
      expect(group.wait() == Status::done);
      for (std::size_t at = 0; at < jobs; ++at) expect(ran[at]);
    });
  };
  const Thread other{post_and_wait};
  post_and_wait();
}

MODEL(wait, a_cycle_that_two_threads_close_at_once_is_refused, 150) {
  Scheduler scheduler{without_standby(1 + choose(2))};
  repeat([&] {
    std::array<Task<>, 2> tasks;
    std::array<bool, 2> refused{};
    Latch ready{3};
    for (std::size_t at = 0; at < tasks.size(); ++at) {
      tasks[at] = scheduler.launch([&, at] {
        ready.count_down();
        ready.wait();
        dawdle();
        refused[at] = detail::guarded([&] { tasks[1 - at].wait(); }) != nullptr;
      });
    }
    ready.count_down();
    when_all(scheduler, tasks[0], tasks[1]).wait();
    expect(refused[0] || refused[1]);
  });
}

}  // namespace
}  // namespace takt::model::wait
