// A cycle of waits fails with an error that names it, and what only resembles one does not.

#include <deque>
#include <random>
#include <string>

#include "waiters.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(NoCycle, GameTest, 0, 8);
TAKT_SUITE(NoCycleWithWorkers, GameTest, 1, 8);

#if defined(__cpp_exceptions)

// Keeps the messages of the waits that were refused.
class CycleTest : public GameTest {
 protected:
  void attempt(const Action& wait) {
    try {
      wait();
    } catch (const Error& error) {
      const std::scoped_lock lock{mutex_};
      messages_ += error.what();
      messages_ += '\n';
    }
  }

  testing::AssertionResult refused(std::string_view naming = {}) {
    const std::scoped_lock lock{mutex_};
    return testing::AssertionResult{!messages_.empty() &&
                                    messages_.find(naming) != std::string::npos}
           << "the errors were: " << messages_;
  }

  void forget() { messages_.clear(); }

 private:
  std::mutex mutex_;
  std::string messages_;
};
TAKT_SUITE(Cycle, CycleTest, 0, 8);
TAKT_SUITE(CycleWithWorkers, CycleTest, 1, 8);

TEST_P(CycleWithWorkers, ThroughRendersQueueAndAWorkerFailsTheTask) {
  render.start();
  Gate started;
  const Task<> outer = render.launch({.name = "outer"}, [&] {
    const Task<> inner = scheduler.launch({.name = "inner"}, [&] {
      started.open();
      render.fence().get();
    });
    started.wait();
    inner.get();
  });
  EXPECT_EQ(watch(outer), Status::failed);
  attempt([&] { outer.get(); });
  for (const char* name : {"Render", "outer", "inner"}) EXPECT_TRUE(refused(name));
}

TEST_P(CycleWithWorkers, ThroughEveryKindOfWaitIsRefusedWhereItCloses) {
  render.start();
  for (const KindOfWait& wait : every_kind_of_wait()) {
    forget();
    Gate started;
    Gate ended;
    const Action body = [&] {
      started.open();
      await_sleepers(scheduler);
      attempt([&] { render.fence().get(); });
      ended.open();
    };
    watch(render.launch(
        [&] { attempt([&] { wait.play(scheduler, body, [&] { started.wait(); }); }); }));
    ended.wait();  // Render's wait may have been refused too, and so have left the body running
    EXPECT_TRUE(refused("Render")) << wait.name;
  }
}

// A destructor, a loop and a join cannot give up, so the other wait has to.
TEST_P(CycleWithWorkers, ThroughEveryKindOfWaitIsRefusedWhenThatWaitComesLast) {
  render.start();
  for (const KindOfWait& wait : every_kind_of_wait()) {
    forget();
    Gate started;
    Gate ended;
    const Action body = [&] {
      started.open();
      attempt([&] { render.fence().get(); });
      ended.open();
    };
    const auto let_it_sleep = [&] {
      started.wait();
      await([&] {
        return ended.is_open() || scheduler.explain_waits().find("has waited") != std::string::npos;
      });
    };

    watch(render.launch([&] { attempt([&] { wait.play(scheduler, body, let_it_sleep); }); }));
    ended.wait();
    EXPECT_TRUE(refused("Render")) << wait.name;
  }
}

TEST_P(Cycle, ThroughTheQueuesOfTwentyThreadsIsRefused) {
  constexpr int count = 20;
  std::deque<NamedThread> threads;
  for (int i = 0; i < count; ++i)
    threads.emplace_back(scheduler, "Link" + std::to_string(i)).start();
  Counter started;
  std::vector<Task<>> links;
  links.reserve(count);
  for (int i = 0; NamedThread & thread : threads) {
    links.push_back(thread.launch([&, next = static_cast<std::size_t>(++i % count)] {
      started.add();
      started.await(count);
      attempt([&] { threads[next].fence().get(); });
    }));
  }
  EXPECT_EQ(when_all(scheduler, links).wait(), Status::done);
  EXPECT_TRUE(refused("Link"));
}

TEST_P(Cycle, OfTwentyPoolTasksIsRefused) {
  constexpr std::size_t count = 20;
  const Event linked{scheduler};
  std::vector<Task<>> links(count);
  for (std::size_t i = 0; i < count; ++i) {
    links[i] = scheduler.launch({.name = "link"}, after(linked),
                                [&, i] { attempt([&] { links[(i + 1) % count].wait(); }); });
  }
  linked.trigger();
  EXPECT_EQ(when_all(scheduler, links).wait(), Status::done);
  EXPECT_TRUE(refused("link"));
}

TEST_P(Cycle, ThatTwoThreadsCloseAtOnceIsRefused) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  render.start();
  for (int round = 0; round < 200; ++round) {
    forget();
    std::atomic<int> ready = 0;
    const auto wait_on = [&](NamedThread& other) {
      ++ready;
      await([&] { return ready == 2; });
      attempt([&] { other.fence().get(); });
    };
    when_all(scheduler, render.launch([&] { wait_on(audio); }), audio.launch([&] {
      jitter(round);
      wait_on(render);
    })).get();
    ASSERT_TRUE(refused("Audio"));
  }
}

TEST_P(CycleWithWorkers, ThroughTwoPipesIsRefused) {
  Pipe disk{scheduler, {.name = "disk"}};
  Pipe network{scheduler, {.name = "network"}};
  Rendezvous both_inside;
  const auto wait_on = [&](Pipe& other) {
    both_inside.meet();
    attempt([&] { other.launch(nothing).get(); });
  };
  when_all(scheduler, disk.launch([&] { wait_on(network); }), network.launch([&] {
    wait_on(disk);
  })).get();
  EXPECT_TRUE(refused("disk"));
}

TEST_P(CycleWithWorkers, ThroughEveryPlaceOfAWidePipeIsRefused) {
  Pipe disk{scheduler, {.width = 2, .name = "disk"}};
  Rendezvous both_inside;
  const auto wait_inside = [&] {
    both_inside.meet();
    attempt([&] { disk.launch(nothing).get(); });
  };
  when_all(scheduler, disk.launch(wait_inside), disk.launch(wait_inside)).get();
  EXPECT_TRUE(refused("disk"));
}

TEST_P(CycleWithWorkers, ThroughTwoGroupsIsRefused) {
  TaskGroup left{scheduler};
  TaskGroup right{scheduler};
  Rendezvous both_inside;
  const auto wait_on = [&](TaskGroup& other) {
    both_inside.meet();
    attempt([&] { other.wait(); });
  };
  when_all(scheduler, left.launch([&] { wait_on(right); }), right.launch([&] {
    wait_on(left);
  })).get();
  EXPECT_TRUE(refused("group"));
}

TEST_P(Cycle, ThroughStopIsRefused) {
  render.start();
  Gate started;
  render.post([&] {
    started.wait();
    attempt([&] { game.fence().get(); });
  });
  game.launch([&] {
        started.open();
        attempt([&] { render.stop(); });
      })
      .get();
  render.stop();
  EXPECT_TRUE(refused("Game"));
}

TEST_P(Cycle, ThatADependantClosesByBeingQueuedIsRefused) {
  render.start();
  const Event ready{scheduler};
  const Task<> dependant = render.launch(after(ready), nothing);
  const Task<> outer = render.launch([&] { attempt([&] { dependant.get(); }); });
  let_others_run();
  ready.trigger();
  watch(outer);
  EXPECT_TRUE(refused("Render"));
}

TEST_P(Cycle, ThatACoroutineClosesByMovingIsRefused) {
  render.start();
  const Event ready{scheduler};
  const auto move = [](NamedThread& thread, Task<> first) -> Task<> {
    co_await first;
    co_await resume_on(thread);
  };
  const Task<> moving = move(render, ready);
  const Task<> outer = render.launch([&] { attempt([&] { moving.get(); }); });
  await_sleepers(scheduler);
  ready.trigger();
  outer.get();
  moving.get();
  EXPECT_TRUE(refused("Render"));
}

TEST_P(Cycle, ThatAChildClosesIsRefused) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  render.start();
  Gate linked;
  Task<> draw;
  const Task<> mix = audio.launch({.name = "mix"}, [&] {
    linked.wait();
    await_sleepers(scheduler);
    attempt([&] { this_task::complete_after(draw); });
  });
  draw = render.launch([&] { attempt([&] { mix.wait(); }); });
  linked.open();
  watch(draw);
  watch(mix);
  EXPECT_TRUE(refused("mix"));
}

TEST_P(Cycle, ThatAFallbackClosesIsRefused) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  Gate inside;
  const Task<> mix = audio.launch([&] {
    inside.wait();
    attempt([&] { render.fence().get(); });
  });
  render
      .launch([&] {
        inside.open();
        attempt([&] { mix.get(); });
      })
      .get();
  mix.get();
  EXPECT_TRUE(refused("Render"));
}

TEST_P(Cycle, ThroughEveryBranchOfAWhenAnyIsRefused) {
  render.start();
  watch(render.launch(
      [&] { attempt([&] { when_any(scheduler, render.fence(), render.fence()).get(); }); }));
  EXPECT_TRUE(refused("Render"));
}

// Game runs `step` inside its wait. That waits for an event, so Game serves the command on top of
// it.
TEST_P(Cycle, ThroughACommandThatAWaitForAnEventServesIsRefused) {
  const Event loaded{scheduler};
  const BusyWorkers busy{scheduler};
  const Task<> step = scheduler.launch({.name = "step"}, [&] { loaded.get(); });
  game.post([&] {
    attempt([&] { step.wait(); });
    loaded.trigger();
  });
  EXPECT_EQ(step.wait(), Status::done);
  EXPECT_TRUE(refused("step"));
}

#endif

TEST_P(NoCycle, ThreadsMayWaitForEachOthersLocalQueues) {
  render.start();
  for (int round = 0; round < 100; ++round) {
    Rendezvous both_inside;
    const auto wait_on = [&](NamedThread& other) {
      both_inside.meet();
      other.local().launch(nothing).get();
    };
    const Task<> draw = render.launch([&] { wait_on(game); });
    game.launch([&] { wait_on(render); }).get();
    ASSERT_EQ(draw.wait(), Status::done);
  }
}

TEST_P(NoCycle, ATimeOutBreaksIt) {
  render.start();
  Gate inside;
  const Task<Status> draw = render.launch([&] {
    inside.wait();
    return game.fence().wait_for(5ms);
  });
  const Task<Status> step = game.launch([&] {
    inside.open();
    return draw.wait();
  });
  EXPECT_EQ(step.get(), Status::done);
  EXPECT_EQ(draw.get(), Status::pending);
}

TEST_P(NoCycle, AnotherBranchOfAWhenAnyBreaksIt) {
  render.start();
  Gate inside;
  const Task<std::size_t> draw = render.launch([&] {
    inside.wait();
    return when_any(scheduler, game.fence(), delay(scheduler, 5ms)).get();
  });
  game.launch([&] {
        inside.open();
        draw.wait();
      })
      .get();
  EXPECT_EQ(draw.get(), 1U);
}

TEST_P(NoCycleWithWorkers, AnotherPlaceOfAWidePipeBreaksIt) {
  Pipe disk{scheduler, {.width = 2}};
  Rendezvous both_inside;
  const Task<> slow = disk.launch([&] {
    both_inside.meet();
    await_sleepers(scheduler);
  });
  const Task<> waiting = disk.launch([&] {
    both_inside.meet();
    disk.launch(nothing).get();
  });
  EXPECT_EQ(when_all(scheduler, slow, waiting).wait(), Status::done);
}

TEST_P(NoCycle, AChildMayWaitForTheQueueThatItsParentHasLeft) {
  render.start();

  const Task<> parent = render.launch([&] {
    this_task::complete_after(scheduler.launch([&] { render.fence().get(); }));
    let_others_run();
  });
  EXPECT_EQ(parent.wait(), Status::done);
}

TEST_P(NoCycle, AnEarlierCommandMayWaitForWhatALaterOneIsAwaitedBy) {
  // The wait for `late` runs `early`, which needs `shared` and not the waiting task.
  const Task<> shared = scheduler.launch(nothing);
  const Task<> early = game.launch([&] { shared.get(); });
  const Task<> late = game.launch(nothing);
  EXPECT_EQ(scheduler.launch([&] { late.get(); }).wait(), Status::done);
  EXPECT_EQ(early.status(), Status::done);
}

TEST_P(NoCycleWithWorkers, TasksThatWaitForEachOtherInOneDirectionAllEnd) {
  render.start();
  for (unsigned round = 0; round < 20; ++round) {
    std::vector<Task<>> tasks{scheduler.launch(nothing)};
    Pipe pipe{scheduler, {.width = 2}};
    TaskGroup group{scheduler};
    const std::array<Executor*, 7> executors{&scheduler, &scheduler, &game, &game.local(),
                                             &render,    &pipe,      &group};
    std::minstd_rand random{round + 1};
    for (int i = 0; i < 60; ++i) {
      const Task<> earlier = tasks[random() % tasks.size()];
      const Task<> other = tasks[random() % tasks.size()];
      tasks.push_back(executors.at(random() % executors.size())->launch([this, earlier, other] {
        join(scheduler, [&] { earlier.get(); }, [&] { other.get(); });
      }));
    }
    const Task<> all = when_all(scheduler, tasks);
    ASSERT_EQ(all.wait(), Status::done) << "round " << round;
  }
}

}  // namespace
}  // namespace takt::test
