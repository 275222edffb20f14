// A task may drop the last owner of the pipe, group or graph that it belongs to.

#include <memory>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

struct Resource {
  Resource(Scheduler& scheduler, Event on_end)
      : end{std::move(on_end)}, pipe(scheduler), group(scheduler), graph(scheduler) {}

  struct End {  // NOLINT(*-special-member-functions): a member of an object that cannot move
    Event event;
    ~End() { event.trigger(); }
  };

  End end;  // first, so that the other members have gone when it triggers
  Pipe pipe;
  TaskGroup group;
  Graph graph;
};

using Owner = std::shared_ptr<Resource>;

class SelfOwnershipTest : public GameTest {
 protected:
  /// Calls `use` for a pipe and for a group, with the only owner, and waits for their destruction.
  void for_pipe_and_group(const std::function<void(Executor&, Owner)>& use) {
    for (const bool is_pipe : {true, false}) {
      const Event destroyed{scheduler};
      Owner owner = std::make_shared<Resource>(scheduler, destroyed);
      Executor& executor = is_pipe ? static_cast<Executor&>(owner->pipe) : owner->group;
      use(executor, std::move(owner));
      EXPECT_EQ(destroyed.wait(), Status::done);
    }
  }
};
TAKT_SUITE(SelfOwnership, SelfOwnershipTest, 0, 8);

TEST_P(SelfOwnership, InACallableEvenBeforeTheLaunchHasReturned) {
  for (int round = 0; round < 200; ++round) {
    for_pipe_and_group([](Executor& on, Owner owner) { on.post([own = std::move(owner)] {}); });
    for_pipe_and_group([](Executor& on, Owner owner) {
      EXPECT_EQ(on.launch([own = std::move(owner)] {}).wait(), Status::done);
    });
  }
}

TEST_P(SelfOwnership, InAResult) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event go{scheduler};
    on.launch(after(go), [own = std::move(owner)]() mutable { return std::move(own); });
    go.trigger();
  });
}

TEST_P(SelfOwnership, InALoopOfItsTask) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    on.post([this, own = std::move(owner)]() mutable {
      join(scheduler, let_others_run, [&own] { own.reset(); });
    });
  });
}

TEST_P(SelfOwnership, InATaskThatIsCancelled) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event never{scheduler};
    on.launch(after(never), [own = std::move(owner)] { must_not_run(); }).cancel();
  });
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event dropped{scheduler};
    on.post(after(dropped), [own = std::move(owner)] { must_not_run(); });
  });
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Task<> cancelled = Event{scheduler};
    on.post(after(cancelled), [own = std::move(owner)] { must_not_run(); });
  });
}

TEST_P(SelfOwnership, InATaskThatACancelledGroupRefuses) {
  const Event destroyed{scheduler};
  Owner owner = std::make_shared<Resource>(scheduler, destroyed);
  TaskGroup& group = owner->group;
  group.cancel();
  EXPECT_EQ(group.launch([own = std::move(owner)] { must_not_run(); }).wait(), Status::cancelled);
  EXPECT_EQ(destroyed.status(), Status::done);
}

TEST_P(SelfOwnership, InATaskThatShutdownCancels) {
  const Event never{scheduler};
  std::vector<std::weak_ptr<Resource>> resources;
  for (int kind = 0; kind < 2; ++kind) {
    const Owner owner = std::make_shared<Resource>(scheduler, Event{scheduler});
    Executor& on = kind == 0 ? static_cast<Executor&>(owner->pipe) : owner->group;
    on.post(after(never), [owner] { must_not_run(); });
    resources.push_back(owner);
  }
  scheduler.shutdown();
  for (const std::weak_ptr<Resource>& resource : resources) EXPECT_TRUE(resource.expired());
}

TEST_P(SelfOwnership, InAPrerequisiteOfItsTask) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event go{scheduler};
    const Task<> load = scheduler.launch(after(go), [own = std::move(owner)] {});
    const Task<> use = on.launch(after(when_all(scheduler, load)), nothing);
    go.trigger();
    EXPECT_EQ(use.wait(), Status::done);
  });
}

#if defined(__cpp_exceptions)
// If the child ends before its parent's body has returned, it is found as a cycle of waits.
TEST_P(SelfOwnership, InAChildOfItsTask) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event go{scheduler};
    const Task<> child = scheduler.launch(after(go), [own = std::move(owner)] {});
    const Task<> parent = on.launch([child] { this_task::complete_after(child); });
    go.trigger();
    EXPECT_EQ(parent.wait(), Status::done);
  });
}
#endif

TEST_P(SelfOwnership, InTheFrameOfACancelledCoroutine) {
  for_pipe_and_group([&](Executor& on, Owner owner) {
    const Event never{scheduler};
    const auto body = [](Scheduler&, Task<> awaited, Owner) -> Task<> { co_await awaited; };
    const Task<> coroutine = body(scheduler, never, std::move(owner));
    const Task<> next = on.launch(after(coroutine), must_not_run);
    coroutine.cancel();
    EXPECT_EQ(next.wait(), Status::cancelled);
  });
}

TEST_P(SelfOwnership, TheOtherTasksStillRunAndAPipeKeepsItsOrder) {
  const Event go{scheduler};
  Journal journal;
  Owner owner = std::make_shared<Resource>(scheduler, Event{scheduler});
  std::vector<Task<>> tasks{owner->pipe.launch(after(go), [owner] {})};
  for (int step = 0; step < 10; ++step)
    tasks.push_back(owner->pipe.launch(after(go), journal.step(step)));
  owner.reset();
  go.trigger();
  EXPECT_EQ(when_all(scheduler, tasks).wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(10));
}

TEST_P(SelfOwnership, InANodeOfAGraph) {
  for (const bool is_named : {false, true}) {
    const Event go{scheduler};
    const Event destroyed{scheduler};
    Owner owner = std::make_shared<Resource>(scheduler, destroyed);
    Graph& graph = owner->graph;
    const auto drop = [&owner] { owner.reset(); };
    bool has_gone_on = false;
    const Graph::Node first = is_named ? graph.add_on(render, drop) : graph.add(drop);
    graph.connect(first, graph.add([&] { has_gone_on = true; }));
    const Task<> run = graph.launch(after(go));
    go.trigger();
    EXPECT_EQ(run.wait(), Status::done);
    EXPECT_EQ(destroyed.status(), Status::done);
    EXPECT_TRUE(has_gone_on);
  }
}

TEST_P(SelfOwnership, AnUnrelatedTaskThatDropsItStillWaits) {
  std::atomic<int> ran = 0;
  const Task<int> seen = scheduler.launch([&] {
    {
      Resource resource{scheduler, Event{scheduler}};
      resource.pipe.post(after(delay(scheduler, 1ms)), [&] { ++ran; });
      resource.group.post(after(delay(scheduler, 1ms)), [&] { ++ran; });
    }
    return ran.load();
  });
  EXPECT_EQ(seen.get(), 2);
}

}  // namespace
}  // namespace takt::test
