#include "waiters.hpp"

#include <string>
#include <utility>

namespace takt::test {
namespace {

void wait_after(const Task<>& task, const Action& meanwhile) {
  meanwhile();
  EXPECT_EQ(task.wait(), Status::done);
}

}  // namespace

const std::vector<KindOfWait>& every_kind_of_wait() {
  static const std::vector<KindOfWait> kinds{
      {"wait", [](Scheduler& scheduler, const Action& body,
                  const Action& meanwhile) { wait_after(scheduler.launch(body), meanwhile); }},
      {"get of a dependant",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         const Task<int> last = scheduler.launch(after(scheduler.launch(body)), [] { return 7; });
         meanwhile();
         EXPECT_EQ(last.get(), 7);
       }},
      {"parent",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         const Task<> child = scheduler.launch(body);
         meanwhile();
         scheduler.launch([&] { this_task::complete_after(child); }).get();
       }},
      {"group",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         TaskGroup group{scheduler};
         group.launch(body);
         meanwhile();
         EXPECT_EQ(group.wait(), Status::done);
       }},
      {"group's destructor",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         TaskGroup group{scheduler};
         group.post(body);
         meanwhile();
       }},
      {"later task of a pipe",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         Pipe pipe{scheduler};
         pipe.post(body);
         wait_after(pipe.launch(nothing), meanwhile);
       }},
      {"pipe's destructor",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         Pipe pipe{scheduler};
         pipe.post(body);
         meanwhile();
       }},
      {"graph",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         Graph graph{scheduler};
         graph.connect(graph.add(body), graph.add(nothing));
         wait_after(graph.launch(), meanwhile);
       }},
      {"graph's destructor",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         Graph graph{scheduler};
         graph.add_for(1, [&](Chunk) { body(); });
         graph.launch();
         meanwhile();
       }},
      {"launched loop",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         wait_after(launch_for(scheduler, 1, [&](Chunk) { body(); }), meanwhile);
       }},
      {"coroutine",
       [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         wait_after(awaiting(scheduler, scheduler.launch(body)), meanwhile);
       }},
      {"join", [](Scheduler& scheduler, const Action& body,
                  const Action& meanwhile) { join(scheduler, meanwhile, body); }},
      {"loop", [](Scheduler& scheduler, const Action& body, const Action& meanwhile) {
         const std::thread::id caller = here();
         bool first = true;
         std::atomic<bool> taken = false;
         parallel_for(scheduler, {.grain = 1}, 2, [&](std::size_t) {
           if (here() == caller && std::exchange(first, false)) {
             meanwhile();
           } else if (!taken.exchange(true)) {
             body();
           }
         });
       }}};
  return kinds;
}

void await_sleepers(const Scheduler& scheduler, int count) {
  await([&] {
    const std::string report = scheduler.explain_waits();
    int found = 0;
    for (auto at = report.find("has waited"); at != std::string::npos;
         at = report.find("has waited", at + 1)) {
      ++found;
    }
    return found >= count;
  });
}

Config WaitersTest::without_standby() {
  Config settings = config();
  settings.max_standby = 0;
  return settings;
}

void WaitersTest::on_every_kind_of_thread(int spare,
                                          const std::function<void(Scheduler&)>& scenario) {
  for (const std::string_view kind :
       {"outside", "attached", "started", "fallback", "worker", "another scheduler's worker"}) {
    if (kind == "worker" && workers() <= spare) continue;
    Scheduler scheduler{without_standby()};
    NamedThread game{scheduler, "Game"};
    NamedThread render{scheduler, "Render", {.fallback = &game}};
    const BusyWorkers busy{scheduler, kind == "worker" ? spare + 1 : spare};
    const auto play = [&] {
      SCOPED_TRACE(kind);
      scenario(scheduler);
    };
    if (kind == "outside") {
      play();
    } else if (kind == "attached") {
      game.attach();
      play();
    } else if (kind == "started") {
      render.start();
      EXPECT_EQ(watch(render.launch(play)), Status::done);
    } else if (kind == "fallback") {
      game.attach();
      const Task<> played = render.launch(play);
      game.pump();
      EXPECT_EQ(played.status(), Status::done);
    } else if (kind == "worker") {
      EXPECT_EQ(watch(scheduler.launch(play)), Status::done);
    } else {
      Scheduler other{{.workers = 1}};
      EXPECT_EQ(watch(other.launch(play)), Status::done);
    }
  }
}

}  // namespace takt::test
