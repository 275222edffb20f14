// However a task was made, it ends, is waited for and meets shutdown like any other.

#include <deque>
#include <stdexcept>
#include <utility>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using Body = std::function<void()>;

Task<> call_on(auto& destination, Task<> prerequisite, Body body) {
  co_await prerequisite;
  co_await resume_on(destination);
  body();
}

class LifecycleTest : public GameTest {
 protected:
  /// One task of each kind. Each calls `body` once, after `prerequisite`.
  std::vector<Task<>> launch_each(const Task<>& prerequisite, const Body& body) {
    const auto first = after(prerequisite);
    const auto graph_with = [&](auto add_node) {
      Graph& graph = graphs_.emplace_back(scheduler);
      const Graph::Node root = graph.add(nothing);
      graph.connect(root, add_node(graph));
      return graph.launch(first);
    };
    return {
        narrow_.launch(first, body),
        wide_.launch(background, first, body),
        graph_with([&](Graph& graph) { return graph.add(body); }),
        graph_with([&](Graph& graph) { return graph.add_on(render, body); }),
        graph_with([&](Graph& graph) { return graph.add_for(1, [body](Chunk) { body(); }); }),
        call_on(scheduler, prerequisite, body),
        call_on(render, prerequisite, body),
    };
  }

  static void expect_all(const std::vector<Task<>>& tasks, Status status) {
    for (std::size_t kind = 0; kind < tasks.size(); ++kind) {
      EXPECT_EQ(tasks[kind].wait(), status) << "kind " << kind;
    }
  }

  std::atomic<std::size_t> ran = 0;
  Body count = [this] { ++ran; };

 private:
  Pipe narrow_{scheduler};
  Pipe wide_{scheduler, {.width = 3}};
  std::deque<Graph> graphs_;
};
TAKT_SUITE(EachKind, LifecycleTest, 0);

TEST_P(EachKind, HasPrerequisitesAndIsOne) {
  const Event event{scheduler};
  const auto tasks = launch_each(event, count);
  const auto seen = scheduler.launch(after(tasks), [&] { return ran.load(); });
  let_others_run();
  game.pump();
  EXPECT_EQ(ran, 0U);
  event.trigger();
  EXPECT_EQ(seen.get(), tasks.size());
}

TEST_P(EachKind, IsRunByItsWaiterWhileEveryWorkerIsBlocked) {
  const BusyWorkers busy{scheduler};
  const Bystanders bystanders{scheduler};
  const auto tasks = launch_each(scheduler.launch(background, nothing), count);
  expect_all(tasks, Status::done);
  EXPECT_EQ(ran, tasks.size());
  if (workers() != 0) {
    EXPECT_EQ(bystanders.ran(), 0);
  }
}

TEST_P(EachKind, IsRunByItsWaiterOnceATimerHasEnded) {
  const BusyWorkers busy{scheduler};
  expect_all(launch_each(delay(scheduler, 2ms), count), Status::done);
}

TEST_P(EachKind, EndsAtOnceIfCancelledBeforeItStarts) {
  const Event event{scheduler};
  const auto tasks = launch_each(event, must_not_run);
  for (const Task<>& task : tasks) {
    task.cancel();
    EXPECT_EQ(task.status(), Status::cancelled);
  }
  event.trigger();
}

TEST_P(EachKind, IsCancelledWithItsPrerequisite) {
  const auto behind_a_dropped_event = launch_each(Event{scheduler}, must_not_run);
  expect_all(behind_a_dropped_event, Status::cancelled);
}

TEST_P(EachKind, IsFinishedByShutdownIfItCanRun) {
  const auto tasks = launch_each(scheduler.launch(let_others_run), count);
  scheduler.shutdown();
  EXPECT_EQ(ran, tasks.size());
  expect_all(tasks, Status::done);
}

TEST_P(EachKind, IsCancelledByShutdownIfItCannot) {
  const Event event{scheduler};
  const auto behind_event = launch_each(event, must_not_run);
  const auto behind_timer = launch_each(delay(scheduler, 1h), must_not_run);
  scheduler.shutdown();
  expect_all(behind_event, Status::cancelled);
  expect_all(behind_timer, Status::cancelled);
}

TEST_P(EachKind, IsCancelledByACancellingShutdown) {
  const Task<> until_shutdown = scheduler.launch([] { await(this_task::cancelled); });
  const auto tasks = launch_each(until_shutdown, must_not_run);
  scheduler.shutdown({.cancel = true});
  expect_all(tasks, Status::cancelled);
}

TEST_P(EachKind, IsCancelledAfterShutdown) {
  scheduler.shutdown();
  expect_all(launch_each({}, must_not_run), Status::cancelled);
}

#if defined(__cpp_exceptions)
void explode() { throw std::range_error{"boom"}; }

TEST_P(EachKind, FailsWithItsException) {
  for (const Task<>& task : launch_each({}, explode)) {
    EXPECT_TRUE(throws<std::range_error>("boom", [&] { task.get(); }));
  }
}

TEST_P(EachKind, FailsWithItsPrerequisite) {
  for (const Task<>& task : launch_each(scheduler.launch(explode), must_not_run)) {
    EXPECT_TRUE(throws<std::range_error>("boom", [&] { task.get(); }));
  }
}
#endif

TAKT_SUITE(Handles, ConfigTest, 0);

TEST_P(Handles, OutliveWhatMadeThem) {
  std::vector<Task<>> tasks;
  Task<std::vector<int>> result;
  {
    Scheduler scheduler{config()};
    Graph graph{scheduler};
    graph.add(nothing);
    result = [](Scheduler& own) -> Task<std::vector<int>> {
      co_await resume_on(own);
      co_return in_order(3);
    }(scheduler);
    tasks = {Pipe{scheduler}.launch(nothing), graph.launch(), delay(scheduler, 1h)};
  }
  EXPECT_EQ(tasks[0].wait(), Status::done);
  EXPECT_EQ(tasks[1].wait(), Status::done);
  EXPECT_EQ(tasks[2].wait(), Status::cancelled);
  EXPECT_EQ(result.get(), in_order(3));
}

}  // namespace
}  // namespace takt::test
